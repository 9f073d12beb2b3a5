import numpy as np
import pytest

import engine
from engine.calls.analyse import stored_chunks
from engine.models import YUNET, find
from engine.progress import ignore
from engine.storage.cache import Cache, use_cache
from engine.vision import changes


@pytest.fixture
def stored(tiny_video, tmp_path, monkeypatch):
    """Opens the three chunks of a clip, with a cache of its own."""
    monkeypatch.setattr(changes, "CHUNK_S", 0.2)
    with use_cache(Cache(tmp_path)):
        yield lambda: stored_chunks(engine.open_clip(tiny_video, end_s=0.6), find(YUNET), ignore)


def assert_whole(chunks):
    assert np.concatenate([chunk.times_s for chunk in chunks]) == pytest.approx(np.arange(15) / 25)


def test_a_pass_that_was_given_up_does_not_shorten_the_next(stored):
    with stored() as chunks:
        next(iter(chunks))
        assert_whole(chunks)
        assert_whole(chunks)


@pytest.mark.parametrize("rest", [b"", bytes(5000), b"\xff" * 5000], ids=["cut", "zeros", "ones"])
def test_a_cached_file_that_is_damaged_after_its_first_chunk_costs_only_time(stored, tmp_path, rest):
    with stored() as chunks:
        assert_whole(chunks)
    (entry,) = tmp_path.iterdir()
    whole = entry.read_bytes()
    entry.write_bytes(whole[: 8 + int.from_bytes(whole[:8])] + rest)
    with stored() as chunks:
        assert_whole(chunks)
    assert entry.stat().st_size == len(whole)
