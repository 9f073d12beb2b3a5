"""From where a sound is made, or from a user's strokes, to the whole object in every frame."""
