import pytest

from engine.results import Offset, OffsetPiece
from engine.sync.verdict import verdict


def over_time(*pieces):
    return verdict(Offset("m", pieces[0][2], True, pieces=tuple(OffsetPiece(*piece) for piece in pieces)))


@pytest.mark.parametrize(
    ("offset_ms", "kind", "words"),
    [
        (0, "in sync", "on time"),
        (60, "in sync", "within the broadcast limit"),
        (-42, "early", "too little for most to notice"),
        (120, "late", "too little for most to notice"),
        (-60, "early", "still acceptable"),
        (150, "late", "still acceptable"),
        (-120, "early", "That is more than viewers accept"),
    ],
)
def test_early_sound_is_judged_more_strictly_than_late(offset_ms, kind, words):
    said = verdict(Offset("m", offset_ms, True))
    assert (said.kind, said.within_tolerance) == (kind, kind == "in sync")
    assert words in said.detail


def test_a_doubt_gives_its_cause():
    nothing, rhythm = verdict(Offset("m", 30, False)), verdict(Offset("m", 30, False, rivals_ms=(530, -470)))
    assert (nothing.kind, nothing.within_tolerance, rhythm.kind) == ("cannot tell", None, "cannot tell")
    assert "Nothing visible" in nothing.detail
    assert "470 ms early, 30 ms late, 530 ms late" in rhythm.detail


@pytest.mark.parametrize(
    ("drift", "words"),
    [
        (0.0427, "4.3% slow, as when a picture made at 23.976 fps is played at 25"),
        (-0.0002, "recorder's clock"),
    ],
)
def test_a_drift_is_given_its_likely_cause(drift, words):
    said = over_time((0, 600, 0, 600_000 * drift))
    assert (said.kind, said.within_tolerance) == ("drift", False)
    assert words in said.detail


def test_a_jump_is_placed_in_time():
    said = over_time((0, 75, 0, 0), (75, 90, 300, 300))
    assert (said.kind, said.within_tolerance) == ("jumps", False)
    assert "At about 1:15 it goes from on time to 300 ms late." in said.detail
