"""Every expected failure. Each message is one sentence that a user can act on."""


class SoundsightError(Exception):
    """The root of all errors that soundsight raises on purpose."""


class MediaError(SoundsightError):
    """A video cannot be read or written."""


class InputError(SoundsightError):
    """A setting, or a file other than the video, is not usable."""


class LimitError(SoundsightError):
    """The input is past a stated limit."""


class AnalysisError(SoundsightError):
    """The method has nothing to work on, such as a still picture."""


class Cancelled(SoundsightError):
    """Raised by a progress callback to stop the work."""
