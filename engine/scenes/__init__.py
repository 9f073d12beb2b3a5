"""Generated clips with exact truth: the demos, and the fixtures of the tests and benchmarks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from engine.scenes.casts import KINDS as KINDS
    from engine.scenes.scene import Scene as Scene
    from engine.scenes.sounds import SOUND_RATE_HZ as SOUND_RATE_HZ

# Imported on first use, so that listing the demos loads no numerical library.
_HOMES = {"KINDS": "casts", "Scene": "scene", "SOUND_RATE_HZ": "sounds"}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'engine.scenes' has no attribute {name!r}")
    return getattr(import_module(f"engine.scenes.{_HOMES[name]}"), name)
