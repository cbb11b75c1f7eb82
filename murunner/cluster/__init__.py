"""Judging on a dask.distributed cluster. Knows no language."""
