import os
import time
from dataclasses import replace

import pytest

import engine
from engine.errors import InputError, LimitError
from engine.server.disk import sweep
from engine.server.shares import Shares
from tests.storage.samples import sample_work


def copy_of(project):
    return lambda draft: project.copy_to(draft.folder)


@pytest.fixture
def shared(make_host, upload):
    host = make_host(visitor_shares=2)
    maker = host.workspaces.open()
    project = upload(maker)
    project.save(sample_work(engine.open_clip(project.video)))
    return host, maker, project, host.shares.publish(maker, copy_of(project))


def test_a_link_is_a_snapshot_that_neither_side_can_change(shared):
    host, maker, project, share = shared
    work = project.work()
    copy = host.workspaces.open().add_copy(host.shares.open(share.token))
    copy.save(replace(work, names={1: "theirs"}))
    project.save(replace(work, names={1: "private"}))
    maker.clear()
    assert host.shares.open(share.token).work().names == work.names
    assert engine.open_clip(copy.video).name == "clip.mp4"


def test_only_its_maker_revokes_a_link(shared):
    host, maker, _, share = shared
    other = host.workspaces.open()
    copy = other.add_copy(host.shares.open(share.token))
    host.shares.revoke(other, share.token)
    assert (host.shares.made_by(maker), host.shares.made_by(other)) == ([share], [])
    host.shares.revoke(maker, share.token)
    for token in (share.token, "", "..", "\udce9"):
        with pytest.raises(InputError, match="expired or been revoked"):
            host.shares.open(token)
    assert copy.work().strokes


def test_a_link_expires_and_its_files_go(shared):
    host, maker, _, share = shared
    folder = host.shares.open(share.token).folder.parent
    for path in (folder, folder / "share.json"):
        os.utime(path, (0, time.time() - 7.01 * 86400))
    with pytest.raises(InputError):
        host.shares.open(share.token)
    assert host.shares.made_by(maker) == []
    sweep(host.settings)
    assert not folder.exists()


def test_links_are_limited(shared):
    host, maker, project, share = shared
    assert host.shares.publish(maker, copy_of(project)).token != share.token
    with pytest.raises(LimitError, match="2 links"):
        host.shares.publish(maker, copy_of(project))


def test_a_link_lasts_as_long_as_was_promised(shared):
    host, maker, project, share = shared
    stricter = host.settings.model_copy(update={"disk_mb": 0.01, "share_days": 1e-9})
    sweep(stricter)
    assert not project.folder.exists()
    assert Shares(stricter).made_by(maker) == [share]
    with pytest.raises(LimitError, match="no room for more links"):
        Shares(stricter).publish(maker, copy_of(host.shares.open(share.token)))
