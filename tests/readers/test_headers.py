import polars
import pytest

from likewise.errors import InputError
from likewise.readers import Hints, write_without
from tests.readers.formats import LINES, ROWS, SETTINGS, TEXTS, delimited, grid, read, workbook

HEADER, *BODY = grid(ROWS)
SAVERS = [delimited, lambda cells: workbook(Rows=cells)]
CODES = {
    "customer ids": ("cus_4Wv9tyxwDv46uz", "cus_HJanr{}VjXiMha2"),
    "an id without digits": ("cus_WvtyxwDvuzKqLm", "cus_HJanr{:02}VjXiMha"),
    "addresses": ("ada.byron@example.org", "user{}@example.com"),
    "tickets": ("OPS-17", "HELP-{}"),
    "phones": ("+44 20 7946 0000", "0207946{:04}"),
}


@pytest.mark.parametrize("kind", CODES)
@pytest.mark.parametrize("first_text", ["I have type 2 diabetes and need a menu.", "cant log in", "Why?"])
def test_a_first_row_with_a_code_is_data(kind, first_text):
    first, pattern = CODES[kind]
    dataset = read(delimited([[first, first_text], *([pattern.format(n), line] for n, line in enumerate(LINES))]))
    assert (dataset.column, dataset.texts) == ("column 2", [first_text, *LINES])


@pytest.mark.parametrize("header", [["text", "f1", "f2"], ["Bewertung", "a1", "b2"], ["text", "2023", "2024"]])
def test_names_above_numbers_are_a_header(header):
    dataset = read(delimited([header, *([line, n / 7, n] for n, line in enumerate(LINES))]), columns=header[:1])
    assert (dataset.column, dataset.texts) == (header[0], LINES)


@pytest.mark.parametrize("save", SAVERS)
@pytest.mark.parametrize(
    ("first", "others"),
    [(["My secret is out.", "unknown"], range(36)), (["Who told my secret?", "refund"], ["bug", "billing"] * 18)],
)
def test_the_user_settles_a_first_row_that_could_be_either(save, first, others):
    content = save([first, *zip(LINES * 3, others, strict=True)])
    with pytest.raises(InputError, match="--header or --no-header") as caught:
        read(content)
    assert "secret" not in str(caught.value)
    assert read(content, header=False).texts == [first[0], *LINES * 3]
    assert read(content, header=True, columns=first[:1]).texts == LINES * 3


def test_a_name_in_a_row_that_was_taken_for_data_is_not_ignored():
    content = delimited([["review", "2023", "2024"], *([line, n, n] for n, line in enumerate(LINES))])
    with pytest.raises(InputError, match="--header or --no-header"):
        read(content, columns=["review"])
    assert read(content, columns=["review"], header=True).texts == LINES


def test_the_copy_numbers_rows_as_the_user_said(tmp_path):
    (tmp_path / "rows.csv").write_text("\n".join(["Hello", *LINES]))
    write_without(tmp_path / "rows.csv", tmp_path / "out.csv", {1}, SETTINGS, Hints(header=False))
    assert (tmp_path / "out.csv").read_text().splitlines() == LINES


@pytest.mark.parametrize("save", SAVERS)
@pytest.mark.parametrize("second", [["label", "text", "id"], ["\ufeffLabel", "TEXT", "Id"]])
def test_joined_files_may_order_their_columns_differently(save, second):
    dataset = read(save([HEADER, *BODY, second, *(row[::-1] for row in BODY), HEADER, *BODY]), label_column="label")
    assert (dataset.texts, dataset.labels) == (TEXTS * 3, [row["label"] for row in ROWS] * 3)


@pytest.mark.parametrize("save", SAVERS)
@pytest.mark.parametrize(
    "second", [["text", "id"], ["Klasse", "Nr", "text"], ["label", "body", "uuid"], ["topic", "body", "uuid"]]
)
def test_joined_files_with_other_columns_are_refused(save, second):
    with pytest.raises(InputError, match=r"(Line 15|Row 14) of rows\.csv is a second header"):
        read(save([HEADER, *BODY, second, *(row[::-1] for row in BODY)]))


def test_a_header_of_unknown_names_is_no_less_one_for_coming_again():
    first = [["Beschwerde", "klasse"], *zip(LINES, ["late", "wet"] * 6, strict=True)]
    assert read(delimited([*first, *(row[::-1] for row in first)])).texts == LINES * 2


def test_a_label_may_be_the_name_of_a_column():
    cells = [["text", "kind"], *([line, "text"] for line in LINES), ["hello", "text"], ["text", "spam"]]
    assert read(delimited(cells)).texts == [*LINES, "hello", "text"]


@pytest.mark.parametrize(
    "texts", [[None, *LINES[:5], None, None, *LINES[5:], None], [*LINES, *[None] * 20], [*[None] * 300, *LINES]]
)
def test_blank_lines_in_a_single_column_are_missing_rows(texts):
    dataset = read(polars.DataFrame({"text": polars.Series(texts, dtype=polars.String)}).write_csv())
    assert list(dataset.row_numbers) == [number for number, text in enumerate(texts, 1) if text]
    assert (dataset.row_count, dataset.blank_lines) == (len(texts), texts.count(None))


@pytest.mark.parametrize(("between", "end"), [("\n\n", "\n"), ("\r\r\n", "\r\r\n"), ("\n", "\n\n\n")])
def test_double_spacing_and_a_loose_end_are_no_rows(between, end):
    assert read(between.join(["text", *LINES]) + end).row_count == 12
