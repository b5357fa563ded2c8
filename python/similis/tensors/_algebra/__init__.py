"""The mathematics that families share. Nothing here branches on a value or changes a shape by one.

A guard tests for the bad case, as in `where(x <= 0, …)`, so that a NaN passes through it.
"""
