"""The one source of a server's settings."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from platformdirs import user_data_path
from pydantic import Field, TypeAdapter, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from engine.errors import InputError
from engine.limits import Limits

_OWN = Limits()
LOCAL_DEFAULTS = {
    "upload_mb": 50_000,
    "length_s": _OWN.max_length_s,
    "picture_pixels": _OWN.max_pixels,
    "keep_hours": None,
    "disk_mb": 100_000,
    "visitor_disk_mb": 100_000,
    "job_memory_mb": 8000,
    "stall_s": 600,
}


class HostSettings(BaseSettings):
    """Each is read from the variable SOUNDSIGHT_<NAME>. The defaults are safe on the internet."""

    model_config = SettingsConfigDict(
        env_prefix="SOUNDSIGHT_", env_ignore_empty=True, frozen=True, allow_inf_nan=False
    )

    local: bool = Field(False, description="Use the local defaults. `soundsight app` sets it.")
    data_dir: Path = Field(
        default_factory=lambda: user_data_path("soundsight"),
        description="Holds visitors' files, shares and the gallery.",
    )
    prepare_ahead: bool = Field(True, description="Start the workers and analyse the demos at start-up.")
    workers: int = Field(2, ge=1, description="How many jobs run at once, each in a process.")
    queue_length: int = Field(64, ge=1, description="How many jobs may wait.")
    visitor_jobs: int = Field(12, ge=1, description="How many of them may be one visitor's.")
    job_memory_mb: float = Field(1050, gt=0, description="A job that takes more memory is stopped.")
    stall_s: float = Field(120, gt=0, description="A job that reports no progress for this long is stopped.")
    upload_mb: float = Field(200, gt=0, description="The largest upload.")
    length_s: float = Field(600, gt=0, description="The longest clip.")
    picture_pixels: int = Field(4096 * 2304, gt=0, description="The largest picture, as width × height.")
    keep_hours: float | None = Field(2, gt=0, description="Files are deleted this long after last use.")
    share_days: float = Field(7, gt=0, description="How long a shared link lasts.")
    visitor_shares: int = Field(10, ge=0, description="How many links one visitor may have.")
    disk_mb: float = Field(8000, gt=0, description="The cap on all visitors' files and shares together.")
    visitor_disk_mb: float = Field(1000, gt=0, description="The cap on one visitor's files.")

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0] if first["loc"] else "local").upper()
            raise InputError(f"SOUNDSIGHT_{name} cannot be used: {first['msg'].lower()}.") from None

    @model_validator(mode="before")
    @classmethod
    def _with_local_defaults(cls, values: dict[str, Any]) -> dict[str, Any]:
        local = TypeAdapter(bool).validate_python(values.get("local", False))
        return LOCAL_DEFAULTS | values if local else values

    @property
    def limits(self) -> Limits:
        return Limits(round(self.upload_mb * 1e6), self.length_s, self.picture_pixels)

    @property
    def visitors_dir(self) -> Path:
        return self.data_dir.absolute() / "visitors"

    @property
    def shares_dir(self) -> Path:
        return self.data_dir.absolute() / "shares"

    @property
    def gallery_dir(self) -> Path:
        return self.data_dir.absolute() / "gallery"
