import pytest

from engine.media import open_clip
from tests.export.squares import moving_square, square_location
from tests.media.slate import H264, ffmpeg, write_slate


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Two seconds in which every fourth frame is missing."""
    folder = tmp_path_factory.mktemp("export")
    how = f"-vf select=mod(n+2\\,4) -fps_mode vfr {H264} -c:a copy"
    return open_clip(ffmpeg(write_slate(folder / "even.mp4", seconds=2), folder / "=my clip.mp4", how))


@pytest.fixture(scope="session")
def location():
    """Two sources with hostile names. The second leaves the picture after a second."""
    return square_location(
        moving_square(1, "=1+1", lambda t: 0.2 + 0.1 * t, [(0.2, 0.9)], 2),
        moving_square(2, '<b> "&" -->\nx', lambda t: 0.8 if t < 0.99 else None, [(0.5, 0.7), (1.2, 1.8)], 2),
    )
