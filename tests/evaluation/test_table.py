import cv2
import pytest

from engine.errors import InputError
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
    "clock": "time,xmin,ymin,xmax,ymax\n0:00.4,48,54,240,162\n00:00:02,120,27,360,243\n",
}


def read(text, clip, tmp_path):
    path = tmp_path / "boxes.csv"
    path.write_bytes(text.encode())
    return read_reference(path, clip).masks


@pytest.mark.parametrize("text", SAME_BOXES.values(), ids=SAME_BOXES)
def test_a_table_reads_the_same_however_it_is_saved(text, clip, tmp_path):
    masks = read(text, clip, tmp_path)
    assert masks.times_s == pytest.approx([0.4, 2])
    assert [cv2.boundingRect(mask) for mask in masks] == [(48, 54, 192, 108), (120, 27, 240, 216)]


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
        ("time,x0,y0,x1,y1\n1,10,5,20,5,30,5,40,5", "more cells than the header"),
    ],
)
def test_a_wrong_table_is_refused_with_the_cause(text, cause, clip, tmp_path):
    with pytest.raises(InputError, match=cause):
        read(text, clip, tmp_path)
