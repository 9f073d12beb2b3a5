"""What a user can change about `cca`. The defaults are the paper's, where it gives one."""

from typing import Literal

from pydantic import Field

from engine.methods.paper_settings import MapSettings, PictureSettings


class FeatureSettings(PictureSettings):
    features: Literal["both", "velocity", "acceleration"] = Field(
        default="both", description="Which kinds of motion describe the regions and make the series."
    )
    colour: bool = Field(
        default=True, description="Whether the picture's colour helps to cut and join regions."
    )
    saturation: float = Field(
        default=1.0, ge=0, le=1, description="The fixed saturation of the flow's colours."
    )
    quickshift_ratio: float = Field(
        default=0.25, gt=0, le=1, description="QuickShift's weight of colour against place."
    )
    quickshift_sigma_px: float = Field(
        default=1.0, ge=1, le=3, description="The width of QuickShift's kernel."
    )
    quickshift_distance: float = Field(
        default=15.0, ge=2, le=100, description="QuickShift's longest link, τ."
    )
    worms: int = Field(default=30, ge=2, le=200, description="How many space-time clusters K-means makes.")
    position_weight: float = Field(
        default=1.0,
        ge=0,
        le=10,
        description="The picture's longer side in K-means, where a colour's range is 1.",
    )
    velocity_series: int = Field(
        default=7, ge=1, le=100, description="How many worms' velocities are kept, m₁."
    )
    acceleration_series: int = Field(
        default=7, ge=1, le=100, description="How many worms' accelerations are kept, m₂."
    )
    mfccs: int = Field(
        default=10, ge=1, le=40, description="How many MFCCs describe the sound, each with its derivative."
    )
    seed: int = Field(default=0, ge=0, le=2**31 - 1, description="The seed of K-means' start.")


class CcaSettings(MapSettings, FeatureSettings):
    weight_threshold: float = Field(
        default=0.5,
        ge=0,
        lt=1,
        description="The share of the largest canonical weight that a source's worms pass.",
    )
    sources: int = Field(
        default=1, ge=1, le=2, description="With 2, the second canonical pair gives a second source."
    )


class CcaSyncSettings(FeatureSettings):
    max_offset_s: float = Field(
        default=2.0, ge=0.1, le=60, description="How far out of sync the sound may be."
    )
