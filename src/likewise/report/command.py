import shlex

from likewise.schema.result import Method


def score_command(method: Method) -> str:
    """The shell command that repeats an evaluation, an option to a line."""
    reference, synthetic = method.reference, method.synthetic
    options = [("--column", column) for column in reference.columns]
    if synthetic.columns != reference.columns:
        options += [("--synthetic-column", column) for column in synthetic.columns]
    settings = {
        "--holdout": method.holdout and method.holdout.name,
        "--label-column": method.label_column,
        "--role": method.role,
        "--sample-size": method.sample_size,
        "--seed": method.seed,
    }
    options += [(option, str(value)) for option, value in settings.items() if value is not None]
    paths = [f"./{side.name}" if side.name.startswith("-") else side.name for side in (reference, synthetic)]
    lines = [f"LIKEWISE_MODEL={shlex.quote(method.model)}", shlex.join(["likewise", "score", *paths])]
    return " \\\n  ".join([*lines, *map(shlex.join, options)])
