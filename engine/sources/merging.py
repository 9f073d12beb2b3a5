"""Candidates that turn out to be one thing."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

Found = TypeVar("Found")


def merge_into_better(
    best_first: Iterable[Found],
    are_one: Callable[[Found, Found], bool],
    join: Callable[[Found, Found], Found],
) -> list[Found]:
    """Each is joined to the first of those before it that it is one with, if any."""
    kept: list[Found] = []
    for each in best_first:
        same = next((k for k, better in enumerate(kept) if are_one(better, each)), None)
        if same is None:
            kept.append(each)
        else:
            kept[same] = join(kept[same], each)
    return kept


def boxes_meet(one: np.ndarray, other: np.ndarray) -> bool:
    return bool((one[:2] <= other[2:]).all() and (other[:2] <= one[2:]).all())
