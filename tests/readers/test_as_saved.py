import csv

import pytest

from likewise.errors import InputError
from tests.readers.formats import LINES, ROWS, TEXTS, delimited, grid, read, workbook

HEADER, *BODY = grid(ROWS)
CLEAN = delimited(grid(ROWS))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_encodings(encoding):
    assert read(CLEAN.encode(encoding)).texts == TEXTS


def test_an_accent_far_into_a_file_is_seen():
    assert read("\n".join([*LINES * 1000, "un café"]), "rows.txt").texts[-1] == "un café"


@pytest.mark.parametrize(
    "dialect",
    [
        {"delimiter": "|"},
        {"lineterminator": "\n"},
        {"lineterminator": "\r", "quoting": csv.QUOTE_ALL},
        {"lineterminator": "\r\n\r\n"},
        {"quoting": csv.QUOTE_NONNUMERIC, "doublequote": False, "escapechar": "\\"},
    ],
    ids=str,
)
def test_dialects(dialect):
    dataset = read(delimited(grid(ROWS), **dialect))
    assert (dataset.texts, dataset.row_count) == (TEXTS, 12)


LAYOUTS = {
    "a comma at each line's end": [[*row, ""] for row in (HEADER, *BODY)],
    "title": [["Reviews, March"], [], HEADER, *BODY],
    "title that could be a name": [["Reviews"], HEADER, *BODY],
    "padded title": [["Export", "", ""], ["Made on", "2024-03-01", ""], ["", "", ""], HEADER, *BODY],
    "title above unknown names": [["Reviews"], ["Nr", "Bewertung", "Klasse"], *BODY],
    "no header": BODY,
    "no header or numbers": [row[1:] for row in BODY],
    "title and no header": [["Export"], *BODY],
    "other letter case": [[" ID", "TEXT ", " Label "], *BODY],
    "survey question": [["id", "What did you think of your order?", "label"], *BODY],
    "unnamed index": [["", "Bewertung"], *(row[:2] for row in BODY)],
    "numbered by pandas": [["", "0"], *(row[:2] for row in BODY)],
    "blank rows": [[], HEADER, *BODY[:4], [], ["", "", ""], *BODY[4:], []],
    "labels that could be names": [[row[1], ["question", "answer"][row[0] % 2]] for row in BODY],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("delimiter", [",", ";", "\t", None])
def test_layouts(layout, delimiter):
    cells = LAYOUTS[layout]
    dataset = read(delimited(cells, delimiter=delimiter) if delimiter else workbook(Rows=cells))
    assert (dataset.texts, list(dataset.row_numbers), dataset.row_count) == (TEXTS, list(range(1, 13)), 12)


def test_files_joined_end_to_end_keep_one_header():
    assert read(CLEAN + CLEAN).texts == TEXTS * 2


@pytest.mark.parametrize("header", ["", "text\n", "Utterance\n", "Customer feedback\n", "Export of March\n\ntext\n"])
@pytest.mark.parametrize("commas", [lambda number: 1, lambda number: number % 4])
def test_one_column_is_not_split_at_its_commas(header, commas):
    lines = [line + ", sadly" * commas(number) for number, line in enumerate(LINES)]
    assert read(header + "\n".join(lines)).texts == lines


@pytest.mark.parametrize(
    "odd",
    [
        ['"Best phone ever', "and nothing else to say"],
        ['"Best phone ever', "and nothing else to say", 'It measures 5"'],
        ['"Good" is too strong', 'a 5" screen', '"Wow"', 'they call it ""new""'],
    ],
)
@pytest.mark.parametrize("header", ["", "text\tlabel\n"])
def test_unbalanced_quotes_in_a_tsv_are_text(odd, header):
    lines = [*LINES[:3], *odd, *LINES[3:]]
    assert read(header + "".join(f"{line}\t{len(line) % 2}\n" for line in lines), "rows.tsv").texts == lines


def test_an_unclosed_quote_swallows_no_rows():
    lines = [LINES[0], '"never closed', *LINES[1:]]
    content = "id,text\n" + "".join(f"{number},{line}\n" for number, line in enumerate(lines))
    assert read(content + '99,"late, again"\n').texts == [*lines, "late, again"]


def test_empty_cells_may_be_left_off_a_row():
    dataset = read(CLEAN + "13,No label here\r\n14\r\n", label_column="label")
    assert (dataset.texts[-1], dataset.labels[-1], dataset.missing_count) == ("No label here", None, 1)


@pytest.mark.parametrize(
    ("bad", "line"), [("13,a secret, with a comma,good", 15), ("13,a secret\nbroken in two,good", 16)]
)
def test_a_malformed_row_is_named_but_not_quoted(bad, line):
    with pytest.raises(InputError, match=rf"Line {line} of rows\.csv") as caught:
        read(CLEAN + bad)
    assert "secret" not in str(caught.value)


def test_unquoted_commas_under_a_header_are_not_taken_for_one_column():
    with pytest.raises(InputError, match="Line 3 "):
        read("id,text\n" + "".join(f"{number},{line}{', sadly' * (number % 3)}\n" for number, line in enumerate(LINES)))


def test_a_first_row_of_text_is_never_shown_as_column_names():
    with pytest.raises(InputError, match="'column 1', 'column 2'") as caught:
        read(delimited([["My secret", "Your secret"], *zip(TEXTS, TEXTS, strict=True)]))
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("columns", [1, 2])
def test_long_cells_of_many_lines_without_a_header(columns):
    texts = [f"Chapter {number}\n" + 'He said "yes", then "no"\n' * 300 + "The end" for number in range(30)]
    assert read(delimited([text, "story"][:columns] for text in texts)).texts == texts


def test_a_quotation_in_a_file_that_quotes_nothing_keeps_its_marks():
    lines = [*LINES, '"Never again"']
    assert read("".join(f"{line}\t1\n" for line in lines), "rows.tsv").texts == lines


LABELLED = [[line, ["bug", "billing"][number % 2]] for number, line in enumerate(LINES * 3)]


@pytest.mark.parametrize("label", ["feedback", "question"])
def test_a_first_row_whose_label_could_name_a_text_column_is_data(label):
    dataset = read(delimited([["Maria Gonzalez owes us a lot of money", label], *LABELLED]))
    assert (dataset.column, dataset.row_count) == ("column 1", 37)


def test_a_surveys_questions_are_its_header():
    content = delimited([["What went wrong with it?", "Product"], *LABELLED])
    dataset = read(content, label_column="Product")
    assert (dataset.column, dataset.row_count, dataset.labels[0]) == ("What went wrong with it?", 36, "bug")
    assert read(content, columns=["1"]).texts == dataset.texts


def test_labels_cannot_be_named_in_a_file_without_a_header():
    with pytest.raises(InputError, match="has no labels in 'Product'"):
        read(delimited(LABELLED), label_column="Product")


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("query\n" + "I paid $1,100 for it\n" * 12, ["I paid $1,100 for it"] * 12),
        ("It broke.\nFeedback\n" + "\n".join(LINES), ["It broke.", "Feedback", *LINES]),
        (("\ufefftext\n" + "\n".join(LINES) + "\n") * 2, LINES * 2),
        (("\ufeff" + CLEAN) * 2, TEXTS * 2),
        ("text,label\n" + '"Late, and wet" , bad\n' * 12, ["Late, and wet"] * 12),
    ],
)
def test_typed_and_joined_files(content, texts):
    assert read(content).texts == texts
