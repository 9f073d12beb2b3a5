import itertools
import threading

import cv2
import pytest

from engine.parallel import cores, pipelined, read_ahead, side_by_side


@pytest.fixture(autouse=True)
def three_cores():
    before = cv2.getNumThreads()
    cv2.setNumThreads(3)
    yield
    cv2.setNumThreads(before)


@pytest.mark.parametrize("threads", [1, 3])
def test_results_keep_their_order(threads):
    cv2.setNumThreads(threads)
    assert side_by_side(abs, range(0, -50, -1)) == list(range(50))
    with read_ahead(iter(range(50)), 7) as items:
        assert list(items) == list(range(50))


def test_reading_ahead_starts_unasked():
    started = threading.Event()
    with read_ahead((started.set() for _ in range(1)), 1):
        assert started.wait(60)


def test_reading_ahead_is_bounded_and_stops_when_closed():
    counter = itertools.count()
    with read_ahead(counter, 5) as items:
        assert next(items) == 0
    assert next(counter) <= 6


def test_the_producers_error_reaches_the_consumer():
    with pytest.raises(ZeroDivisionError), read_ahead((1 / n for n in (2, 1, 0)), 2) as items:
        list(items)


def test_pipelines_that_overlap_know_the_cores_and_give_them_back():
    first, second = pipelined(), pipelined()
    first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
    during = cv2.getNumThreads(), cores()
    second.__exit__(None, None, None)
    assert (during, cv2.getNumThreads()) == ((1, 3), 3)
