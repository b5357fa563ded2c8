"""Scoring: one pair, a grid, tests and batches; at once, in blocks, or on a Dask cluster."""
