"""Simulated measurements whose RDM is known."""

from similis.rsa.simulation import sim
from similis.rsa.simulation.sim import make_dataset, make_design, make_signal

__all__ = ["make_dataset", "make_design", "make_signal", "sim"]
