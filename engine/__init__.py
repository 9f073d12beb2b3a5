"""See which object in a video makes the sound, when, and whether sound and picture are in sync."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from engine.calls.analyse import locate as locate
    from engine.calls.analyse import measure_offset as measure_offset
    from engine.calls.analyse import track as track
    from engine.calls.correct import correct as correct
    from engine.calls.evaluate import evaluate as evaluate
    from engine.calls.export import export_result as export_result
    from engine.calls.export import plan_reframe as plan_reframe
    from engine.calls.export import reframe as reframe
    from engine.calls.masks import make_masks as make_masks
    from engine.calls.masks import with_masks as with_masks
    from engine.calls.regions import rank_regions as rank_regions
    from engine.calls.repair import repair as repair
    from engine.errors import Cancelled as Cancelled
    from engine.errors import SoundsightError as SoundsightError
    from engine.media import Clip as Clip
    from engine.media import open_clip as open_clip
    from engine.reframing.framing import Framing as Framing
    from engine.results import Location as Location
    from engine.results import Offset as Offset
    from engine.results import Source as Source
    from engine.sources.edit_files import read_edits as read_edits
    from engine.sources.edit_files import read_rttm as read_rttm
    from engine.sources.editing import apply_edits as apply_edits
    from engine.storage.saved import open_work as open_work
    from engine.storage.saved import save_work as save_work
    from engine.storage.work import Analysis as Analysis
    from engine.storage.work import Work as Work
    from engine.strokes import Stroke as Stroke

# Imported on first use, so that `soundsight --help` loads no numerical library.
_HOMES = {
    "locate": "calls.analyse",
    "measure_offset": "calls.analyse",
    "track": "calls.analyse",
    "rank_regions": "calls.regions",
    "correct": "calls.correct",
    "make_masks": "calls.masks",
    "with_masks": "calls.masks",
    "evaluate": "calls.evaluate",
    "export_result": "calls.export",
    "reframe": "calls.export",
    "plan_reframe": "calls.export",
    "Framing": "reframing.framing",
    "apply_edits": "sources.editing",
    "read_edits": "sources.edit_files",
    "read_rttm": "sources.edit_files",
    "repair": "calls.repair",
    "Cancelled": "errors",
    "SoundsightError": "errors",
    "Clip": "media",
    "open_clip": "media",
    "Location": "results",
    "Offset": "results",
    "Source": "results",
    "open_work": "storage.saved",
    "save_work": "storage.saved",
    "Analysis": "storage.work",
    "Work": "storage.work",
    "Stroke": "strokes",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    return getattr(import_module(f"engine.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
