import csv
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import delete, func, select

import likewise
from likewise.errors import InputError, NotFoundError, RoleError
from likewise.schema.rows import RowQuery
from likewise.service.store.evaluations import find_evaluation
from likewise.service.store.models import RowBitmap, RowBlock
from likewise.service.store.rows import pack_rows, page_of_rows, save_rows
from likewise.service.store.teams import as_operator
from tests.service.conftest import LEAKY, SECRETS
from tests.texts import example_rows

REAL = example_rows("reference")[:70]
EDITED = {"text": REAL[3]["text"] + " Thanks a lot.", "label": REAL[3]["label"]}
FORMULA = {"text": "=1+1 is what my \x00 invoice says", "label": REAL[0]["label"]}
GENERATED = [*example_rows("run-3")[:40], REAL[0], EDITED, {"text": None, "label": None}, FORMULA]


@pytest.fixture
def run(idle_team, work):
    evaluation = idle_team.submit(SECRETS, LEAKY)
    work()
    return idle_team.client.get(evaluation)


def forget_rows(session, run):
    for table in (RowBitmap, RowBlock):
        session.execute(delete(table).filter_by(evaluation_id=run.id))


@pytest.mark.usefixtures("remembered_vectors")
def test_the_rows_are_the_librarys_and_a_leak_stands_beside_its_source(team, tmp_path):
    options = {"label_column": "label", "sample_size": 60}
    run = team.score(REAL, GENERATED, **options)
    local = likewise.evaluate(REAL, GENERATED, include_text=True, **options).row_table
    for name in ("rows.jsonl", "rows.csv"):
        team.client.save_rows(run, tmp_path / name, include_text=True)
    assert list(map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines())) == list(local)
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.DictReader(file))[-1]["text"].startswith("'=1+1")

    edited = team.client.rows_page(run, cursor=41, limit=1, include_text=True).items[0]
    assert (edited.row, edited.leaked_reference_row, edited.leak.reference.text) == (42, 4, REAL[3]["text"])
    [(start, end)] = edited.leak.synthetic.marks
    assert edited.text[start:end] in REAL[3]["text"]
    assert end - start > 0.8 * len(REAL[3]["text"])


def test_text_is_for_members_who_ask_and_each_view_is_audited(idle_team, run, tmp_path):
    for answer in (idle_team.client.rows(run), idle_team.client.rows(run, include_text=False)):
        assert {(row.text, row.reference_text, row.leak) for row in answer} == {(None, None, None)}
    with idle_team.cluster.client(idle_team.name, "viewer") as viewer:
        assert viewer.rows_page(run, finding="copied_rows").total == 9
        with pytest.raises(RoleError):
            viewer.save_rows(run, tmp_path / "rows.csv", include_text=True)
    assert not (tmp_path / "rows.csv").exists()
    assert "text.view" not in [event.action for event in idle_team.client.audit()]
    assert [row.text for row in idle_team.client.rows(run, finding="copied_rows", include_text=True)] == SECRETS[:9]
    assert [event.action for event in idle_team.client.audit()].count("text.view") == 1
    with pytest.raises(InputError, match="'copied' is no kind of finding; the kinds are copied_rows"):
        idle_team.client.rows_page(run, finding="copied")


def test_paging_through_any_filters_gives_each_match_once_and_in_order(idle_team, run):
    values = {"finding": st.sampled_from(["loops", "off_topic"]), "topic": st.integers(1, 2)}
    values["label"] = st.sampled_from(["", "1", "a\0", "é"])
    line = st.fixed_dictionaries(
        {"findings": st.lists(values["finding"], unique=True)},
        optional={name: values[name] for name in ("topic", "label")},
    )

    @settings(max_examples=25)
    @given(st.dictionaries(st.integers(1, 70), line), st.fixed_dictionaries({}, optional=values), st.integers(1, 9))
    def check(lines, filters, limit):
        def passes(line):
            return all(
                v in line["findings"] if name == "finding" else line.get(name) == v for name, v in filters.items()
            )

        expected, found, cursor = [row for row in sorted(lines) if passes(lines[row])], [], "0"
        with as_operator(idle_team.cluster.database, idle_team.name) as session:
            forget_rows(session, run)
            sides = {
                "synthetic": [{"row": 1, "findings": []}],
                "reference": [lines[n] | {"row": n} for n in sorted(lines)],
            }
            save_rows(session, find_evaluation(session, run.id), pack_rows(sides))
            while cursor:
                page = page_of_rows(session, run.id, RowQuery(side="reference", limit=limit, cursor=cursor, **filters))
                found, cursor = found + [row.row for row in page.items], page.next_cursor
                assert page.total == len(expected)
        assert found == expected

    check()


def test_a_reused_result_has_its_own_rows(idle_team, run, work, monkeypatch):
    monkeypatch.setattr("likewise_worker.scoring.analyse", lambda *_: 1 / 0)
    rows, again = (
        list(idle_team.client.rows(run, include_text=True)),
        idle_team.submit(SECRETS, LEAKY),
    )
    work()
    idle_team.client.delete(run)
    assert list(idle_team.client.rows(again, include_text=True)) == rows
    assert len(rows) == 29


def test_rows_go_with_a_dataset_and_a_run_without_them_says_why(idle_team, run, work):
    with as_operator(idle_team.cluster.database, idle_team.name) as session:
        forget_rows(session, run)
    with pytest.raises(NotFoundError, match=r"scored before Likewise kept rows.*submit it again"):
        idle_team.client.rows_page(run)
    again = idle_team.submit(SECRETS, LEAKY)
    work()
    assert idle_team.client.rows_page(again).total == 29

    idle_team.client.delete_dataset(run.reference.dataset)
    with pytest.raises(NotFoundError, match="deleted with its dataset"):
        idle_team.client.rows_page(again)
    with as_operator(idle_team.cluster.database, idle_team.name) as session:
        assert session.scalar(select(func.count(RowBlock.position))) == 0
