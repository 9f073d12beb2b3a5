"""The places in a shot that might make a sound, and what each does over time."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace

import numpy as np

SEEN = ("activity", "opening", "signed")


@dataclass(frozen=True, eq=False)
class Places:
    """P places over T frames. Each series tells the change from the frame before, and is evened out.

    Attributes
    ----------
    times_s : (T,) the middle of each change, half a frame before its frame.
    activity : (P, T) how much the place changes.
    opening : (P, T) it drops, grows taller, darkens and gains edges, as a mouth does that opens.
    signed : (P, K, T) its signed changes, decorrelated.
    smoothness : (P, 3, lags) the autocorrelation of each of those three, in the order of `SEEN`.
    paths_px : (P, T, 2) in work pixels.
    face_px : (P, T) for a mouth, the side of its face; else 0.
    plainness : (P,) how much that face looks like one.
    prior : (P,) the odds of being the source, from looks and motion alone.
    """

    times_s: np.ndarray
    rate_hz: float
    activity: np.ndarray
    opening: np.ndarray
    signed: np.ndarray
    smoothness: np.ndarray
    paths_px: np.ndarray
    face_px: np.ndarray
    plainness: np.ndarray
    prior: np.ndarray

    def __len__(self) -> int:
        return len(self.prior)

    def __getitem__(self, chosen: np.ndarray) -> Places:
        return replace(self, **{name: getattr(self, name)[chosen] for name in _PER_PLACE})

    @property
    def duration_s(self) -> float:
        return len(self.times_s) / self.rate_hz

    @property
    def is_mouth(self) -> np.ndarray:
        return self.face_px[:, 0] > 0

    def distances_px(self, place: int) -> np.ndarray:
        """(P,) how far each place is from one, on average."""
        paths_px = self.paths_px[:, ::8]
        return np.linalg.norm(paths_px - paths_px[place], axis=-1).mean(axis=1)

    def during(self, frames: slice) -> Places:
        series = {name: getattr(self, name)[..., frames] for name in (*SEEN, "face_px")}
        return replace(self, times_s=self.times_s[frames], paths_px=self.paths_px[:, frames], **series)


_PER_PLACE = [field.name for field in fields(Places)[2:]]


def joined(parts: list[Places]) -> Places:
    arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _PER_PLACE}
    return Places(parts[0].times_s, parts[0].rate_hz, **arrays)
