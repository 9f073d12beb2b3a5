import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.media.encodings import PRORES, WITH_ALPHA
from engine.media.inset import Inset
from engine.media.prores import InsetEncoder, encoded


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.tuples(st.integers(1, 70), st.integers(1, 520)), st.booleans(), st.integers(0, 999))
def test_an_inset_is_coded_to_the_same_bytes_as_its_whole_picture(shape, has_alpha, seed):
    random = np.random.default_rng(seed)
    window = tuple(slice(*sorted(random.choice(side + 1, 2, replace=False).tolist())) for side in shape)
    size = [each.stop - each.start for each in window] + [4] * has_alpha
    inset = Inset(random.integers(0, 256, size, np.uint8), window, shape)
    encoding = WITH_ALPHA if has_alpha else PRORES
    assert InsetEncoder(encoding)(inset) == encoded(inset.whole(), encoding)
