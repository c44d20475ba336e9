"""The test that an excess over real data must pass to become a finding."""

from statistics import NormalDist

import numpy as np

from likewise.arrays import Floats

# The significance level of a quality check. By Bonferroni's bound, ten checks raise a finding on at most 2% of
# clean pairs. docs/findings.md has the measured rates.
FALSE_ALARM_RATE = 0.002
# An excess that is significant only at this level is no finding, but its check says that it is unsure.
UNSURE_LEVEL = 0.05


def excess_p_value(count: int, total: int, natural_count: int, natural_total: int) -> float:
    """Fisher's exact test, one-sided. The null hypothesis is that both counts come from the same rate."""
    from likewise.engine.scoring.libraries import fisher_exact

    table = [[count, total - count], [natural_count, natural_total - natural_count]]
    return float(fisher_exact(table, alternative="greater").pvalue)


def is_significant(count: int, total: int, natural_count: int, natural_total: int, tries: float = 1) -> bool:
    """`tries` is a Bonferroni correction: the number of such tests that the one check makes."""
    return excess_p_value(count, total, natural_count, natural_total) * tries < FALSE_ALARM_RATE


def is_mean_higher(values: Floats, natural: Floats, weights: Floats | None = None, tries: float = 1) -> bool:
    """A one-sided z-test, where `natural` may have `weights`.

    It takes the larger of the pooled and Welch's standard errors, since either is too small for skewed values when the
    sides differ in size.
    """
    weights = np.ones(len(natural)) if weights is None else weights
    mean = np.average(natural, weights=weights)
    counts = np.array([len(values), weights.sum() ** 2 / np.square(weights).sum()])
    variances = np.array([values.var(), np.average(np.square(natural - mean), weights=weights)])
    variance = max((variances / counts).sum(), np.average(variances, weights=counts) * (1 / counts).sum())
    return bool(values.mean() - mean > NormalDist().inv_cdf(1 - FALSE_ALARM_RATE / tries) * np.sqrt(variance))
