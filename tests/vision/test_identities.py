import numpy as np

from engine.vision.appearance import describe_regions
from engine.vision.faces import FaceTracklet
from engine.vision.identities import IdentityTracker

RED, BLUE = (200, 60, 50), (50, 70, 190)


def seen(number, colour, first_frame, x=0.1):
    appearance = describe_regions(np.full((9, 9, 3), colour, np.uint8), np.array([[0, 0, 9, 9]]))
    boxes = np.tile([x, 0.2, x + 0.1, 0.4], (10, 1))
    return FaceTracklet(number, first_frame, boxes, np.zeros((10, 8, 6, 2)), appearance, 0.9)


def test_people_are_known_again_after_cuts_and_in_later_chunks_wherever_they_stand():
    identify = IdentityTracker()
    assert identify((seen(0, RED, 0), seen(1, BLUE, 10), seen(2, RED, 20, x=0.7))) == [0, 1, 0]
    assert identify((seen(3, BLUE, 0, x=0.7), seen(4, RED, 0))) == [1, 0]


def test_twins_who_are_seen_together_are_two_and_keep_their_places():
    twins = (seen(0, RED, 0), seen(1, RED, 0, x=0.7), seen(2, RED, 10, x=0.7), seen(3, RED, 10))
    assert IdentityTracker()(twins) == [0, 1, 1, 0]
