"""The leading components that a name keeps of an input."""

from typing import Any, NamedTuple

from similis.tensors._algebra.guards import count_of, norm
from similis.tensors._algebra.inputs import Input, scaled, size_of
from similis.tensors._algebra.spectrum import CORE_EPSILON, Spectrum, narrowed
from similis.tensors._libraries.library import Array
from similis.tensors._tokens import Tokens


class Truncation(NamedTuple):
    """The tokens `dim=`, `var=`, `mass=` and `pca=`. Without a rule, everything is kept."""

    rule: str = ""
    amount: float = 0.0
    centres: bool = True


def read_truncation(tokens: Tokens) -> Truncation:
    for rule in ("dim", "var", "mass"):
        if tokens.has(rule):
            centres = tokens.word("pca", ("centered", "uncentered")) == "centered"
            return Truncation(rule, tokens.number(rule), centres)
    return Truncation()


class Subspace(NamedTuple):
    """Components that are left out stay as columns of zeros, so that no shape depends on a value.

    Attributes:
        scale: Of the spectrum's coordinates.
        width: The columns that it stands for, some of which may be dependent.
    """

    spectrum: Spectrum
    scale: Array
    kept: Array
    width: Any

    def rank(self) -> Array:
        return count_of(self.spectrum.lib, self.kept, self.scale)

    def cut_to(self, count: Any) -> "Subspace":
        is_leading = self.spectrum.lib.positions(self.kept.shape[0], self.scale.dtype) < count
        return Subspace(self.spectrum, self.scale, self.kept & is_leading, self.width)

    def reduced(self) -> Array:
        spectrum = self.spectrum
        return spectrum.lib.product(spectrum.coordinates, spectrum.projector(self.kept))

    def whitened(self) -> Array:
        spectrum = self.spectrum
        return spectrum.lib.product(spectrum.coordinates, spectrum.inverse_root(self.kept))

    def size(self) -> Array:
        return norm(self.spectrum.lib, self.reduced()) * self.scale


def rounding_floor(given: Input, rows: Any) -> Array:
    """The core's: a singular value up to this is what rounding leaves of the input's offset."""
    size = given.lib.constant(given.get(size_of, False))
    longer_side = given.lib.clip(given.lib.xp.zeros_like(size) + rows, float(given.width))
    return longer_side * CORE_EPSILON * size


def _whole(given: Input, centred: bool) -> Subspace:
    scale = given.get(scaled, centred).scale
    floor = rounding_floor(given, given.rows.count) / scale
    spectrum = Spectrum(given.lib, given.get(narrowed, centred), floor)
    return Subspace(spectrum, scale, spectrum.is_real, float(given.width))


def subspace(given: Input, truncation: Truncation, centred: bool) -> Subspace:
    """For a measure that then centres the reduced input, or does not."""
    lib = given.lib
    rule, amount, centres = truncation
    if not rule:
        return given.get(_whole, centred)
    whole = given.get(_whole, centres)
    spectrum, scale, kept, _ = whole
    if rule == "dim":
        kept = whole.cut_to(amount).kept
    elif amount < 1:
        weights = spectrum.values**2 if rule == "var" else spectrum.values
        held = lib.running_sums(weights, from_zero=True)
        kept = kept & (held[:-1] <= amount * held[-1])
    found = Subspace(spectrum, scale, kept, count_of(lib, kept, scale))
    if centres or not centred:
        return found
    again = _whole(Input(found.reduced() * scale, given.rows), True)
    return Subspace(again.spectrum, again.scale, again.kept, found.width)
