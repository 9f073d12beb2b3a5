"""The settings that `cca`, `sparse` and `motion` share, so that they are compared on equal terms."""

from pydantic import Field

from engine.methods.settings import MethodSettings

PAPER_PIXELS = 320 * 240


class PictureSettings(MethodSettings):
    picture_pixels: int = Field(
        default=160 * 120,
        ge=64 * 48,
        le=PAPER_PIXELS,
        description="How many pixels the picture is scaled to.",
    )


class MapSettings(PictureSettings):
    sigma_px: float = Field(
        default=5.0, ge=0, le=40, description="The smoothing in space, in pixels of a 320×240 picture."
    )
    sigma_frames: float = Field(default=5.0, ge=0, le=30, description="The smoothing in time, in frames.")
    mask_threshold: float = Field(
        default=0.5,
        ge=0.01,
        le=0.99,
        description="The share of the map's peak from which a pixel is in the mask.",
    )
