"""Keeps the garbage collector from holding up a key. A large file makes a million objects for it to go through."""

import gc

_USUAL = gc.get_threshold()
_RARELY = 100


def ease() -> None:
    """What exists now is left out of full collections, and those come a hundredth as often."""
    gc.freeze()
    gc.set_threshold(*_USUAL[:2], _USUAL[2] * _RARELY)


def restore() -> None:
    gc.unfreeze()
    gc.set_threshold(*_USUAL)
