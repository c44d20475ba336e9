"""Commands that take the options of `schema/options.py`.

Reading those imports pydantic, which would slow `likewise --help`. So a command declares one parameter,
`options: Chosen`, and its class puts the real options in that place when the command is invoked.
"""

from collections import Counter
from collections.abc import Sequence
from inspect import Parameter, Signature
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, Typer
from typer.core import TyperCommand
from typer.main import get_command

if TYPE_CHECKING:
    from likewise.schema.options import OptionField

Chosen = Annotated[Any, Option(parser=dict)]
"""The command receives a dict of keywords for the library, which checks them."""
HINTS = {"label_column": " For another name on the synthetic side, use --synthetic-label-column."}


class ScoringCommand(TyperCommand):
    def offered(self) -> Sequence[OptionField]:
        from likewise.schema.options import OPTIONS

        return OPTIONS

    def get_params(self, ctx: Any) -> list[Any]:
        names = [parameter.name for parameter in self.params]
        if "options" in names:
            place = names.index("options")
            self.params[place : place + 1] = _build(self.offered())
        return super().get_params(ctx)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Click would silently take the last of several values."""
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for parameter, count in Counter(given).items():
            if count > 1 and not (parameter.multiple or getattr(parameter, "is_flag", False)):
                ctx.fail(
                    f"{parameter.opts[0]} is given {count} times, but takes one value.{HINTS.get(parameter.name, '')}"
                )
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        ctx.params["options"] = {option.name: ctx.params.pop(option.name) for option in self.offered()}
        return super().invoke(ctx)


class CleaningCommand(ScoringCommand):
    def offered(self) -> Sequence[OptionField]:
        from likewise.schema.options import CLEAN_OPTIONS

        return CLEAN_OPTIONS


def _build(options: Sequence[OptionField]) -> list[Any]:
    """Typer makes options only from a function's signature."""

    def holder() -> None: ...

    holder.__signature__ = Signature(list(map(_as_parameter, options)))  # type: ignore[attr-defined]
    app = Typer(add_completion=False)
    app.command()(holder)
    return get_command(app).params


def _as_parameter(option: OptionField) -> Parameter:
    annotation, default = {
        "flag": (bool, False),
        "yes_no": (bool | None, None),
        "list": (list[str] | None, None),
        "value": (str | None, None if option.default is None else str(option.default)),
    }[option.shape]
    help = option.help + (" Repeat for several." if option.shape == "list" else "")
    switch = f"{option.switch}/{option.opposite}" if option.shape == "yes_no" else option.switch
    declared = Option(default, switch, metavar=option.usage.metavar, help=help)
    return Parameter(option.name, Parameter.KEYWORD_ONLY, default=declared, annotation=annotation)
