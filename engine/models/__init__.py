"""The pretrained models: which there are, and where their files come from."""

from engine.models.catalog import DINOV2, MODELS, SAM, YUNET, Model
from engine.models.store import Lookup, find

__all__ = ["DINOV2", "MODELS", "SAM", "YUNET", "Lookup", "Model", "find"]
