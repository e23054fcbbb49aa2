"""Keeps numpy's matrix products on one thread while a learner works."""

from __future__ import annotations

from contextlib import AbstractContextManager

import numpy as np  # noqa: F401  The controller sees only the libraries that are already loaded.
from threadpoolctl import ThreadpoolController

_LIBRARIES = ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """More would make sums depend on the number of cores, and spend longer waiting than a small product takes."""
    limit: AbstractContextManager[object] = _LIBRARIES.limit(limits=1, user_api="blas")
    return limit
