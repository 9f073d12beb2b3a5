"""Auto-reframe: which part of the picture to show at each moment. It needs boxes and spans, and no masks."""
