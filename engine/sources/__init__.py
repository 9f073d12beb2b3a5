"""Who sounds when: the sources of a clip, and a user's edits to them."""
