from likewise.engine.scoring.statistics import compute_statistics
from tests.findings.invented import corpus_of


def test_with_several_columns_the_counts_are_of_whole_rows():
    real = [(f"Question {n}?", f"Answer {n}.") for n in range(100)]
    ours = [*real[:12], *((f"Prompt {n}?", f"Reply {n}.") for n in range(64))]
    ours += [ours[-1], (ours[-1][0], "Another reply."), ("No reply?", ""), ("", "")]
    statistics = compute_statistics(
        *([corpus_of(column) for column in zip(*rows, strict=True)] for rows in (real, ours))
    )
    synthetic = statistics.synthetic
    assert (statistics.reference.row_count, statistics.reference_repeats) == (100, 0)
    assert (synthetic.row_count, synthetic.missing_values, synthetic.unique_values) == (80, 2, 77)
    assert synthetic.training_lines_duplicated == 12
