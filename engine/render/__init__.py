"""Overlays and charts, for the pages, the command line and reports alike."""
