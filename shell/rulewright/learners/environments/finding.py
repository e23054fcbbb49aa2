"""The environment that a user names: a bundled one, `module:factory`, or an id registered with Gymnasium."""

from __future__ import annotations

import runpy
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rulewright.errors import LearnerError, Place, Problem, RulewrightError, listing, nearest, suggest
from rulewright.extras import require
from rulewright.learners.environments.bundled import BUNDLED


@contextmanager
def blamed_on(name: str) -> Iterator[None]:
    """An environment is the user's code. What it raises is reported with its place, and is kept as the cause."""
    try:
        yield
    except RulewrightError:
        raise
    except Exception as error:
        raise failure(name, error) from error


def failure(name: str, error: Exception) -> LearnerError:
    place, frame = None, error.__traceback__
    while frame:
        file = frame.tb_frame.f_code.co_filename
        if Path(__file__).parent != Path(file).parent and not file.startswith("<"):
            place = Place(file, frame.tb_lineno)
        frame = frame.tb_next
    place = None if place and "contextlib" in place.file else place
    return LearnerError(Problem(f"the environment {name} failed with {type(error).__name__}: {error}", place))


def made(source: Any) -> tuple[Any, str]:
    """The environment and its name, from a name, a function or class that makes one, or the thing itself."""
    if isinstance(source, str | Path):
        with blamed_on(str(source)):
            return _named(str(source)), str(source)
    if isinstance(source, type) or (callable(source) and not hasattr(source, "step")):
        with blamed_on(getattr(source, "__name__", "factory")):
            source = source()
    registered = getattr(getattr(source, "spec", None), "id", None)
    return source, registered or type(getattr(source, "unwrapped", source)).__name__


def _named(name: str) -> Any:
    if name in BUNDLED:
        return BUNDLED[name]()
    module, _, factory = name.rpartition(":")
    if module:
        contents = _contents(module)
        if factory.isidentifier():
            if not callable(contents.get(factory)):
                public = [word for word, thing in contents.items() if callable(thing) and not word.startswith("_")]
                raise LearnerError(
                    Problem(f"{module} has no function or class {factory}", hint=suggest(factory, public))
                )
            return contents[factory]()
    hint = f"name one of {listing(BUNDLED)}, a Gymnasium id, or your own as module:factory"
    if Path(name).is_file():
        raise LearnerError(Problem("is a file, and not an environment", Place(name), hint))
    if close := nearest(name, BUNDLED, 0.75):
        raise LearnerError(Problem(f"there is no environment {name}", hint=f"did you mean {close}?"))
    return _registered(factory, hint)


def _contents(module: str) -> dict[str, Any]:
    """A module is sought in the current folder too, as `python -m` would."""
    is_file = module.endswith(".py")
    if is_file and not Path(module).is_file():
        raise LearnerError(Problem("there is no such file", Place(module)))
    sys.path.insert(0, folder := str((Path(module).parent if is_file else Path()).resolve()))
    try:
        if is_file:
            return runpy.run_path(module, run_name=Path(module).stem)
        if find_spec(module.partition(".")[0]) is None:
            hint = "install it, or give its file: path.py:make"
            raise LearnerError(Problem(f"there is no module {module}", hint=hint))
        return vars(import_module(module))
    finally:
        sys.path.remove(folder)


def _registered(name: str, hint: str) -> Any:
    require("gym", f"{name} is not bundled, and a Gymnasium id")
    import gymnasium

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They repeat the error, in colour.
            return gymnasium.make(name, disable_env_checker=True)
    except gymnasium.error.DependencyNotInstalled as error:
        raise LearnerError(Problem(f"{name} needs another library", hint=str(error))) from None
    except gymnasium.error.Error:
        family = [own for own in gymnasium.registry if own.partition("-v")[0] == name.partition("-v")[0]]
        close = family[-1] if family else nearest(name, gymnasium.registry)
        raise LearnerError(
            Problem(f"there is no environment {name}", hint=f"did you mean {close}?" if close else hint)
        ) from None
