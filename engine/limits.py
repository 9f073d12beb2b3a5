"""How big a video may be."""

from __future__ import annotations

from dataclasses import dataclass

from engine.errors import LimitError

JOB_MEMORY_VARIABLE = "_SOUNDSIGHT_WORKER_MB"
"""Tells a worker process how much memory it may take before it is stopped."""


@dataclass(frozen=True)
class Limits:
    """The defaults suit one's own machine; a host passes smaller ones to `open_clip`.

    Attributes
    ----------
    max_bytes : of the file.
    max_length_s : of the range that is worked on.
    max_pixels : of one frame, as stored and as shown.
    """

    max_bytes: int = 500 * 10**9
    max_length_s: float = 6 * 3600.0
    max_pixels: int = 8192 * 8192

    def check_bytes(self, name: str, count: int) -> None:
        if count > self.max_bytes:
            raise LimitError(
                f"{name} is {count / 1e6:,.1f} MB, over the size limit of {self.max_bytes / 1e6:,.1f} MB."
            )

    def check_length(self, name: str, length_s: float) -> None:
        # A clip cut to exactly the limit runs over it by a part of its last frame.
        if length_s > self.max_length_s + 0.1:
            raise LimitError(
                f"{name} runs for {length_s:,.0f} s, over the length limit of {self.max_length_s:,.0f} s."
            )

    def check_picture(self, name: str, width: int, height: int) -> None:
        if width * height > self.max_pixels:
            raise LimitError(
                f"{name} has a picture of {width}×{height}, "
                f"over the picture limit of {self.max_pixels / 1e6:.3g} megapixels."
            )


LOCAL_LIMITS = Limits()
