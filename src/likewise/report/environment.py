from importlib.resources import files

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined

from likewise.report import plots, text
from likewise.schema import kinds, scope, wording
from likewise.schema.result import GRADE_WIDTH, GRADES, format_score


def create_environment(*extra_loaders: BaseLoader) -> Environment:
    """Templates from `extra_loaders` can import the macros in `likewise/components.html` and `likewise/plots.html`."""
    environment = Environment(
        loader=ChoiceLoader([*extra_loaders, PackageLoader("likewise.report")]),
        autoescape=True,
        finalize=text.printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        clip=text.clip,
        counted=text.counted,
        declared=kinds.declaration_of,
        failure=lambda findings: kinds.failure_in(findings) or kinds.UNEXPLAINED,
        isolate=text.isolate,
        number=text.number,
        percent=wording.percent,
        prose=text.prose,
        score=format_score,
        stretches=text.stretches,
    )
    environment.globals.update(
        Axis=plots.Axis,
        Component=plots.Component,
        Histogram=plots.Histogram,
        describe_scope=scope.describe_scope,
        dot_layers=plots.dot_layers,
        duplicates_note=wording.duplicates_note,
        FEATURES=wording.FEATURES,
        GRADES=GRADES,
        GRADE_WIDTH=GRADE_WIDTH,
        SCORES=wording.SCORES,
        LOCALES=wording.LOCALES,
        PRIVACY_KINDS=kinds.PRIVACY_KINDS,
    )
    return environment


def stylesheet(name: str = "base") -> str:
    """The text of a stylesheet. `base` holds the design tokens and the styles of every shared macro."""
    return (files("likewise.report") / "styles" / f"{name}.css").read_text(encoding="utf-8")
