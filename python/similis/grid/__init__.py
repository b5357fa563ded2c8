"""Running a grid: at once, in blocks, with a checkpoint, or on a Dask cluster."""
