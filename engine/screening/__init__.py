"""One row per clip for a whole collection, on all cores or on a Dask cluster, and resumable."""
