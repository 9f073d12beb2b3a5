"""Colours that stay apart under the common kinds of colour blindness."""

from __future__ import annotations

SOURCE_COLOURS = ("#E69F00", "#56B4E9", "#009E73", "#CC79A7", "#F0E442", "#0072B2", "#D55E00")
"""Okabe and Ito's set, without black."""
INK = (20, 20, 20)
GREY = "#848a93"
HEAT_STOPS = ("#57106E", "#8A226A", "#BC3754", "#E45A31", "#F98E09", "#F9CB35", "#FCFFA4")
"""Evenly spaced from cold to hot. Inferno without its black start: it rises steadily in lightness."""


def source_colour(source_id: int) -> str:
    """The colour of source 1, 2, … as #RRGGBB. The off-screen lane, 0, is grey."""
    return SOURCE_COLOURS[(source_id - 1) % len(SOURCE_COLOURS)] if source_id else GREY


def source_rgb(source_id: int) -> tuple[int, ...]:
    return rgb_of(source_colour(source_id))


def rgb_of(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))
