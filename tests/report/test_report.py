import re
import subprocess
from base64 import b64encode
from hashlib import sha256

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from jinja2 import DictLoader

from likewise.report import create_environment, render_report, render_summary
from likewise.report.command import score_command
from likewise.schema.findings import Check, Checked, CheckedFile
from likewise.schema.kinds import KINDS
from likewise.schema.wording import LOCALES
from tests.report.page import Page
from tests.report.results import make_charts, make_evidence, make_finding, make_labels, make_method, make_result

LEAK = {"verdict": "fail", "findings": [make_finding("copied_rows")], "duplicated": 12}


def page_of(result, title=None):
    return Page(render_report(result, [make_charts()] * len(result.columns or [result]), title))


def filled_with(text, count=1, **changes):
    """A result with `text` wherever a user's words can reach."""
    findings = [make_finding(text=text, phrases=[text] * count, column=text, rows=list(range(1, 5_000)))] * count
    return make_result(
        verdict="review",
        findings=findings,
        checks=[Check(kind=kind, status="not_run", note=text) for kind in KINDS],
        labels=make_labels([text] * count),
        evidence=[make_evidence(text, count=count)] * count,
        method=make_method(text, [text], model=text, label_column=text),
        **changes,
    )


def test_the_answer_comes_first_and_every_figure_follows():
    text = page_of(make_result(**LEAK, labels=make_labels(["billing"]))).text
    expected = [
        "Fail",
        "91.2 Excellent",
        "Training lines duplicated 12 Flagged",
        "Copied rows",
        "This run12% Real text0.4%",
        "Synthetic rows 3, 14, 15",
        "95% interval 50.9–53.9",
        "Coverage",
        "82% 97%",
        "billing",
        "61.5 71.5 41.5",
        "93%",
        "71%",
        "Unique values 900 900",
        "PC1 12% of variance",
        "PC4 3.4% of variance",
        "Distance 0.111",
        "Distance 0.333",
        "Structure similarity 55 52.4",
        "Vietnamese",
        "--seed 7",
        "ab" * 32,
    ]
    for part in expected:
        assert part in text
        text = text.partition(part)[2]


@pytest.mark.parametrize(
    ("result", "suitable", "too_low"),
    [
        (make_result(99), 4, 0),
        (make_result(80.5), 3, 0),
        (make_result(45), 2, 2),
        (make_result(99, verdict="review", findings=[make_finding()]), 0, 0),
        (make_result(100, **LEAK), 0, 0),
    ],
)
def test_a_use_is_suitable_only_with_a_pass_and_the_whole_interval_high_enough(result, suitable, too_low):
    text = page_of(result).text
    assert (text.count("Suitable"), text.count("Score too low")) == (suitable, too_low)


def test_a_failure_names_its_cause():
    empty = make_result(verdict="fail", findings=[make_finding("empty_rows", share=0.6)])
    assert "Do not share" in page_of(make_result(**LEAK)).text
    assert "over half of its rows are empty" in page_of(empty).text
    assert "Do not share" not in page_of(empty).text


def test_duplicates_are_qualified_when_the_reference_repeats_itself():
    assert "should be 0" in page_of(make_result(duplicated=3)).text
    text = page_of(make_result(duplicated=3, reference_repeats=40)).text
    assert "repeats 40 of its own rows" in text
    assert "should be 0" not in text


def test_skipped_checks_and_natural_matches_are_listed():
    checks = [
        Check(kind="copied_rows", status="clear", share=0.02, expected_share=0.03, rows=[8, 21]),
        Check(kind="off_topic", status="not_run", note="Too few rows."),
    ]
    text = page_of(make_result(checks=checks)).text
    assert "Checks that could not run: off-topic rows." in text
    assert "rows 8, 21. 2 rows matched 2% 3%" in text
    assert "Some rows match the reference" in text
    assert "Too few rows. Not run" in text


def test_a_check_that_is_unsure_is_not_shown_as_clear():
    loops = Check(kind="loops", status="clear", share=0.28, expected_share=0, rows=[8, 21], note="Too few.")
    text = page_of(make_result(checks=[loops])).text
    assert "Too few. See synthetic rows 8, 21. Unsure 28% 0%" in text
    assert "Seen in too few rows to be sure: loops." in text
    assert "match the reference" not in text


def test_the_rows_of_a_label_finding_are_not_called_matches():
    check = Check(kind="wrong_labels", status="raised", rows=[8])
    text = page_of(make_result(verdict="review", findings=[make_finding("wrong_labels")], checks=[check])).text
    assert "match the reference" not in text


@pytest.mark.parametrize(("estimate", "shown"), [(1.019, "1.000"), (0.25, "0.250"), (-1.2, "-1.000")])
def test_a_corrected_cosine_is_shown_within_a_cosines_range(estimate, shown):
    semantic = make_result().semantic_similarity.model_copy(update={"raw_score": estimate})
    assert f"embeddings is {shown}," in page_of(make_result(semantic_similarity=semantic)).text


def test_what_lets_a_leak_pass_is_set_apart_from_what_was_checked():
    file = CheckedFile(rows=20, fields=["text"], unread=[], texts=20, texts_compared=20)
    checked = Checked(reference=file, synthetic=file, ignored=["prompt"], row_keys=[], public_reference=True)
    html = render_report(make_result(checked=checked), [make_charts()])
    assert [Page(line).text for line in re.findall('<p><span class="status review">.*?</p>', html)] == [
        "Left out on request: the field “prompt”.",
        "The reference was declared public, so rows that match it are only listed.",
    ]
    assert html.count("was declared public") == 1


def test_only_a_copy_with_evidence_is_confidential():
    html = render_report(make_result(**LEAK, evidence=[make_evidence("a <real> row", [(2, 8)])]), [make_charts()])
    assert Page(html).text.startswith("Confidential.")
    assert html.count('<blockquote dir="auto">a <mark>&lt;real&gt;</mark> row</blockquote>') == 2
    assert "Confidential" not in page_of(make_result(**LEAK)).text


def test_columns_come_worst_first_and_every_link_leads_somewhere():
    columns = [
        make_result(50, method=make_method(columns=["title"])),
        make_result(99, **LEAK, method=make_method(columns=["body"])),
    ]
    page = page_of(make_result(**LEAK, columns=columns, checks=[], measures=[]))
    assert page.text.index("Column body Fail") < page.text.index("Column title Pass")
    assert page.text.count("PC1 12%") == 2
    ids = page.values("id")
    assert len(set(ids)) == len(ids)
    assert set(page.values("href")) <= {f"#{name}" for name in ids}


def test_the_page_needs_nothing_but_the_style_that_its_policy_names():
    page = page_of(filled_with("words"))
    digest = b64encode(sha256(page.style.encode()).digest()).decode()
    assert page.values("content")[0].startswith(f"default-src 'none'; style-src 'sha256-{digest}'")
    assert not page.values("style") + page.values("src")
    assert set(page.values("href")) <= {f"#{name}" for name in page.values("id")}
    assert not re.search(r"url\(|@import", page.style)


@settings(max_examples=15)
@given(st.text(st.characters(exclude_characters="“`"), min_size=1))
@example('</title></style><b class="x">{{ 1 }}\x00\x1b\u202e')
def test_users_text_stays_text(text):
    for render in (lambda text: page_of(filled_with(text), text), lambda text: Page(render_summary(filled_with(text)))):
        page = render(text)
        assert page.outline == render("plain").outline
        assert not re.search("[\x00-\x08\x1b\u202e]", page.text)


def test_a_lone_surrogate_in_the_title_is_shown_as_a_replacement():
    assert "run \ufffd" in page_of(make_result(), "run \ud83d").text


@pytest.mark.slow
@pytest.mark.parametrize(("columns", "text"), [(0, "row"), (0, '"' * 50_000), (300, "“a”" * 500)], ids=range(3))
def test_a_report_stays_under_a_megabyte_and_says_what_it_leaves_out(columns, text):
    result = filled_with(text, 120, columns=[filled_with(text, 120)] * columns)
    html = render_report(result, [make_charts(2_000)] * (columns or 1))
    assert len(html.encode()) < 1_000_000
    assert re.search(r"Not shown: \d+ more findings", html)
    assert "and 4,987 more" in html


def test_the_shell_reads_the_command_back_as_it_was_meant():
    name, column = "-it's $HOME.csv", 'a "b"; `c`\nd'
    method = make_method(name, [column], model="my model", role="user", sample_size="all")
    method = method.model_copy(
        update={"synthetic": make_method(columns=["out"]).synthetic, "holdout": method.synthetic}
    )
    script = 'likewise() { printf "%s\\0" "$LIKEWISE_MODEL" "$@"; }\n' + score_command(method)
    words = subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=True).stdout.split("\0")[:-1]
    assert words[:4] == ["my model", "score", f"./{name}", "made.csv"]
    assert dict(zip(words[4::2], words[5::2], strict=True)) == {
        "--column": column,
        "--synthetic-column": "out",
        "--holdout": "made.csv",
        "--role": "user",
        "--sample-size": "all",
        "--seed": "7",
    }


def test_the_summary_gives_the_answer_and_styles_only_itself():
    page = Page(make_result(**LEAK, evidence=[make_evidence("a secret")])._repr_html_())
    assert page.text.startswith("Fail Do not share")
    assert "91.2" in page.text
    assert "secret" not in page.text
    selectors = re.findall(r"^(.+?) \{", page.style, re.MULTILINE)
    assert selectors
    assert all(part.strip().startswith(".likewise-summary") for each in selectors for part in each.split(","))


def test_other_pages_can_use_the_macros():
    source = '{% import "likewise/plots.html" as p %}{{ p.histogram([1, 2], [2, 3], "Words", names) }}'
    template = create_environment(DictLoader({"mine.html": source})).get_template("mine.html")
    assert "<old> new" in Page(template.render(names=["<old>", "new"])).text


def test_every_locale_has_a_name():
    assert len(LOCALES) == 53
