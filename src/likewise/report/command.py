import shlex

from likewise.schema.options import OPTIONS
from likewise.schema.result import Method


def score_command(method: Method) -> str:
    """The shell command that repeats an evaluation, an option to a line."""
    reference, synthetic = method.reference, method.synthetic
    options: list[tuple[str, ...]] = [("--column", column) for column in reference.columns]
    if synthetic.columns != reference.columns:
        options += [("--synthetic-column", column) for column in synthetic.columns]
    if method.holdout:
        options.append(("--holdout", method.holdout.name))
    for option in OPTIONS:
        value = getattr(method, option.name)
        if option.shape == "list":
            options += [(option.switch, str(each)) for each in value]
        elif option.shape == "flag":
            options += [(option.switch,)] if value else []
        elif option.shape == "yes_no":
            options += [] if value is None else [(option.switch if value else option.opposite,)]
        elif value is not None:
            options.append((option.switch, str(value)))
    paths = [f"./{side.name}" if side.name.startswith("-") else side.name for side in (reference, synthetic)]
    lines = [f"LIKEWISE_MODEL={shlex.quote(method.model)}", shlex.join(["likewise", "score", *paths])]
    return " \\\n  ".join([*lines, *map(shlex.join, options)])
