"""Named arrays in one file that is mapped into memory, and lists of strings kept as arrays."""

from __future__ import annotations

import json
import mmap
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulewright.files import drafting

Array = NDArray[Any]

_ALIGNMENT = 64


def write_arrays(path: Path, arrays: Mapping[str, Array]) -> None:
    """A line of JSON gives each array's name, type and length. The arrays follow, each padded to 64 bytes."""
    header = json.dumps([(name, array.dtype.str, len(array)) for name, array in arrays.items()]).encode() + b"\n"
    with drafting(path) as stream:
        for part in (memoryview(header), *(np.ascontiguousarray(array).data for array in arrays.values())):
            stream.write(part)
            stream.write(bytes(-part.nbytes % _ALIGNMENT))


def map_arrays(path: Path) -> dict[str, Array]:
    """They stay readable even if the file is then removed."""
    with path.open("rb") as stream:
        header, mapped = stream.readline(1 << 16), mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    arrays, end = {}, len(header)
    for name, kind, length in json.loads(header):
        start = end + -end % _ALIGNMENT
        arrays[name] = np.frombuffer(mapped, kind, length, start)
        end = start + arrays[name].nbytes
    return arrays


def starts_of(sizes: Sequence[int] | Array) -> Array:
    """Where each of some runs of these sizes starts, and then where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def spans(starts: Array, sizes: Array) -> Array:
    """Every place in each of these runs, one run after another."""
    ends = np.cumsum(sizes, dtype=starts.dtype)
    places: Array = np.repeat(starts - ends + sizes, sizes)
    places += np.arange(len(places), dtype=places.dtype)
    return places


def narrowed(numbers: Array) -> Array:
    """Whole numbers from 0 up, in the smallest type that holds them."""
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


def pack_strings(name: str, strings: Sequence[str]) -> dict[str, Array]:
    encoded = [string.encode(errors="replace") for string in strings]
    return {name: np.frombuffer(b"".join(encoded), np.uint8), f"{name}_starts": starts_of(list(map(len, encoded)))}


class Strings:
    """Reads what `pack_strings` wrote, one string at a time."""

    def __init__(self, arrays: Mapping[str, Array], name: str) -> None:
        self._bytes, self.starts = arrays[name].data, arrays[f"{name}_starts"]

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, at: int) -> str:
        return str(self._bytes[self.starts.item(at) : self.starts.item(at + 1)], "utf-8", "replace")

    def all(self) -> list[str]:
        data, starts = bytes(self._bytes), self.starts.tolist()
        return [data[start:end].decode(errors="replace") for start, end in pairwise(starts)]
