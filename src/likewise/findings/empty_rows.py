"""Rows that the generator left blank."""

from likewise.corpus import Corpus
from likewise.diagnosis import Finding
from likewise.findings.check import Outcome, clear, is_significant, percent, raised


def check_empty_rows(real: Corpus, synthetic: Corpus) -> Outcome:
    ours, theirs = synthetic.dataset, real.dataset
    share, expected = ours.missing_count / ours.row_count, theirs.missing_count / theirs.row_count
    if share <= 0.5 and not is_significant(ours.missing_count, ours.row_count, theirs.missing_count, theirs.row_count):
        return clear("empty_rows", share, expected)
    return raised(
        Finding(
            kind="empty_rows",
            message=f"{percent(share)} of rows are empty, against {percent(expected)} of real rows.",
            share=share,
            expected_share=expected,
            rows=sorted(set(range(1, ours.row_count + 1)).difference(ours.row_numbers)),
            advice="Retry failed or filtered requests, and check that no stop sequence matches the start of a reply.",
        )
    )
