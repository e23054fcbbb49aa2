"""Turns texts into positional postings. Words, stems and sentences are those that `has` sees."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count

import numpy as np
import polars as pl

from rulewright.documents.index.arrays import Array, narrowed, pack_strings, spans, starts_of
from rulewright.documents.index.postings import sort_keys
from rulewright.text.passage import paragraphs
from rulewright.text.words import stemmed, stop_stems, words_of_each

_GAP = "\t"
"""Stands after each sentence. No sentence holds one."""
_PARAGRAPHS_AT_ONCE = 1 << 12
_LARGEST_CACHE = 1 << 21


def invert(titles: Sequence[str], texts: Sequence[str], language: str) -> dict[str, Array]:
    """The arrays that `Postings` reads."""
    lines: list[str] = []
    sentence_counts, paragraph_counts = [], []
    for zone in chain.from_iterable(zip(titles, texts, strict=True)):
        before = len(lines)
        for sentences in paragraphs(zone, language) if zone else ():
            lines.append(f" {_GAP} ".join(map(str.rstrip, sentences)) + f" {_GAP}")
            sentence_counts.append(len(sentences))
        paragraph_counts.append(len(lines) - before)
    stems, forms, tokens = _tokens(lines, language)
    is_gap = np.append(tokens == len(stems), np.zeros(-len(tokens) % 64, bool))
    sentence_starts, gaps = np.append(0, np.flatnonzero(is_gap) + 1), np.packbits(is_gap, bitorder="little").view("<u8")
    paragraph_starts, zone_starts = starts_of(sentence_counts), starts_of(paragraph_counts)
    zone_places = sentence_starts[paragraph_starts[zone_starts]]
    stopped = stop_stems(language)
    is_content = np.array([*(stem not in stopped for stem in stems), False])
    return {
        **pack_strings("stems", stems),
        "stem_keys": sort_keys(stems),
        **pack_strings("forms", forms),
        "tokens": tokens,
        "sentence_starts": sentence_starts.astype(np.int32),
        "gaps": gaps,
        "gaps_before": starts_of(np.bitwise_count(gaps)).astype(np.int32),
        "paragraph_starts": paragraph_starts.astype(np.int32),
        "zone_starts": zone_starts.astype(np.int32),
        "lengths": _sums(is_content[tokens], zone_places[::2]),
        **_postings(tokens, len(stems), np.diff(zone_places)),
    }


def _tokens(lines: list[str], language: str) -> tuple[list[str], list[str], Array]:
    """The stems in order, the commonest word for each, and the stem's number at each place. Gaps have the next."""
    chunks, batches = _chunks(lines)
    uses = sum((np.bincount(batch, minlength=len(chunks)) for batch in batches), np.zeros(len(chunks), np.int64))
    found = words_of_each(chunks)
    if chunks:
        found[chunks.index(_GAP)] = [_GAP]
    sizes = np.fromiter(map(len, found), np.int32, len(found))
    words = pl.DataFrame(
        {"word": list(chain.from_iterable(found)), "uses": uses.repeat(sizes)}, {"word": pl.String, "uses": pl.Int64}
    )
    distinct = words.filter(pl.col("word") != _GAP).group_by("word").sum()
    distinct = distinct.with_columns(stem=pl.Series(stemmed(distinct["word"].to_list(), language), dtype=pl.String))
    distinct = distinct.sort("stem", "uses", "word", descending=[False, True, False])
    distinct = distinct.with_columns(number=pl.col("stem").rle_id())
    commonest = distinct.unique("number", keep="first", maintain_order=True)
    numbers = words.join(distinct, "word", "left", maintain_order="left")["number"].fill_null(len(commonest)).to_numpy()
    numbers, firsts = narrowed(numbers), starts_of(sizes).astype(np.int32)
    parts = [numbers.take(spans(firsts.take(batch), sizes.take(batch))) for batch in batches]
    return commonest["stem"].to_list(), commonest["word"].to_list(), np.concatenate([numbers[:0], *parts])


def _chunks(lines: list[str]) -> tuple[list[str], list[Array]]:
    """What stands between spaces recurs, so each distinct chunk is numbered, and then taken apart only once.

    Looking every chunk up in a dictionary would be most of the work of indexing. So the dictionary has a cache in
    front of it, which goes by 64-bit hashes and can be asked about a whole batch at once.
    """
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    size = min(_LARGEST_CACHE, 1 << sum(map(len, lines)).bit_length())
    cached_hashes, cached_numbers, batches = np.zeros(size, np.uint64), np.zeros(size, np.int32), []
    for start in range(0, len(lines), _PARAGRAPHS_AT_ONCE):
        chunks = pl.Series(lines[start : start + _PARAGRAPHS_AT_ONCE], dtype=pl.String).str.split(" ").explode()
        hashes = chunks.hash().to_numpy()
        slots = hashes.view(np.int64) & (size - 1)
        batch, missed = cached_numbers.take(slots), np.flatnonzero(cached_hashes.take(slots) != hashes)
        _, firsts, kinds = np.unique(hashes[missed], return_index=True, return_inverse=True)
        new = missed[firsts]
        batch[missed] = np.fromiter(map(numbers.__getitem__, chunks.gather(new).to_list()), np.int32)[kinds]
        cached_hashes[slots[new]], cached_numbers[slots[new]] = hashes[new], batch[new]
        batches.append(batch)
    return list(numbers), batches


def _postings(tokens: Array, stem_count: int, zone_sizes: Array) -> dict[str, Array]:
    # One sort of plain numbers puts the places in order of stem, and of place within a stem.
    pairs = np.empty((len(tokens), 2), "<u4")
    pairs[:, 0], pairs[:, 1] = np.arange(len(tokens), dtype=np.uint32), tokens
    keys = pairs.view("<u8").ravel()
    keys.sort()
    place_starts = np.searchsorted(keys, np.arange(stem_count + 1, dtype=np.uint64) << np.uint64(32))
    places = pairs[: place_starts[-1], 0].astype(np.int32)
    del pairs, keys
    zones = np.arange(len(zone_sizes), dtype=np.int32).repeat(zone_sizes).take(places)
    documents = zones >> 1
    is_first = np.ones(len(places) + 1, bool)
    np.not_equal(documents[1:], documents[:-1], out=is_first[1:-1])
    is_first[place_starts] = True
    firsts = np.flatnonzero(is_first)
    return {
        "place_starts": place_starts,
        "places": places,
        "posting_starts": np.searchsorted(firsts, place_starts),
        "documents": documents.take(firsts[:-1]),
        "counts": narrowed(np.diff(firsts)),
        "in_title": zones.take(firsts[:-1]) & 1 == 0,
        "in_text": zones.take(firsts[1:] - 1) & 1 == 1,
    }


def _sums(values: Array, starts: Array) -> Array:
    """The sum of each run, of which some may be empty."""
    sums: Array = np.add.reduceat(np.append(values, False), starts, dtype=np.int32)[:-1] * (np.diff(starts) > 0)
    return sums
