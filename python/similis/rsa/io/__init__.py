"""Data from MNE, Meadows, pandas and HDF5."""

from similis.rsa.io import hdf5, meadows, mne, pandas

__all__ = ["hdf5", "meadows", "mne", "pandas"]
