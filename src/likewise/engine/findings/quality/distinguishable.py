"""Rows that a classifier tells from real ones, for a reason that no other check has named."""

import numpy as np

from likewise.arrays import Mask
from likewise.engine.findings.sides import MIN_COMPARED_ROWS, TOO_FEW_ROWS, Comparison, Excess
from likewise.engine.findings.support.classifier import Contest, auc
from likewise.engine.findings.support.excerpts import excerpt, row_numbers
from likewise.engine.findings.support.outcome import Outcome, clear, not_run, raised
from likewise.engine.findings.support.significance import is_significant
from likewise.schema.findings import Example, Finding
from likewise.schema.wording import percent

# The thresholds here were set on the corpora of `benchmarks/findings.py`.
# The null rate: a row is picked out when it scores above all but this share of the reference's rows.
NATURAL_SHARE = 0.05
MIN_GAP = 0.07
# Fisher's test assumes independent rows. Cross-validated scores are not, so its level is divided by this.
TRIES = 10
# The message names a trait that alone separates the picked rows from the reference this well.
MIN_TRAIT_AUC = 0.65
CHANCE_AUC = 0.5
# It gives the median word counts when one is this many times the other.
NOTABLE_LENGTH_RATIO = 1.3


def check_distinguishable(comparison: Comparison) -> Outcome:
    """The test is on the rows that score highest, since a defect in a few rows barely moves the AUC."""
    if comparison.has_too_few_rows:
        return not_run("distinguishable", TOO_FEW_ROWS)
    synthetic, reference, holdout = comparison.synthetic, comparison.reference, comparison.holdout
    contest = Contest(synthetic, reference)
    picked, mistaken = np.split(_stands_out(contest), [len(synthetic)])
    significant = is_significant(int(picked.sum()), len(picked), int(mistaken.sum()), len(mistaken), TRIES)
    expected = mistaken.sum() / reference.sampled
    if holdout is not None and len(holdout) >= MIN_COMPARED_ROWS:
        expected = _stands_out(Contest(holdout, reference))[: len(holdout)].sum() / holdout.sampled
    excess = Excess(float(picked.sum() / synthetic.sampled), float(expected), significant)
    if not excess.matters(MIN_GAP):
        return clear("distinguishable", excess.share, excess.expected)
    traits = _giveaways(contest, picked)
    finding = Finding(
        kind="distinguishable",
        message=f"A classifier picks out {percent(excess.share)} {synthetic.of_rows()} as synthetic, against "
        f"{percent(excess.expected)} of real rows. "
        + (f"They differ in manner: they {' and '.join(traits)}." if traits else "They differ in tone or content.")
        + _lengths(contest, picked),
        share=excess.share,
        expected_share=excess.expected,
        rows=row_numbers(synthetic.corpus, synthetic.indices[picked]),
        advice="Read these rows beside real ones. Give the real length, tone and untidiness in the prompt, with real "
        "examples, or fine-tune. If they are garbled, lower the temperature and any repetition penalty.",
    )
    clearest = synthetic.indices[np.argsort(-contest.scores[: len(synthetic)], kind="stable")[: picked.sum()]]
    return raised(finding, (Example(synthetic=excerpt(synthetic.corpus, index)) for index in clearest))


def _stands_out(contest: Contest) -> Mask:
    return contest.scores > np.quantile(contest.scores[len(contest.side) :], 1 - NATURAL_SHARE, method="higher")


def _lengths(contest: Contest, picked: Mask) -> str:
    ours = np.median(contest.side.corpus.word_counts[contest.side.indices[picked]])
    real = np.median(contest.reference.corpus.word_counts[contest.reference.indices])
    is_notable = max(ours, real) > NOTABLE_LENGTH_RATIO * min(ours, real)
    return f" Their median word count is {ours:,.0f}, against {real:,.0f}." if is_notable else ""


def _giveaways(contest: Contest, picked: Mask) -> list[str]:
    compared = np.append(picked, np.ones(len(contest.reference), bool))
    aucs = {trait: auc(values[compared], int(picked.sum())) for trait, values in contest.style.items()}
    telling = sorted(aucs, key=lambda trait: -abs(aucs[trait] - CHANCE_AUC))[:2]
    return [t.more if aucs[t] > CHANCE_AUC else t.less for t in telling if max(aucs[t], 1 - aucs[t]) >= MIN_TRAIT_AUC]
