"""What a user can change about `synchrony`."""

from pydantic import Field

from engine.methods.settings import MethodSettings


class SynchronySettings(MethodSettings):
    max_offset_s: float = Field(
        default=60.0,
        ge=0.1,
        le=60,
        description="How far out of sync the sound may be; never more than 60% of the clip's length.",
    )
    false_alarm_rate: float = Field(
        default=0.02,
        ge=1e-4,
        le=0.5,
        description="The share of clips with no visible source in which one is claimed.",
    )
