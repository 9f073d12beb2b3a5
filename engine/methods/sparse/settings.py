"""What a user can change about `sparse`. The defaults are the paper's, where it gives one."""

from typing import Literal

from pydantic import Field

from engine.methods.paper_settings import MapSettings


class SparseSettings(MapSettings):
    interval_frames: int = Field(
        default=32, ge=4, le=128, description="How many frames each solution explains."
    )
    wavelet: Literal["haar", "db2", "db4", "sym4"] = Field(
        default="db2", description="The orthogonal wavelet."
    )
    levels: int = Field(default=3, ge=1, le=4, description="How many levels the wavelet transform has.")
    centre: bool = Field(
        default=True, description="Whether each feature's mean over the interval is taken away."
    )
    scale_columns: bool = Field(
        default=False,
        description="Whether every visual feature is scaled to one length, however faint it is.",
    )
