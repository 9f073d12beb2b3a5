"""What methods measure in a clip: flow, moving points and audio features."""
