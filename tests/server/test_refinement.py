import numpy as np

from engine.results import LazyMasks, Location, MapSequence, Source
from engine.server.refinement import AHEAD_S, FineChunks, Refinement


def refinement_of(duration_s):
    times_s = np.arange(10 * duration_s) / 10
    source = Source(7, "", LazyMasks(times_s), np.zeros((len(times_s), 4)), np.ones(len(times_s)), ())
    heat = MapSequence.of(times_s[:1], [np.zeros((1, 1))])
    return Refinement.of(Location("test", heat, (source,), cuts_s=(3.0,)))


def fine(chunks):
    """Each mask is one pixel, which holds its frame's number."""
    packed = (MapSequence.of(np.array(chunk), np.reshape(chunk, (-1, 1, 1)) % 256).packed for chunk in chunks)
    return FineChunks({chunk: {7: each} for chunk, each in zip(chunks, packed, strict=True)}, (1, 1))


def test_the_frame_in_view_comes_first_and_every_frame_in_the_end():
    refinement = refinement_of(10)
    assert refinement.so_far() is None
    assert 72 in refinement.missing(7.2)[0]
    while missing := refinement.missing(7.2):
        refinement.add(fine(missing[:1]), 7.2)
        (source,) = refinement.so_far().sources
        assert np.array_equal(np.ravel(source.masks), (10 * source.times_s).round())
    assert len(source.times_s) == 100


def test_a_long_clip_holds_fine_masks_only_for_what_is_about_to_play():
    refinement = refinement_of(3600)
    for view_s in (0, 1800):
        refinement.add(fine(refinement.missing(view_s)), view_s)
    times_s = refinement.so_far().sources[0].times_s
    assert 1798 <= times_s[0] <= 1800
    assert AHEAD_S <= np.ptp(times_s) <= AHEAD_S + 2


def test_nothing_more_is_asked_for_once_the_models_are_known_to_be_missing():
    refinement = refinement_of(10)
    refinement.add(FineChunks(notes=("The masks are rough.",)), 0)
    assert refinement.missing(0) == []
