from importlib.resources import files

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined

from likewise.report import plots, text
from likewise.schema import kinds, scope, wording
from likewise.schema.figures import FIGURE_NAMES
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
        describe_figure=wording.describe_figure,
        describe_leaders=wording.describe_leaders,
        describe_ranking=wording.describe_ranking,
        describe_scope=scope.describe_scope,
        describe_waivers=scope.describe_waivers,
        dot_layers=plots.dot_layers,
        duplicates_note=wording.duplicates_note,
        hint_about_labels=wording.label_hint,
        FEATURES=wording.FEATURES,
        FIGURE_NAMES=FIGURE_NAMES,
        GRADES=GRADES,
        GRADE_WIDTH=GRADE_WIDTH,
        SCORES=wording.SCORES,
        TITLES=wording.TITLES,
        LOCALES=wording.LOCALES,
        PRIVACY_KINDS=kinds.PRIVACY_KINDS,
    )
    return environment


def stylesheet(name: str = "base") -> str:
    """The text of a stylesheet. `base` holds the design tokens and the styles of every shared macro."""
    return (files("likewise.report") / "styles" / f"{name}.css").read_text(encoding="utf-8")
