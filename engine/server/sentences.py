"""Results in plain words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from engine.results import Location, Offset, Source
from engine.results.spans import total_s
from engine.sync.verdict import verdict

Key = TypeVar("Key")

_COUNTS = ("No", "One", "Two", "Three", "Four", "Five", "Six")
_MOST_NAMED = 3
_UNITS = (("days", 86400), ("hours", 3600), ("minutes", 60))


def length_text(seconds: float) -> str:
    """In the largest unit of which there are at least two."""
    unit, size_s = next(((unit, size_s) for unit, size_s in _UNITS if seconds >= 2 * size_s), ("s", 1))
    return f"{round(seconds / size_s, 1):g} {unit}"


def counted(count: int, noun: str) -> str:
    """Such as "Two strokes"."""
    return f"{_COUNTS[count] if count < len(_COUNTS) else count} {noun}{'' if count == 1 else 's'}"


def distinct(titles: Mapping[Key, str]) -> dict[Key, str]:
    """Repeated titles get a number, since a select box tells its options apart by their text."""
    seen: Counter[str] = Counter()
    numbered = {}
    for key, title in titles.items():
        seen[title] += 1
        numbered[key] = title if seen[title] == 1 else f"{title} ({seen[title]})"
    return numbered


def location_words(location: Location) -> tuple[str, str]:
    """A headline, and the detail under it."""
    sources = location.sources
    if not sources:
        detail = "No movement matches it better than chance. The heat view shows the best guess."
        return "Nothing visible makes this sound.", detail
    noun = "face" if all(source.kind == "face" for source in sources) else "object"
    place = f", {_place(sources[0])}" if len(sources) == 1 else ""
    heard = "; ".join(
        f"{source.name} is heard for {length_text(total_s(source.spans_s))}"
        for source in sources[:_MOST_NAMED]
    )
    heard += ", among others" * (len(sources) > _MOST_NAMED)
    headline = f"The sound comes from {counted(len(sources), noun).lower()}{place}."
    return headline, f"{heard}. {_remark(location)}"


def score_words(location: Location) -> str:
    """How strong the evidence is, and which pretrained models found it."""
    if location.score is None:
        return ""
    tries = round(10 ** min(location.score, 6), -int(location.score))  # one digit is all that is known
    chance = f"once in {tries:,.0f}" if location.score < 6 else "less than once in a million"
    chance = "often" if location.score < 0.5 else f"{chance} tries"
    models = f" Models: {', '.join(location.models)}." * bool(location.models)
    return f"Score {location.score:.1f}: an unrelated sound would match this well {chance}.{models}"


def silence_note(locations: Mapping[str, Location], times_s: Sequence[float]) -> str:
    """Why a result can score 0 although it has found the object."""
    silent = [
        title
        for title, each in locations.items()
        if each.found and not any(source.sounds_at(t) for t in times_s for source in each.sources)
    ]
    return (
        f"For {' and '.join(silent)}, no source sounds on the reference's frames, so the IoU is 0. "
        "Draw the reference on a frame where the source is heard."
    ) * bool(silent)


def search_words(offset: Offset, duration_s: float) -> str:
    """What was searched, and how much of the clip bears the offset out."""
    words = []
    if offset.searched_ms:
        first, last = (
            f"{length_text(abs(ms) / 1000)} {'late' if ms > 0 else 'early'}" for ms in offset.searched_ms
        )
        words.append(f"Offsets from {first} to {last} were searched.")
    if offset.evidence_s:
        share = min(total_s(offset.evidence_s) / duration_s, 1)
        words.append(f"The offset could be measured in {share:.0%} of the clip: see the Evidence lane.")
    return " ".join(words)


def _remark(location: Location) -> str:
    if location.offset is not None and location.offset.confident:
        return verdict(location.offset).headline
    return ""


def _place(source: Source) -> str:
    centres = source.boxes[:, ::2].mean(axis=1)
    centres = centres[np.isfinite(centres)]
    if not len(centres) or np.ptp(np.percentile(centres, [10, 90])) > 0.4:
        return "which moves about"
    return ("on the left", "in the middle", "on the right")[
        int(np.searchsorted([0.4, 0.6], np.median(centres)))
    ]
