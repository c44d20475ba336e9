import json

import pytest

from likewise.errors import InputError
from likewise.readers import Hints, text, write_without
from likewise.schema.options import Options
from tests.readers.formats import LINES, SETTINGS, read

SAID = {
    "cp1251": "Посылка пришла поздно, и коробка была мокрой. Я уже не первый раз пишу вам об этом, но ответа пока нет.",
    "cp1252": "Le colis est arrivé très en retard et la boîte était mouillée. Je vous ai déjà écrit à ce sujet.",
    "cp1253": "Το δέμα ήρθε αργά και το κουτί ήταν βρεγμένο. Σας έχω ήδη γράψει για αυτό, αλλά δεν πήρα απάντηση.",
    "cp932": "荷物が遅れて届き、箱が濡れていました",
}


def lines(encoding):
    return [f"{SAID[encoding]} {number}" for number in range(30)]


@pytest.mark.parametrize("encoding", SAID)
@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_one_broken_byte_in_utf8_is_refused_by_its_line(encoding, end):
    saved = [line.encode() for line in lines(encoding)]
    saved[16] += b"\xe9 secret"
    with pytest.raises(InputError, match=r"rows\.txt is not utf-8 text at line 17; .*--encoding") as caught:
        read(end.join(saved), "rows.txt")
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("name", ["rows.txt", "rows.json"])
def test_english_with_one_curly_apostrophe_and_one_broken_byte_is_refused_too(name):
    rows = ["It’s my card", *LINES * 3, "A bad # byte", *LINES]
    content = ("\n".join(rows) if name == "rows.txt" else json.dumps(rows, ensure_ascii=False)).encode()
    with pytest.raises(InputError, match="is not utf-8 text at line"):
        read(content.replace(b"#", b"\xe9"), name)


@pytest.mark.parametrize("encoding", SAID)
def test_a_code_page_is_read(encoding):
    assert read("\n".join(lines(encoding)).encode(encoding), "rows.txt").texts == lines(encoding)


@pytest.mark.parametrize("saved_as", ["mac-cyrillic", "utf-8", "utf-8-sig", "utf-16"])
def test_a_named_encoding_leaves_a_side_in_unicode_alone(saved_as):
    content = "\n".join(lines("cp1251")).encode(saved_as)
    assert read(content, "rows.txt", encoding="mac-cyrillic").texts == lines("cp1251")


def test_a_named_encoding_holds_past_what_is_detected_and_in_the_copy(monkeypatch, tmp_path):
    monkeypatch.setattr(text, "DETECTED_BYTES", 100)
    content = "\n".join([*LINES, "un café"]).encode("cp850")
    with pytest.raises(InputError, match="at line 13;"):
        read(content, "rows.txt")
    assert read(content, "rows.txt", encoding="cp850").texts[-1] == "un café"
    (tmp_path / "rows.txt").write_bytes(content)
    write_without(tmp_path / "rows.txt", tmp_path / "out.txt", {1}, SETTINGS, Hints("cp850"))
    assert (tmp_path / "out.txt").read_bytes() == content.partition(b"\n")[2]


@pytest.mark.parametrize("name", ["klingon", "zlib", "rot13", "a\0"])
def test_what_is_no_text_encoding_is_refused(name):
    with pytest.raises(InputError, match="name of a text encoding"):
        Options.checked(encoding=name)
