import functools

import pytest

from tests.media.slate import VARIANTS, ffmpeg, write_slate


@pytest.fixture(scope="session")
def slate(tmp_path_factory):
    return write_slate(tmp_path_factory.mktemp("slate") / "slate.mp4")


@pytest.fixture(scope="session")
def saved_as(slate):
    """The slate through ffmpeg, made once for each name."""
    return functools.cache(lambda name, how=None: ffmpeg(slate, slate.with_name(name), how or VARIANTS[name]))
