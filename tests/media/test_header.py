"""What only a container's header holds: cropping, display size, chapters and tags."""

import io
import json
import struct

import numpy as np
import pytest

import engine
from engine.media import matroska, open_clip
from tests.media.repairs import packets
from tests.media.slate import run

CHAPTERS = """<?xml version="1.0"?><Chapters>
<EditionEntry><ChapterAtom><ChapterTimeStart>00:00:00</ChapterTimeStart>
  <ChapterDisplay><ChapterString>Act</ChapterString><ChapterLanguage>eng</ChapterLanguage></ChapterDisplay>
  <ChapterDisplay><ChapterString>Akt</ChapterString><ChapterLanguage>ger</ChapterLanguage></ChapterDisplay>
  <ChapterAtom><ChapterTimeStart>00:00:01</ChapterTimeStart>
    <ChapterDisplay><ChapterString>Scene</ChapterString></ChapterDisplay></ChapterAtom>
</ChapterAtom></EditionEntry>
<EditionEntry><ChapterAtom><ChapterTimeStart>00:00:02</ChapterTimeStart></ChapterAtom></EditionEntry>
</Chapters>"""


@pytest.fixture
def merged(slate, tmp_path):
    def merge(*options):
        run("mkvmerge", "-o", tmp_path / "in.mkv", *options, slate)
        return tmp_path / "in.mkv"

    return merge


def picture_properties(path):
    found = json.loads(run("mkvmerge", "-J", path))
    assert found["errors"] + found["warnings"] == []
    return {key: found["tracks"][0]["properties"].get(key) for key in ("display_dimensions", "cropping")}


@pytest.mark.parametrize("at_the_end", [False, True])
def test_matroska_keeps_nested_chapters_with_their_languages(merged, tmp_path, at_the_end):
    (tmp_path / "chapters.xml").write_text(CHAPTERS.replace(">Scene<", f">{'Scene ' * 1000}<"))
    source = merged() if at_the_end else merged("--chapters", tmp_path / "chapters.xml")
    if at_the_end:
        run("mkvpropedit", source, "--chapters", tmp_path / "chapters.xml")
    repaired = engine.repair(source, tmp_path / "out.mkv", offset=100)
    assert b"Akt" in run("mkvextract", source, "chapters", "-")
    assert run("mkvextract", repaired.path, "chapters", "-") == run("mkvextract", source, "chapters", "-")
    run("mkvextract", repaired.path, "cues", f"0:{tmp_path / 'cues.txt'}")  # found through the new index
    assert (packets(repaired.path), repaired.notes) == (packets(source), ())


def test_a_display_size_in_the_container_alone_is_kept(merged, saved_as, tmp_path):
    source = merged("--display-dimensions", "0:192x96")
    repaired = engine.repair(source, tmp_path / "out.mkv", offset=100)
    assert picture_properties(repaired.path)["display_dimensions"] == "192x96"
    kept = engine.repair(saved_as("wide.mov", "-c copy -aspect 2"), tmp_path / "out.mov", offset=100)
    assert (open_clip(kept.path).width, kept.notes, repaired.notes) == (192, (), ())


def with_clean_aperture(source, target):
    """Puts a `clap` box, 128×64 and 8 pixels right of centre, in the place of three spare boxes."""
    data = source.read_bytes()
    pasp = data.index(b"pasp") - 4
    assert data[pasp + 20 : pasp + 24] == b"btrt" and data[pasp - 15 : pasp - 11] == b"colr"  # noqa: PT018
    clap = struct.pack(">I4s8i", 40, b"clap", 128, 1, 64, 1, 8, 1, 0, 1) + struct.pack(">I4s7x", 15, b"free")
    target.write_bytes(data[: pasp - 19] + clap + data[pasp + 36 :])
    return target


@pytest.mark.parametrize("suffix", ["mkv", "mp4"])
def test_a_containers_cropping_is_applied_and_kept(slate, merged, saved_as, tmp_path, suffix):
    if suffix == "mkv":
        source = merged("--cropping", "0:24,16,8,16", "--display-dimensions", "0:128x64")
    else:
        source = with_clean_aperture(saved_as("square.mp4", "-c copy -aspect 160:96"), tmp_path / "in.mp4")
    repaired = engine.repair(source, tmp_path / f"out.{suffix}", offset=100)
    for path in (source, repaired.path):
        cropped, whole = (list(open_clip(each).frames())[50][1] for each in (path, slate))
        assert np.abs(cropped.astype(int) - whole[16:80, 24:152]).mean() < 1


@pytest.mark.parametrize("suffix", ["avi", "mkv"])
def test_latin_1_tags_are_shown_as_text_and_kept_byte_for_byte(saved_as, tmp_path, suffix):
    tags = "-metadata title=caf\udce9 -metadata:s:a title=m\udcfcde"
    source = saved_as(f"latin.{suffix}", f"-c:v mpeg4 -c:a pcm_s16le {tags}")
    assert open_clip(source).sound_tracks[0].title == "müde"
    data = engine.repair(source, tmp_path / source.name, offset=100).path.read_bytes()
    assert (b"caf\xe9" in data, b"m\xfcde" in data) == (True, True)


def test_a_damaged_matroska_header_is_read_as_far_as_it_goes(merged):
    data, random = merged().read_bytes()[:6000], np.random.default_rng(0)
    assert len(matroska.Header.read(io.BytesIO(data)).videos) == 1
    for _ in range(300):
        damaged = np.frombuffer(data, np.uint8).copy()
        damaged[random.integers(len(data), size=40)] = random.integers(256, size=40)
        header = matroska.Header.read(io.BytesIO(damaged.tobytes()[: random.integers(len(data))]))
        assert header.room_bytes < len(data) + 1024
