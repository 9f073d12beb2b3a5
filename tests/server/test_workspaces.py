import os
import time

import pytest

import engine
from engine.errors import InputError, LimitError, MediaError
from engine.server.disk import sweep
from engine.storage.saved import save_work
from tests.storage.samples import sample_work

MB = 1_000_000


def last_used(workspace, hours_ago):
    os.utime(workspace.folder, (0, time.time() - hours_ago * 3600))


def test_only_the_token_opens_a_workspace(make_host, upload):
    workspaces = make_host().workspaces
    mine, theirs = workspaces.open(), workspaces.open()
    project = upload(mine)
    mine.choose(project.id)
    again = workspaces.open(mine.token)
    assert (again.projects(), again.last_chosen) == ([project], project.id)
    assert (theirs.projects(), theirs.last_chosen) == ([], None)
    assert theirs.project(f"../../{mine.id}/projects/{project.id}") is None
    assert workspaces.open(mine.id).projects() == []
    assert workspaces.open("1").token != "1"
    theirs.remove(project)
    assert project.video.exists()


@pytest.mark.parametrize(
    ("name", "kept_as"),
    [
        ("**Ünï** <b>[x](y).MP4", "**Ünï** <b>[x](y).MP4"),
        ("../../up.mp4", "_.._up.mp4"),
        ("..", "video"),
        ("caf\udce9\0.mp4", "caf__.mp4"),
        ("é" * 300 + ".mov", "é" * 90 + ".mov"),
    ],
)
def test_any_name_stays_inside_the_workspace(make_host, upload, name, kept_as):
    workspace = make_host().workspaces.open()
    project = upload(workspace, name)
    assert project.name == kept_as
    assert workspace.folder in project.video.resolve().parents


def test_files_go_by_age(make_host, upload):
    host = make_host(keep_hours=2)
    old, returning, recent = (host.workspaces.open() for _ in range(3))
    for workspace in (old, returning, recent):
        upload(workspace)
    for workspace, hours_ago in ((old, 2.1), (returning, 2.1), (recent, 1.9)):
        last_used(workspace, hours_ago)
    assert host.workspaces.open(returning.token).projects() == []
    sweep(host.settings)
    assert (old.folder.exists(), len(recent.projects())) == (False, 1)


def test_room_is_taken_from_the_longest_idle_but_not_from_those_at_work(make_host, upload):
    host = make_host(disk_mb=3.5, upload_mb=1)
    visitors = [host.workspaces.open() for _ in range(6)]
    for workspace, hours_ago in zip(visitors, (0.5, 1, 0), strict=False):
        upload(workspace, size_bytes=MB)
        last_used(workspace, hours_ago)
    upload(visitors[3], size_bytes=MB)
    assert [len(each.projects()) for each in visitors] == [1, 0, 1, 1, 0, 0]
    upload(visitors[4], size_bytes=MB)
    with pytest.raises(LimitError, match=r"3\.5 MB for uploads are in use"):
        upload(visitors[5], size_bytes=MB)
    assert [len(each.projects()) for each in visitors] == [0, 0, 1, 1, 1, 0]


def test_over_the_cap_the_greediest_goes_first(make_host, upload):
    host = make_host(disk_mb=3, visitor_disk_mb=1.5)
    modest, greedy = host.workspaces.open(), host.workspaces.open()
    upload(modest, size_bytes=MB)
    (greedy.folder / "export").write_bytes(bytes(3 * MB))
    sweep(host.settings)
    assert (modest.folder.exists(), greedy.folder.exists()) == (True, False)


def test_limits_are_named_and_linked_copies_count_once(make_host, upload):
    workspace = make_host(upload_mb=1, visitor_disk_mb=2.5).workspaces.open()
    with pytest.raises(LimitError, match="upload limit of 1 MB"):
        workspace.make_room(MB + 1)
    workspace.add_copy(upload(workspace, size_bytes=MB))
    upload(workspace, size_bytes=MB)
    with pytest.raises(LimitError, match=r"2\.5 MB that each visitor"):
        workspace.make_room(MB)


def test_saved_work_opens_with_its_own_clip_or_the_current_one(make_host, upload, tiny_video):
    workspace = make_host().workspaces.open()
    work, path = sample_work(engine.open_clip(tiny_video)), workspace.folder / "saved"
    whole, _ = workspace.add_upload("w.soundsight", save_work(work, path, video=tiny_video))
    assert (whole.name, whole.work().strokes) == ("ball.mp4", work.strokes)
    assert (
        workspace.add_upload("w.soundsight", save_work(work, path), upload(workspace))[0].work().names
        == work.names
    )
    with pytest.raises(InputError, match=r"w\.soundsight was saved without its clip: upload ball\.mp4"):
        workspace.add_upload("w.soundsight", save_work(work, path))
    assert len(workspace.projects()) == 3
    assert not path.exists()


def test_on_ones_own_machine_work_stays_until_it_is_deleted(make_host, upload):
    local = make_host(local=True)
    project = upload(mine := local.workspaces.open())
    last_used(mine, 24 * 1000)
    for host in (local, make_host(local=True, disk_mb=0.01), make_host(disk_mb=0.01)):
        sweep(host.settings, MB)
    assert local.workspaces.open(mine.token).projects() == [project]


def test_a_file_that_is_refused_leaves_nothing(make_host):
    workspace = make_host().workspaces.open()
    (path := workspace.folder / "upload").write_text("no video")
    with pytest.raises(MediaError, match=r"notes\.mp4"):
        workspace.add_upload("notes.mp4", path)
    assert not any(each.is_file() for each in workspace.folder.rglob("*"))
