"""Words and sentences, in any language. ICU finds them, once the punctuation that misleads it is mended."""

import re
from collections.abc import Iterator
from itertools import pairwise

from icu4py.breakers import SentenceBreaker, WordBreaker


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


LETTER_OR_DIGIT = re.compile(r"[^\W_]")
# ICU's word rules for ASCII, which a test holds equal to it.
ASCII_WORD = re.compile(
    r"(?<!_)_*+[A-Za-z0-9]\w*+(?:(?:(?<=[A-Za-z])[.':](?=[A-Za-z])|(?<=\d)[.',;](?=\d))\w++)*", re.ASCII
)

# These stand before a name or a number, so a capital after them starts no sentence.
LEADING_ABBREVIATIONS = word_set(
    "mr mrs ms dr prof st mt jr rev gen gov sen rep lt col sgt capt vs cf fig vol pp approx e.g i.e "
    "hr fr nr bzw ca vgl ggf inkl evtl sog z.b u.a d.h mme mlle mm sr sra srta dra av avda sig dott ing "
    "dhr mevr drs ir bijv o.a bl.a t.ex f.eks np tzw ul im św mgr tzv např doç yrd tp "
    "ул им св проф акад тов т.е т.к κ π.χ डॉ د"
)
# These may end a sentence, but only before a capital.
OTHER_ABBREVIATIONS = word_set(
    "etc inc ltd co corp dept est min max avg incl esp misc tel ave blvd jan feb aug sept oct nov dec ft oz lb lbs hrs "
    "usw mio mrd ecc enz osv itd itp tys mln mld proc vb aprox env atd apod esim тыс млн млрд руб др пр см стр"
)
GERMAN_ORDINAL = re.compile(
    r"\b((?i:[ai]m|vom|zu[mr]|beim|de[mnrs]|das|die|bis|ins|seine[mnrs]?|ihre[mnrs]?) \d{1,2})\.(?= )"
    r"|\b(\d{1,2})\.(?= (?:Januar|Februar|März|April|Mai|Ju[nl]i|August|(?:Sept|Nov|Dez)ember|Oktober|Jahrhunderts?)\b)"
)
CLOSERS = "\"'”’»«“)\\]"
FULL_STOP = re.compile(rf"\.(?<!\.\.)(?=[{CLOSERS}]{{0,3}}\s[^\w\n.]{{0,6}}(\w))")
WORD_BEFORE_STOP = re.compile(r"[\w.\u0900-\u0963]*")
NUMBERED = re.compile(r"\. (?:(?<=\d\. )|(?<=\b[a-z]\. ))")
ITEM_NUMBER = re.compile(r"^([ \t]{0,16}(?:\d{1,3}|[a-z]))\.(?= )", re.MULTILINE)
QUOTED_QUESTION = re.compile(rf"[?!](?=[{CLOSERS}]{{1,3}} (\w))")
# Chinese and Japanese keep a quotation's own stop, and have no small letter to show that the sentence goes on.
QUOTED_BEFORE_SPEAKER = re.compile(
    r"[。！？!?]{1,3}(?=[”’」』\"]{1,2}(?:"
    r"、?(?:と(?!ころ|にかく|ても|きどき|もかく|りあえず|なり|うとう)|って|など)"
    r"|\w{1,16}(?:言|い|尋ね|たずね|答え|こたえ|聞|訊|叫|つぶや|呟|囁|ささや|話|語)(?:った|いた|んだ|した|た|う|いました|ました)[。、]"
    r"|\w{1,24}(?:[说說问問答喊叫称稱]|(?<![知味街难難频頻报報])道|表示|回[应應]|解[释釋]|[补補]充|[强強][调調])[着著]?(?:[。，,.]|$)"
    r"))"
)
ITEM_START = re.compile(r"[-*•#>|–]|(?:\d{1,3}|\w)[.)] ")
LAST_MARK = re.compile(rf"[.?!…。？！؟۔।։:][{CLOSERS}]*$")
MAY_END_INSIDE = re.compile(r"[.?!\n\r].|[^\0-\u02ff]|\x85", re.DOTALL)

ARMENIAN, GREEK, DEVANAGARI, THAI = "\u0531-\u0587", "\u0386-\u03ce\u1f00-\u1ffc", "\u0900-\u0963", "\u0e01-\u0e5b"
SCRIPT_MENDS = [
    (re.compile(f"[{script}]"), re.compile(mark), mended)
    for script, mark, mended in [
        # Armenian's full stop is usually typed as a colon, and its dot is a semicolon.
        (ARMENIAN, r"[.․](?=\s)", ","),
        (ARMENIAN, r":(?!\d|/)", "!"),
        (GREEK, r";(?!\w)", "?"),
        (DEVANAGARI, r"\|", "।"),
        # Burmese's comma.
        ("၊", "၊", ","),
        # Thai ends a sentence with a space, as it does a phrase. Take one after a polite particle or 70 characters.
        (THAI, f"(ครับ|ค่ะ|คะ) (?=[{THAI}])", r"\1! "),
        (THAI, rf"(?<![^\s!?])([^\n!?]{{70,270}}?[{THAI}]) (?=[{THAI}])", r"\1! "),
    ]
]
NEEDS_SCRIPT_MENDS = re.compile(f"[{ARMENIAN}{GREEK}{DEVANAGARI}{THAI}၊]")


def split_words(text: str) -> list[str]:
    if text.isascii():
        return ASCII_WORD.findall(text)
    return [
        piece for piece in WordBreaker(text, "") if piece.isalnum() or (piece != " " and LETTER_OR_DIGIT.search(piece))
    ]


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where each word of `split_words` starts and ends in `text`."""
    spans, end = [], 0
    for word in split_words(text):
        start = text.index(word, end)
        end = start + len(word)
        spans.append((start, end))
    return spans


def count_sentences(text: str) -> int:
    if not MAY_END_INSIDE.search(text):
        return 1
    pieces = SentenceBreaker(mend(text), "")
    return sum(LETTER_OR_DIGIT.search(piece) is not None for piece in pieces) or 1


def has_quoted_speech(text: str) -> bool:
    """Whether a Chinese or Japanese quotation is followed by its speaker."""
    return not text.isascii() and QUOTED_BEFORE_SPEAKER.search(text) is not None


def mend(text: str) -> str:
    if "\n" in text:
        text = "".join(unwrap(text))
    if not text.isascii() and NEEDS_SCRIPT_MENDS.search(text):
        for script, mark, mended in SCRIPT_MENDS:
            if script.search(text):
                text = mark.sub(mended, text)
    if not text.isascii():
        text = QUOTED_BEFORE_SPEAKER.sub("", text)
    if NUMBERED.search(text):
        text = GERMAN_ORDINAL.sub(r"\1\2", ITEM_NUMBER.sub(r"\1", text))
    text = QUOTED_QUESTION.sub(lambda mark: "" if mark[1].islower() else mark[0], text)
    return FULL_STOP.sub(lambda stop: "!" if ends_sentence(stop) else "", text)


def ends_sentence(stop: re.Match[str]) -> bool:
    text, place, following = stop.string, stop.start(), stop[1]
    backwards = WORD_BEFORE_STOP.match(text[max(0, place - 12) : place][::-1])
    word = backwards[0][::-1] if backwards else ""
    name, last = word.lower(), word.rpartition(".")[2]
    if name in LEADING_ABBREVIATIONS and not (len(word) > 1 and word.isupper() and "." not in word):
        return False
    if len(last) == 1 and last.isalpha() and last.lower() != last.upper():
        is_initial = last.isupper() and word != "I"
        return following.isupper() and not is_initial and text[stop.end(1) : stop.end(1) + 1] != "."
    if following.isdigit():
        return name not in OTHER_ABBREVIATIONS and word != "No" and not word.isdigit()
    if following.islower():
        # Where capitals are in use, a short word before a dot and a small letter is more likely an abbreviation.
        shortest = 2 if text[0].islower() else 4
        return name not in OTHER_ABBREVIATIONS and (not word or (len(last) >= shortest and not last.isdigit()))
    return True


def unwrap(text: str) -> Iterator[str]:
    """Each line, ending in a space where it was only broken to fit a margin."""
    lines = [line.strip() for line in text.split("\n")]
    margin = max(map(len, lines))
    shortest = max(0.6 * margin, 0 if LAST_MARK.search(lines[-1][-4:]) else 40)
    unfinished = [
        bool(following)
        and len(line) >= shortest
        and not LAST_MARK.search(line[-4:])
        and not ITEM_START.match(following)
        for line, following in pairwise(lines)
    ]
    # A capital may start a name or a new sentence, so it goes by the other lines.
    running_on = [is_open and not line[0].isupper() for is_open, line in zip(unfinished, lines[1:], strict=True)]
    is_wrapped = sum(running_on) >= max(1, sum(unfinished) / 3)
    for line, is_open in zip(lines, unfinished, strict=False):
        yield line + (" " if (is_open and is_wrapped) or line.endswith(",") else "\n")
    yield lines[-1]
