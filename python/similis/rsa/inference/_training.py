"""Calling a fitter on part of the data."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.matching import pair, say_pairings
from similis.rsa._descriptors import Positions, groups_of, labels_of, matching, take
from similis.rsa.model._fit import CoreModel, Vector, over_places, patterns_of, prediction
from similis.rsa.model.fitter import fit_mock
from similis.rsa.rdm._conditions import ALL_CONDITIONS, conditions_in, conditions_of
from similis.rsa.rdm._rdms import RDMs, altered


def over_conditions(rdms: RDMs, positions: NDArray[np.intp]) -> RDMs:
    return altered(
        rdms,
        dissimilarities=over_places(rdms.dissimilarities, positions),
        pattern_descriptors=take(rdms.pattern_descriptors, positions),
    )


def cut_sigma(sigma: Vector | None, positions: Positions) -> Vector | None:
    """What `as_sigma` returned, over these conditions and as users give it."""
    if sigma is None:
        return None
    return np.asarray(
        sigma[0, positions] if len(sigma) == 1 else sigma[np.ix_(positions, positions)]
    )


class Trainee:
    """A model and its fitter, beside data whose conditions may have another order.

    The fitter gets the training data in the model's order, and `pattern_idx` in its terms.
    """

    def __init__(
        self,
        model: Any,
        fitter: Any,
        data: RDMs,
        method: str,
        by: str | None,
        sigma: Vector | None,
        labels: str | bool | None = None,
    ) -> None:
        self._model, self._fitter, self._data = model, fitter, data
        self._method, self._by, self._sigma = method, by or "index", sigma
        self._patterns = patterns_of(model, data.n_cond)
        self._places = self._find_places(labels)

    def _find_places(self, labels: str | bool | None) -> NDArray[np.intp]:
        """For each condition of the data, its position in the model."""
        data, name = self._data, f"the model {self._model.name!r}"
        count, index = len(self._patterns["index"]), labels_of(data.pattern_descriptors, "index")
        is_whole = data.n_cond == count == len(set(index))
        # A subset or a bootstrap sample of the model's conditions still has their "index".
        own = groups_of(self._patterns, "index")
        if not is_whole and not own.keys() >= set(index):
            raise ValueError(f"the data have {data.n_cond} conditions, but {name} has {count}")
        places = np.arange(count) if is_whole else np.array([own[value][0] for value in index])
        has_basis = getattr(self._model, "rdm_obj", None) is not None
        side = conditions_in(take(self._patterns, places) if has_basis else {}, name, labels)
        found = pair(conditions_of(data, "the data", labels), side, ALL_CONDITIONS)
        say_pairings([found])
        return places if found.positions is None else places[found.positions]

    def _selection(self, wanted: list[int]) -> tuple[list[Any], str]:
        """`pattern_idx` and `pattern_descriptor` for these positions of the model."""
        if self._by in self._patterns:
            values, groups = (
                labels_of(self._patterns, self._by),
                groups_of(self._patterns, self._by),
            )
            chosen = [values[k] for k in wanted if groups[values[k]][0] == k]
            if sorted(matching(self._patterns, self._by, chosen)) == wanted:
                return chosen, self._by
        return list(take(self._patterns, wanted)["index"]), "index"

    def _fit(self, training: RDMs, positions: NDArray[np.intp]) -> Any:
        order = np.argsort(self._places[positions], kind="stable")
        pattern_idx, by = self._selection(self._places[positions][order].tolist())
        sigma = cut_sigma(self._sigma, positions[order])
        return self._fitter(
            self._model,
            over_conditions(training, order),
            method=self._method,
            pattern_idx=pattern_idx,
            pattern_descriptor=by,
            **({} if sigma is None else {"sigma_k": sigma}),
        )

    def predict(self, training: RDMs, positions: NDArray[np.intp]) -> Vector:
        """The RDM over all the data's conditions, fitted to RDMs over those at `positions`."""
        theta = None if self._fitter is fit_mock else self._fit(training, positions)
        rdm = prediction(self._model, theta)
        count, wanted = _core.count_conditions(len(rdm)), len(self._patterns["index"])
        if count != wanted:
            raise ValueError(f"{self._model.name!r} predicts {count} conditions, not {wanted}")
        return np.ascontiguousarray(over_places(rdm[None], self._places)[0])

    def for_core(self) -> CoreModel:
        def train(rdms: list[int], conditions: list[int]) -> Vector:
            rows, positions = (
                np.arange(len(counts)).repeat(counts) for counts in (rdms, conditions)
            )
            return self.predict(over_conditions(self._data[rows], positions), positions)

        return CoreModel(np.zeros((0, 0)), _core.Fit.custom, train=train)
