import pytest

from engine.server import Host, HostSettings


@pytest.fixture
def make_host(tmp_path):
    hosts = []

    def make(**settings):
        hosts.append(
            Host(HostSettings(data_dir=tmp_path / "data", prepare_ahead=False, workers=1, **settings))
        )
        return hosts[-1]

    yield make
    for host in hosts:
        host.close()


@pytest.fixture
def upload(tiny_video):
    """Adds a video, padded to a size, to a workspace as the app does."""

    def add(workspace, name="clip.mp4", size_bytes=None):
        path = workspace.folder / "upload"
        workspace.make_room(size_bytes or tiny_video.stat().st_size)
        path.write_bytes(tiny_video.read_bytes().ljust(size_bytes or 0, b"\0"))
        return workspace.add_upload(name, path)[0]

    return add
