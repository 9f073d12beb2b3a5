"""Something in one chunk that may be a source."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.scoring.calibration import Kind


class Identity(NamedTuple):
    kind: Kind
    number: int


FURTHER_TURN = 1.5
"""The evidence that a thing needs for one more turn, once it is known to be a source."""
NAMELESS = Identity("object", -1)
"""Of a thing that is too faint to be remembered. It only warms the heat map."""


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """A person or a thing over the T frames of a chunk.

    Attributes
    ----------
    boxes : (T, 4) of the sounding part, in normalized coordinates; NaN while it is not seen.
    on : (T,) the probability that it is the one heard, if it is a source; pauses included.
    evidence : the log of how much likelier it is a source than not.
    belief : (T,) how surely it is a source and heard.
    motion : (T,) high where it moves as it does when it makes a sound.
    field : (T, H/8, W/8) from 0 to 1, where a thing's sounding part is. A face has only its box.
    doubtful : a face that the detector is not confident of.
    """

    identity: Identity
    boxes: np.ndarray
    on: np.ndarray
    evidence: float
    belief: np.ndarray
    motion: np.ndarray
    field: np.ndarray | None = None
    doubtful: bool = False

    @property
    def seen(self) -> np.ndarray:
        return np.isfinite(self.boxes[:, 0])


def probability(log_odds: np.ndarray | float) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -np.asarray(log_odds)))
