"""Results on disk, as JSON and arrays and never as pickles: the cache and saved work."""
