"""The options as keywords of the library's functions."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Sequence
from functools import wraps

from likewise.schema.options import OptionField


def with_keywords[**Arguments, Returned](
    options: Sequence[OptionField],
) -> Callable[[Callable[Arguments, Returned]], Callable[Arguments, Returned]]:
    """Spells out a function's final `**options`, so that `help()` lists them and any other keyword is a TypeError."""

    def decorate(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
        declared = inspect.signature(function, annotation_format=Format.FORWARDREF)
        *named, _ = declared.parameters.values()
        keywords = [
            inspect.Parameter(each.name, inspect.Parameter.KEYWORD_ONLY, default=each.default) for each in options
        ]
        signature = declared.replace(parameters=[*named, *keywords])

        @wraps(function)
        def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
            signature.bind(*args, **kwargs)
            return function(*args, **kwargs)

        call.__signature__ = signature  # type: ignore[attr-defined]
        listed = (f"{each.name}: {each.help}" for each in options)
        call.__doc__ = "\n".join([inspect.getdoc(function) or "", "", *listed])
        return call

    return decorate
