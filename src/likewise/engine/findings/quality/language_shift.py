"""Rows in another language, which the multilingual embedding is built to overlook."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from likewise.engine.findings.sides import Comparison, Rows
from likewise.engine.findings.support.excerpts import excerpt, row_numbers
from likewise.engine.findings.support.language_names import LANGUAGE_NAMES
from likewise.engine.findings.support.outcome import Outcome, clear, not_run, raised
from likewise.schema.findings import Example, Finding
from likewise.schema.wording import percent

CHARACTERS_READ = 200
MAX_LANGUAGES_NAMED = 3
UNKNOWN, NO_LANGUAGE = "und", "zxx"

# The thresholds here were set on the corpora of `benchmarks/findings.py`.
# Below this posterior probability, a row's language is unknown.
MIN_CONFIDENCE = 0.5
MIN_GAP = 0.01
# A language that is already common cannot double, so a gap this large is enough at any ratio.
LARGE_GAP = 0.2
MIN_IDENTIFIED_ROWS = 10


def check_language_shift(comparison: Comparison) -> Outcome:
    synthetic = comparison.synthetic
    identified = {side: _identify(side) for side in comparison.sides}
    # Real rows are often too short to tell, so only rows with a known language are compared.
    known = {side: languages[languages != UNKNOWN] for side, languages in identified.items()}
    if (
        min(map(len, known.values())) < 1
        or min(len(known[synthetic]), len(known[comparison.reference])) < MIN_IDENTIFIED_ROWS
    ):
        return not_run("language_shift", f"It needs {MIN_IDENTIFIED_ROWS} rows a side whose language can be told.")
    codes, counts = np.unique(known[synthetic], return_counts=True)
    codes = codes[np.argsort(-counts, kind="stable")]
    natural = np.array([(known[comparison.real] == code).mean() for code in codes])
    # One test for each frequent language, and one that pools all those that are rare in real text.
    frequent = (counts >= MIN_GAP * counts.sum()).sum()
    groups = [*([code] for code in codes[:frequent]), list(codes[natural < MIN_GAP])]
    shifted: set[str] = set()
    for group in groups:
        excess = comparison.excess({side: np.isin(found, group) for side, found in known.items()}, tries=len(groups))
        if (excess.matters(MIN_GAP) or excess.matters(LARGE_GAP, ratio=1)) and shifted.isdisjoint(group):
            shifted.update(group)
    flags = {side: np.isin(found, list(shifted) or groups[-1]) for side, found in identified.items()}
    share, expected = (float(flags[side].sum() / side.sampled) for side in (synthetic, comparison.real))
    if not shifted or share <= expected:
        return clear("language_shift", share, expected)
    names = [LANGUAGE_NAMES.get(code, f"“{code}”") for code in codes if code in shifted]
    named = names[:MAX_LANGUAGES_NAMED]
    listed = " or ".join(names) if named == names else f"{', '.join(named)} or other languages"
    rows = synthetic.indices[flags[synthetic]]
    finding = Finding(
        kind="language_shift",
        message=f"{percent(share)} {synthetic.of_rows()} are in {listed}, against {percent(expected)} of real rows.",
        share=share,
        expected_share=expected,
        rows=row_numbers(synthetic.corpus, rows),
        advice="State the output language in the prompt, and write the prompt and its examples in that language.",
    )
    examples = (Example(synthetic=excerpt(synthetic.corpus, index)) for index in rows)
    return raised(finding, examples, explains={side: side.indices[flagged] for side, flagged in flags.items()})


def _identify(side: Rows) -> NDArray[np.str_]:
    return np.array(list(map(language_of, side.texts)), np.str_)


def language_of(text: str) -> str:
    code: str = load_identifier().classify(text[:CHARACTERS_READ])[0]
    return UNKNOWN if code == NO_LANGUAGE else code


@cache
def load_identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True, min_confidence=MIN_CONFIDENCE)
