"""Python's garbage collector."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uncollected() -> Iterator[None]:
    """Pause the garbage collector, which would scan a large new structure again and again as it grows."""
    was_enabled = gc.isenabled()
    try:
        # Another thread may have ended its own pause by now. Pausing again on its behalf would be for ever.
        if was_enabled:
            gc.disable()
        yield
    finally:
        if was_enabled:
            gc.enable()
