"""Fisher and Darrell, "Learning Cross-Modal Appearance Models with Application to Tracking", 2003."""
