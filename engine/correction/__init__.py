"""Applying a user's strokes to a result."""
