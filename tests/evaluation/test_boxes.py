import cv2
import pytest

from engine.errors import InputError, LimitError
from engine.evaluation import read_reference

SAME_BOXES = {
    "clean": "time,x0,y0,x1,y1\n0.4,0.1,0.2,0.5,0.6\n2,0.25,0.1,0.75,0.9\n",
    "semicolons": "time;x0;y0;x1;y1\r\n0,4;0,1;0,2;0,5;0,6\r\n2;0,25;0,1;0,75;0,9\r\n",
    "quoted commas": 'time,x0,y0,x1,y1\n"0,4","0,1","0,2","0,5","0,6"\n2,"0,25","0,1","0,75","0,9"',
    "title and gaps": "\ufeffMy boxes, v2;;\n\n Time (s) ;X0;Y0;X1;Y1;\n"
    ";;;;\n2;.25;.1;.75;.9\n\n0.4;.1;.2;.5;.6\n",
    "frames and pixels": "Frame\tlabel\tLeft\tTop\tWidth (px)\tHeight\n"
    "10\tbäll\t48\t54\t192\t108\n50\t\t120\t27\t240\t216",
    "corners from one": "x1,y1,x2,y2,time_ms\n48,54,240,162,400\n120,27,360,243,2000\n",
    "with a silent one": "time_s,sounding,x0,y0,x1,y1\n"
    "0.4,1,48,54,240,162\n0.4,0,0,0,9,9\n2,TRUE,120,27,360,243\n2,False,0,0,9,9\n",
    "sounding in other words": "time;sounding;x0;y0;x1;y1\n0.4;1,0;48;54;240;162\n2;Y;120;27;360;243\n"
    + "".join(f"2;{no};0;0;9;9\n" for no in ("0.0", "0,0", "N", "off")),
    "percent": "time,x (%),y (%),w (%),h (%)\n0.4,10,20,40,40\n2,25,10,50,80\n",
    "other videos": "video,time,x0,y0,x1,y1\nballoon,0.4,0,0,1,1\nball,0.4,48,54,240,162\n"
    "bear,99,oops,0,1,1\nball,2,120,27,360,243\n",
    "paths": "File name,time,x0,y0,x1,y1\nC:\\clips\\Ball.MP4,0.4,48,54,240,162\nb.mp4,1,0,0,9,9\n"
    "C:\\clips\\Ball.MP4,2,120,27,360,243\n",
    "frames' files": "file,frame,x0,y0,x1,y1\n10.jpg,10,48,54,240,162\n50.jpg,50,120,27,360,243\n",
    "clock": "time,xmin,ymin,xmax,ymax\n0:00.4,48,54,240,162\n00:00:02,120,27,360,243\n",
}


def read(text, clip, tmp_path, encoding="utf-8"):
    path = tmp_path / "boxes.csv"
    path.write_bytes(text.encode(encoding))
    return read_reference(path, clip).masks


@pytest.mark.parametrize("text", SAME_BOXES.values(), ids=SAME_BOXES)
def test_a_table_reads_the_same_however_it_is_saved(text, clip, tmp_path):
    masks = read(text, clip, tmp_path)
    assert masks.times_s == pytest.approx([0.4, 2])
    assert [cv2.boundingRect(mask) for mask in masks] == [(48, 54, 192, 108), (120, 27, 240, 216)]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_table_reads_as_windows_saves_it(encoding, clip, tmp_path):
    masks = read(SAME_BOXES["frames and pixels"], clip, tmp_path, encoding)
    assert cv2.boundingRect(masks[0]) == (48, 54, 192, 108)


def test_too_many_rows_are_refused_before_they_are_read(clip, tmp_path):
    with pytest.raises(LimitError, match="1,000,000 lines"):
        read("time,x,y,w,h\n" + "1,0,0,1,1\n" * 10**6, clip, tmp_path)


def test_a_blank_box_says_that_nothing_sounds(clip, tmp_path):
    masks = read("time,x,y,w,h\n1,,,,\n2,0,0,0.5,1\n", clip, tmp_path)
    assert [mask.mean() for mask in masks] == [0, 0.5]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,0.1,0.1,0.2,0.2", "no header"),
        ("time,x0,y0,x1,y1\n", "no boxes"),
        ("time,x0,y0,x1,y1\n1,0.1,oops,0.2,0.2", "Line 2 .* 'oops'"),
        ("time,x0,y0,x1,y1\n# a remark\n#DIV/0!,0.1,0.1,0.2,0.2", "Line 3 .* '#DIV/0!'"),
        ("time,x0,y0,x1,y1\n1,0.1,,0.2,0.2", "Line 2 .* empty cell"),
        ("time,x0,y0,x1,y1\n1,0.5,0.1,0.2,0.2", "no width or height"),
        ("time,x0,y0,x1,y1\n\n1,900,100,1500,900", "Line 3 .* outside the picture, which is 480×270"),
        ("time,x0,y0,x1,y1\n60,0.1,0.1,0.2,0.2", "6.00 s long"),
        ("frame,x0,y0,x1,y1\n150,0.1,0.1,0.2,0.2", "from 0 to 149"),
        ("time;x0;y0;x1;y1\n1;1.010;10;20;20", "decimals or thousands"),
        ("time,x0,y0,x1,y1\n1,0.1,0.1,0.5,0.5\n2,0.1,0.1,5,0.5\n3,0,0,1,1", "Line 3 .* mixes pixels"),
        ("time,x0,y0,x1,y1\n1,0.1,0.1,5,0.5", "Line 2 .* mixes pixels"),
        ("time,x0,y0,x1,y1\n1,9,9,50,50\n2,9,9,50,50\n3,0,0,1,1", "Line 4 .* mixes pixels"),
        ("time,sounding,x0,y0,x1,y1\n1,maybe,0,0,1,1", "Line 2 .* 'maybe' under sounding"),
        ("time,sounding,x0,y0,x1,y1\n1,,0,0,1,1", "Line 2 .* empty cell under sounding"),
        ("video,time,x0,y0,x1,y1\nbear,1,0,0,1,1", "no row for ball.mp4"),
        ("video,time,x0,y0,x1,y1\nball,1,0,0,1,1\n,2,0,0,1,1", "Line 3 .* names no video"),
        ("video,time,x0,y0,x1,y1\nball,1,0,0,1,1\nBall.,2,0,0,1,1", "Both ball and Ball."),
        ("video,time,x0,y0,x1,y1\na/ball,1,0,0,1,1\nb/ball,2,0,0,1,1", "Both a/ball and b/ball"),
        ("time,x0,y0,x1,y1\n1,10,5,20,5,30,5,40,5", "more cells than the header"),
    ],
)
def test_a_wrong_table_is_refused_with_the_cause(text, cause, clip, tmp_path):
    with pytest.raises(InputError, match=cause):
        read(text, clip, tmp_path)
