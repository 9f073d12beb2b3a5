"""A user's corrections: lines drawn on a frame that say "this is the source" or "this is not"."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Share = Annotated[float, Field(ge=0, le=1)]


class Stroke(BaseModel):
    """Points joined into a line on the frame at `time` seconds."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    time: float = Field(ge=0)
    label: Literal["source", "background"]
    points: tuple[tuple[Share, Share], ...] = Field(min_length=1)
    width: float = Field(0.02, gt=0, le=1, description="The brush's diameter, as a share of the width.")
    source: int = Field(1, ge=1, description="The id of the source that is corrected, or a new id.")
