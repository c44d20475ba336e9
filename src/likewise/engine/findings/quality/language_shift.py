"""Another mix of languages, which the multilingual embedding is built to overlook."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from likewise.arrays import Integers
from likewise.engine.findings.sides import Comparison, Excess, Rows
from likewise.engine.findings.support.excerpts import excerpt, row_numbers
from likewise.engine.findings.support.language_names import LANGUAGE_NAMES
from likewise.engine.findings.support.outcome import Outcome, clear, not_run, raised, unsure
from likewise.engine.findings.support.significance import is_significant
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
# Larger than `MIN_GAP`, since a few percent of untidy real rows are taken for a neighbouring language.
MIN_FADED_GAP = 0.05
MIN_IDENTIFIED_ROWS = 10

ADVICE = "State the output language in the prompt, and write the prompt and its examples in that language."

Languages = dict[Rows, NDArray[np.str_]]
"""Each side's rows, as language codes."""


def check_language_shift(comparison: Comparison) -> Outcome:
    synthetic, reference = comparison.synthetic, comparison.reference
    identified = {side: _identify(side) for side in comparison.sides}
    # Real rows are often too short to tell, so only rows with a known language are compared.
    known = {side: languages[languages != UNKNOWN] for side, languages in identified.items()}
    if min(map(len, known.values())) < 1 or min(len(known[synthetic]), len(known[reference])) < MIN_IDENTIFIED_ROWS:
        return not_run("language_shift", f"It needs {MIN_IDENTIFIED_ROWS} rows a side whose language can be told.")
    excesses, faded = _excesses(comparison, known), _faded(comparison, known)
    grown = _languages_where(excesses, Excess.matters)
    listed = grown or _languages_where(excesses, Excess.may_matter)
    flags = {side: np.isin(found, listed or list(excesses)[-1]) for side, found in identified.items()}
    share, expected = (float(flags[side].sum() / side.sampled) for side in (synthetic, comparison.real))
    rows = synthetic.indices[flags[synthetic]]
    if grown and share > expected:
        # In a reference of one language, it goes without saying which one gave way.
        is_news = faded and np.isin(known[reference], faded).mean() < 1 - MIN_FADED_GAP
        finding = Finding(
            kind="language_shift",
            message=f"{percent(share)} {synthetic.of_rows()} are in {_name(grown)}, against {percent(expected)} of "
            "real rows." + (f" {_describe_fading(comparison, identified, faded)}" if is_news else ""),
            share=share,
            expected_share=expected,
            rows=row_numbers(synthetic.corpus, rows),
            advice=ADVICE,
        )
        examples = (Example(synthetic=excerpt(synthetic.corpus, index)) for index in rows)
        return raised(finding, examples, explains=_rows_in(identified, grown))
    if faded:
        return _raise_fading(comparison, identified, faded)
    if listed and share > expected:
        return unsure("language_shift", share, expected, row_numbers(synthetic.corpus, rows))
    return clear("language_shift", share, expected)


def _excesses(comparison: Comparison, known: Languages) -> dict[tuple[str, ...], Excess]:
    """One test for each frequent language, and last one that pools all those that are rare in real text."""
    counts = Counter(known[comparison.synthetic].tolist())
    codes = sorted(counts, key=lambda code: (-counts[code], code))
    rare = tuple(code for code in codes if (known[comparison.real] == code).mean() < MIN_GAP)
    frequent = [(code,) for code in codes if counts[code] >= MIN_GAP * counts.total()]
    groups = [*(group for group in frequent if group != rare), rare]
    return {
        group: comparison.excess({side: np.isin(found, group) for side, found in known.items()}, tries=len(groups))
        for group in groups
    }


def _languages_where(excesses: Mapping[tuple[str, ...], Excess], holds: Callable[..., bool]) -> list[str]:
    codes: list[str] = []
    for group, excess in excesses.items():
        if (holds(excess, MIN_GAP) or holds(excess, LARGE_GAP, ratio=1)) and set(codes).isdisjoint(group):
            codes += group
    return codes


def _faded(comparison: Comparison, known: Languages) -> list[str]:
    """The reference's languages that the synthetic rows use far less, the commonest first."""
    real, ours = (Counter(known[side].tolist()) for side in (comparison.reference, comparison.synthetic))
    common = sorted((code for code in real if real[code] >= MIN_FADED_GAP * real.total()), key=lambda c: (-real[c], c))
    return [
        code
        for code in common
        if Excess(
            real[code] / real.total(),
            ours[code] / ours.total(),
            is_significant(real[code], real.total(), ours[code], ours.total(), tries=len(common)),
        ).matters(MIN_FADED_GAP)
    ]


def _raise_fading(comparison: Comparison, identified: Languages, faded: list[str]) -> Outcome:
    """Its share is the shortfall, so that more is worse, as for every other finding."""
    reference, ours, real = comparison.reference, *_shares_in(comparison, identified, faded)
    explained = _rows_in(identified, faded)
    finding = Finding(
        kind="language_shift",
        message=_describe_fading(comparison, identified, faded),
        share=max(real - ours, 0),
        expected_share=0,
        rows=row_numbers(reference.corpus, explained[reference]),
        side="reference",
        advice=f"Generate each language in turn, in the reference's proportions. {ADVICE}",
    )
    return raised(finding, (Example(reference=excerpt(reference.corpus, i)) for i in explained[reference]), explained)


def _describe_fading(comparison: Comparison, identified: Languages, faded: list[str]) -> str:
    ours, real = _shares_in(comparison, identified, faded)
    return (
        f"Too few rows are in {_name(faded)}: {percent(ours)} {comparison.synthetic.of_rows()}, "
        f"against {percent(real)} of real rows."
    )


def _shares_in(comparison: Comparison, identified: Languages, codes: list[str]) -> list[float]:
    rows = _rows_in(identified, codes)
    return [len(rows[side]) / side.sampled for side in (comparison.synthetic, comparison.reference)]


def _rows_in(identified: Languages, codes: list[str]) -> dict[Rows, Integers]:
    return {side: side.indices[np.isin(found, codes)] for side, found in identified.items()}


def _name(codes: list[str]) -> str:
    names = [LANGUAGE_NAMES.get(code, f"“{code}”") for code in codes]
    named = names[:MAX_LANGUAGES_NAMED]
    return " or ".join(names) if named == names else f"{', '.join(named)} or other languages"


def _identify(side: Rows) -> NDArray[np.str_]:
    return np.array(list(map(language_of, side.texts)), np.str_)


def language_of(text: str) -> str:
    code: str = load_identifier().classify(text[:CHARACTERS_READ])[0]
    return UNKNOWN if code == NO_LANGUAGE else code


@cache
def load_identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True, min_confidence=MIN_CONFIDENCE)
