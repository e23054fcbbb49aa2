"""A form made from a Pydantic model, so that a new learner needs nothing here."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalGroup
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Label, Select, Static

from rulewright.display.text import literal
from rulewright.errors import LearnerError, harmless
from rulewright.knowledge.types import spell

_M = TypeVar("_M", bound=BaseModel)

_OPEN = "automatic"


class Form(VerticalGroup, Generic[_M]):
    def __init__(self, model: type[_M], values: Mapping[str, Any] | None = None) -> None:
        super().__init__()
        self._model, self._values = model, values or {}
        self._schema = model.model_json_schema()
        self.fields: dict[str, Widget] = {name: self._field(name) for name in self._schema.get("properties", {})}

    def _about(self, name: str) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """An option's schema, and those of the types that it may have."""
        about = self._schema["properties"][name]
        kinds = [
            self._schema["$defs"][k["$ref"].split("/")[-1]] if "$ref" in k else k for k in about.get("anyOf", [about])
        ]
        return about, kinds

    def _field(self, name: str) -> Widget:
        about, kinds = self._about(name)
        default, is_optional = about.get("default"), any(kind.get("type") == "null" for kind in kinds)
        value = self._values.get(name, default)
        choices = [True, False] if kinds[0].get("type") == "boolean" else kinds[0].get("enum")
        if choices:
            choices = [None] * (is_optional or default is None) + choices
            labels = [(literal(_words(choice)), choice) for choice in choices]
            return Select[Any](labels, value=value if value in choices else choices[0], allow_blank=False, compact=True)
        given = self._values.get(name)
        typed = "; ".join(given) if isinstance(given, tuple | list) else "" if given is None else spell(given)
        hint = (
            "none (put ; between several)"
            if kinds[0].get("type") == "array"
            else ""
            if default == ""
            else _words(default)
        )
        return Input(typed, placeholder=harmless(hint), compact=True)

    def compose(self) -> ComposeResult:
        for name, field in self.fields.items():
            with Horizontal(classes="field"):
                yield Label(Content(harmless(name.replace("_", " ").capitalize())))
                yield field
            if description := self._about(name)[0].get("description"):
                yield Static(literal(description), classes="hint")

    def stated(self) -> dict[str, Any]:
        """What differs from the defaults, as the model reads it. A field that it refuses gets the focus."""
        given: dict[str, Any] = {}
        for name, field in self.fields.items():
            about, kinds = self._about(name)
            if isinstance(field, Input):
                if text := field.value.strip():
                    is_list = kinds[0].get("type") == "array"
                    given[name] = [part.strip() for part in text.split(";") if part.strip()] if is_list else text
            elif isinstance(field, Select):
                # A list has no value until it is mounted, and a quick hand can be here before that.
                value = self._values.get(name, about.get("default")) if field.is_blank() else field.value
                given |= {name: value} if value != about.get("default") else {}
        try:
            checked = self._model.model_validate(given)
        except ValidationError as error:
            mistake = error.errors()[0]
            name = str(mistake["loc"][0]) if mistake["loc"] else "options"
            if name in self.fields:
                self.fields[name].focus()
            raise LearnerError(f"{name.replace('_', ' ').capitalize()}: {mistake['msg']}") from None
        return {name: getattr(checked, name) for name in given}


def _words(choice: object) -> str:
    return (
        _OPEN if choice is None else {True: "yes", False: "no"}[choice] if isinstance(choice, bool) else spell(choice)
    )
