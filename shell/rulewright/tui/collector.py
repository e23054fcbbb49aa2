"""Keeps the garbage collector from holding up a key. A large file makes a million objects for it to go through."""

import gc

_USUAL, _RARELY = gc.get_threshold(), 1000


def ease() -> None:
    """What exists now is left out of full collections, and those are made rare."""
    gc.freeze()
    gc.set_threshold(*_USUAL[:2], _RARELY)


def release() -> None:
    """What was left out can be collected again, though still rarely."""
    gc.unfreeze()


def sweep() -> None:
    """For when the user is waiting anyway: frees what was left out and has since become garbage."""
    release()
    gc.collect()
    ease()
