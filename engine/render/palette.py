"""Colours that stay apart under the common kinds of colour blindness."""

from __future__ import annotations

SOURCE_COLOURS = ("#E69F00", "#56B4E9", "#009E73", "#CC79A7", "#F0E442", "#0072B2", "#D55E00")
"""Okabe and Ito's set, without black."""


def source_colour(source_id: int) -> str:
    """The colour of source 1, 2, … as #RRGGBB."""
    return SOURCE_COLOURS[(source_id - 1) % len(SOURCE_COLOURS)]


def source_rgb(source_id: int) -> tuple[int, ...]:
    return tuple(bytes.fromhex(source_colour(source_id)[1:]))
