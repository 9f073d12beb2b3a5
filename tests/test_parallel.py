import itertools

import pytest

from engine.parallel import read_ahead, side_by_side


def test_results_keep_their_order():
    assert side_by_side(abs, range(0, -50, -1)) == list(range(50))
    assert list(read_ahead(iter(range(50)), 7)) == list(range(50))


def test_reading_ahead_is_bounded_and_stops_when_closed():
    counter = itertools.count()
    items = read_ahead(counter, 5)
    assert next(items) == 0
    items.close()
    assert next(counter) <= 6


def test_the_producers_error_reaches_the_consumer():
    with pytest.raises(ZeroDivisionError):
        list(read_ahead((1 / n for n in (2, 1, 0)), 2))
