import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError, LimitError, SoundsightError
from engine.strokes import (
    MOST_BYTES,
    MOST_STROKES,
    Stroke,
    parse_strokes,
    read_strokes,
    stroke_marks,
    stroke_mask,
    strokes_json,
)

ENTRY = {"time": 1.2, "label": "source", "points": [[0.4, 0.5], [1.0, 0.0]]}
CLEAN = json.dumps({"strokes": [ENTRY]}, indent=1)
shares = st.floats(0, 1)
any_stroke = st.builds(
    Stroke,
    time=st.floats(0, 1e4),
    label=st.sampled_from(["source", "background"]),
    points=st.lists(st.tuples(shares, shares), min_size=1, max_size=5),
    width=st.floats(1e-4, 0.3),
    source=st.integers(1, 99),
)
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def with_entry(**changes):
    return json.dumps({"strokes": [ENTRY, {**ENTRY, **changes}]})


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.upper().encode(),
        json.dumps([ENTRY]).encode(),
        json.dumps({"video": "a.mp4", "strokes": [{**ENTRY, "colour": "green", "width": None}]}).encode(),
        json.dumps([{**ENTRY, "time": "1.2", "points": [{"x": 0.4, "y": 0.5}, [1.03, -0.01]]}]).encode(),
    ],
)
def test_files_as_people_save_them_read_like_a_clean_one(tmp_path, content):
    (path := tmp_path / "strokes.json").write_bytes(content)
    assert read_strokes(path) == (Stroke(time=1.2, label="source", points=((0.4, 0.5), (1, 0))),)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not valid JSON"),
        (CLEAN[:-9], "not valid JSON at line"),
        (b"\xff\xd8\xff\xe0", "UTF-8"),
        ("[" * 100_000, "cannot be read as JSON"),
        ('{"lines": []}', "no list of strokes"),
        ("[3]", "Stroke 1 .* should be an object"),
        (with_entry(points=[[320, 180]]), "Stroke 2 .* not in pixels; it has '320'"),
        (with_entry(points=[]), "Stroke 2 .* points"),
        (with_entry(label="yes"), "Stroke 2 .*background.*'yes'"),
        (with_entry(time=float("nan")), "Stroke 2 .* seconds"),
        (with_entry(time="1,2"), "Stroke 2 .* such as 1.2"),
        (with_entry(time=None), "Stroke 2 .* needs a time"),
        (with_entry(widht=0.1), "did you mean 'width'"),
        (with_entry(source=10**9), "source from 1 to 99"),
    ],
    ids=range(14),
)
def test_a_bad_file_names_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        parse_strokes(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.json cannot be read"):
        read_strokes(tmp_path / "gone.json")


def test_limits():
    with pytest.raises(LimitError, match="2,000"):
        parse_strokes(json.dumps([ENTRY] * (MOST_STROKES + 1)))
    with pytest.raises(LimitError, match="MB"):
        parse_strokes(b" " * (MOST_BYTES + 1))


def test_damaged_files_give_strokes_or_a_clear_error():
    random, refused = np.random.default_rng(0), 0
    for _ in range(300):
        content = bytearray(CLEAN.encode())
        content[random.integers(len(content))] ^= 1 << random.integers(8)
        try:
            assert len(parse_strokes(bytes(content))) == 1
        except SoundsightError:
            refused += 1
    assert refused > 200


@quick
@given(st.lists(any_stroke, max_size=3))
def test_what_is_written_is_read_back(strokes):
    assert parse_strokes(strokes_json(strokes)) == tuple(strokes)


@quick
@given(any_stroke, st.integers(1, 200), st.integers(1, 200))
def test_a_stroke_covers_its_own_points_at_any_size(stroke, width, height):
    mask = stroke_mask(stroke, (width, height))
    assert all(
        mask[min(int(y * height), height - 1), min(int(x * width), width - 1)] for x, y in stroke.points
    )


def test_points_are_joined_by_a_brush_of_the_given_width_and_the_later_stroke_wins():
    line = Stroke(time=0, label="source", points=((0.1, 0.5), (0.9, 0.5)), width=0.05)
    dot = Stroke(time=0, label="background", points=((0.8, 0.5),), width=0.05)
    verdicts = stroke_marks([line, dot], (400, 100))
    assert verdicts[:, 200].sum() == pytest.approx(20, abs=1)
    assert (verdicts[50, 320], verdicts[56, 320], verdicts[10, 200]) == (-1, -1, 0)
