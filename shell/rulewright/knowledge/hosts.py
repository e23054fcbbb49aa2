"""Functions that the host program lends to rules."""

from __future__ import annotations

import datetime
import inspect
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from rulewright.errors import CaseError, KnowledgeError, Problem, SlipError
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import is_blank, unboxed
from rulewright.language.spelling import fold

Functions = Mapping[str, Callable[..., Any]]

_TYPES: dict[Any, t.Type] = {bool: t.BOOLEAN, int: t.INTEGER, float: t.NUMBER, str: t.SYMBOL, datetime.date: t.DATE}


@dataclass(frozen=True, eq=False)
class HostFunction:
    name: str
    function: Callable[..., Any]
    parameters: tuple[t.Type, ...]
    result: t.Type

    def __call__(self, wanted: bool, *held: Any) -> Any:
        """The held result, or None for unknown. The function is called only where its result is wanted."""
        if not wanted:
            return None
        arguments = [type_.show(value) for type_, value in zip(self.parameters, held, strict=True)]
        try:
            result = unboxed(self.function(*arguments))
            return None if is_blank(result, self.result) else self.result.read(result, f"the result of {self.name}")
        except SlipError as slip:
            raise CaseError(slip.at()) from None
        except Exception as error:
            raise CaseError(f"{self.name}({', '.join(map(t.spell, arguments))}) failed: {error!r}") from error


def describe_functions(functions: Functions) -> dict[str, HostFunction]:
    return {fold(name): _described(name, function) for name, function in functions.items()}


def _described(name: str, function: Callable[..., Any]) -> HostFunction:
    try:
        signature = inspect.signature(function, eval_str=True)
        annotations = [parameter.annotation for parameter in signature.parameters.values()]
        (result,) = set(typing.get_args(signature.return_annotation) or [signature.return_annotation]) - {type(None)}
        return HostFunction(name, function, tuple(_TYPES[annotation] for annotation in annotations), _TYPES[result])
    except (KeyError, NameError, TypeError, ValueError):
        hint = "annotate each parameter, and the result, as bool, int, float, str or datetime.date"
        raise KnowledgeError(Problem(f"the types of the function {name} are not known", hint=hint)) from None
