"""Which segmenter can be had here."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import InputError
from engine.limits import JOB_MEMORY_VARIABLE
from engine.models import DINOV2, SAM, find
from engine.models.store import has_torch
from engine.progress import Progress, ignore
from engine.results.masks import QUALITIES, Quality

if TYPE_CHECKING:
    from engine.segment.segmenter import Segmenter

FINE_MEMORY_MB = 2000
_MODELS = (DINOV2, SAM)


@dataclass(frozen=True)
class SegmenterChoice:
    """The fine segmenter, if there are `folders` of its models; else the rough one, and perhaps why."""

    folders: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def quality(self) -> Quality:
        return "fine" if self.folders else "rough"

    @property
    def models(self) -> tuple[str, ...]:
        return tuple(model.name for model in _MODELS if self.folders)

    @property
    def checksums(self) -> tuple[str, ...]:
        return tuple(model.files[0].sha256 for model in _MODELS if self.folders)

    @property
    def mask_pixels(self) -> int:
        """SAM's own masks have fewer pixels than this, and mattes are refined against the full frame."""
        return 960 * 540 if self.folders else 320 * 200

    @property
    def flow_pixels(self) -> int:
        return 480 * 270 if self.folders else 160 * 100

    def load(self) -> Segmenter:
        """It is loaded once in a process."""
        from engine.segment.rough import RoughSegmenter  # most analyses make no mask

        return _fine(*self.folders) if self.folders else RoughSegmenter()


def asked_quality(quality: str | None) -> Quality:
    """`quality`, or else what SOUNDSIGHT_MASKS says, or else fine."""
    quality = quality or os.environ.get("SOUNDSIGHT_MASKS") or "fine"
    if quality not in QUALITIES:
        raise InputError(f"Masks are {' or '.join(QUALITIES)}, not {quality!r}.")
    return "fine" if quality == "fine" else "rough"


def may_be_fine(memory_mb: float) -> bool:
    """Whether a process with that much memory would load the models, if they can be had."""
    return asked_quality(None) == "fine" and memory_mb >= FINE_MEMORY_MB and has_torch()


def choose_segmenter(asked: Quality | None, progress: Progress = ignore) -> SegmenterChoice:
    """The asked one, or the rough one if models or memory are lacking."""
    if asked_quality(asked) == "rough":
        return SegmenterChoice()
    import psutil  # slow to import, and `sync` never comes here

    free_mb = (psutil.virtual_memory().available + psutil.Process().memory_info().rss) / 1e6
    room_mb = min(free_mb, float(os.environ.get(JOB_MEMORY_VARIABLE, free_mb)))
    if room_mb < FINE_MEMORY_MB:
        lack = f"fine ones need {FINE_MEMORY_MB:,} MB of memory and there are {room_mb:,.0f} MB"
        return SegmenterChoice(notes=(f"The masks are rough, because {lack}.",))
    folders = []
    for model in _MODELS:
        lookup = find(model, progress)
        if lookup.folder is None:
            return SegmenterChoice(notes=lookup.notes)
        folders.append(lookup.folder)
    return SegmenterChoice(tuple(folders))


@cache
def _fine(dino_folder: Path, sam_folder: Path) -> Segmenter:
    from engine.segment.encoding import DETAILED_PX, QUICK_PX, Encoders
    from engine.segment.fine import FineSegmenter
    from engine.segment.networks import Dino, Sam  # torch takes seconds to import

    sam = Sam(sam_folder, DETAILED_PX)
    return FineSegmenter(Encoders(Dino(dino_folder), sam, sam.at_size(QUICK_PX)))
