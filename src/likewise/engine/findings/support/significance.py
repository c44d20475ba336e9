"""The test that an excess over real data must pass to become a finding."""

# The significance level of a quality check. By Bonferroni's bound, ten checks raise a finding on at most 2% of
# clean pairs. docs/findings.md has the measured rates.
FALSE_ALARM_RATE = 0.002


def excess_p_value(count: int, total: int, natural_count: int, natural_total: int) -> float:
    """Fisher's exact test, one-sided. The null hypothesis is that both counts come from the same rate."""
    from likewise.engine.scoring.libraries import fisher_exact

    table = [[count, total - count], [natural_count, natural_total - natural_count]]
    return float(fisher_exact(table, alternative="greater").pvalue)


def is_significant(count: int, total: int, natural_count: int, natural_total: int, tries: float = 1) -> bool:
    """`tries` is a Bonferroni correction: the number of such tests that the one check makes."""
    return excess_p_value(count, total, natural_count, natural_total) * tries < FALSE_ALARM_RATE
