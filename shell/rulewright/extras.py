"""The optional dependencies, and how to get one that is missing."""

from __future__ import annotations

from importlib.util import find_spec

from rulewright.errors import Problem, RulewrightError

_MODULES = {
    "dask": ("dask", "distributed"),
    "documents": ("ir_measures", "pypdfium2", "pyromark", "rdflib", "scipy", "selectolax"),
    "gym": ("gymnasium",),
    "lsp": ("pygls",),
    "serve": ("fastapi", "uvicorn"),
    "sklearn": ("sklearn",),
    "sql": ("sqlglot",),
    "web": ("textual_serve",),
}


class MissingExtraError(RulewrightError, ImportError):
    """A feature needs a library that is not installed."""


def require(extra: str, feature: str) -> None:
    if not all(map(find_spec, _MODULES[extra])):
        hint = f'in a clone of Rulewright, run: pip install ".[{extra}]"'
        raise MissingExtraError(Problem(f"{feature} needs the extra called {extra}", hint=hint))
