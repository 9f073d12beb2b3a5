"""The one source of a server's settings."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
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
    "workers": 2,
    "job_memory_mb": 8000,
    "stall_s": 600,
}
_SERVER_MB = 400
_LEAST_JOB_MB, _AMPLE_JOB_MB = 500, 3000  # for a short clip with rough masks, and for any with fine ones
_CGROUP_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def memory_limit_mb() -> float:
    """In a container, psutil gives the memory of the machine around it."""
    limits_bytes = [psutil.virtual_memory().total]
    for path in _CGROUP_LIMITS:
        with suppress(OSError, ValueError):  # "max" is no limit
            limits_bytes.append(int(path.read_text()))
    return min(limits_bytes) / 1e6


def _workers(settings: dict[str, Any]) -> int:
    return 2 if settings.get("memory_mb", 0) - _SERVER_MB >= 4 * _LEAST_JOB_MB else 1


def _job_memory_mb(settings: dict[str, Any]) -> float:
    share_mb = (settings.get("memory_mb", 0) - _SERVER_MB) // settings.get("workers", 1)
    return min(max(share_mb, _LEAST_JOB_MB), _AMPLE_JOB_MB)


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
    memory_mb: float = Field(
        default_factory=memory_limit_mb, gt=0, description="For the server and its workers."
    )
    workers: int = Field(
        default_factory=_workers, ge=1, description="How many jobs run at once, each in a process."
    )
    queue_length: int = Field(64, ge=1, description="How many jobs may wait.")
    visitor_jobs: int = Field(12, ge=1, description="How many of them may be one visitor's.")
    job_memory_mb: float = Field(
        default_factory=_job_memory_mb, gt=0, description="A job that takes more is stopped."
    )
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
