"""The test that an excess over real data must pass to become a finding."""

from math import lgamma

import numpy as np

# For each check. Over 13 checks, clean data gets a finding at most 2.6% of the time, and a privacy finding 0.8%.
FALSE_ALARM_RATE = 0.002


def excess_p_value(count: int, total: int, natural_count: int, natural_total: int) -> float:
    """Fisher's exact test, one-sided: the chance of `count` or more, were both sides drawn from the same rows."""
    hits, rows = count + natural_count, total + natural_total
    first = _log_choose(total, count) + _log_choose(natural_total, natural_count) - _log_choose(rows, hits)
    more = np.arange(count, min(hits, total), dtype=np.float64)
    steps = np.log((hits - more) * (total - more) / ((more + 1) * (natural_total - hits + more + 1)))
    return min(1.0, float(np.exp(first + np.append(0, np.cumsum(steps))).sum()))


def is_significant(count: int, total: int, natural_count: int, natural_total: int, tries: float = 1) -> bool:
    """Whether `count` of `total` is beyond chance. `tries` is how many such counts the one check looked at."""
    return excess_p_value(count, total, natural_count, natural_total) * tries < FALSE_ALARM_RATE


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
