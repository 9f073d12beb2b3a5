"""A control: marks whatever moves, and ignores the sound."""
