"""The luma matte as FFV1 in Matroska, which keeps every level."""

from functools import partial

from engine.export import matte
from engine.media.encodings import LOSSLESS_GREY

write = partial(matte.write, encoding=LOSSLESS_GREY)
