"""Every combination of some models."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from similis import _core
from similis.rsa.model._fit import check_model, prediction
from similis.rsa.model.model import ModelWeighted
from similis.rsa.rdm._conditions import PLAIN_CONDITIONS, Stack, conditions_of, in_order
from similis.rsa.rdm._rdms import rdms_from_dict

__all__ = ["ModelFamily"]

_MOST_MODELS = 16


class ModelFamily:
    """Every combination of some fixed models: each alone, each two together, and so on.

    Each member of the family is a `ModelWeighted` of its models. Evaluate them all to see which
    models add something to the others.

    Args:
        models: From 1 to 16 models. Their conditions are matched by label.

    Attributes:
        num_models, num_family_members: The number n of models, and that of members, 2ⁿ − 1.
        family_list: For each member, the positions of its models.
        model_indices: The same as members × models, with 1 where a member has a model.

    Raises:
        ValueError: There are no models or too many, one is no model, or their conditions differ.

    Examples:
        >>> from similis.rsa.model import ModelFamily, ModelFixed
        >>> family = ModelFamily([ModelFixed("size", [1, 2, 3]), ModelFixed("hue", [2, 0, 1])])
        >>> [member.name for member in family.get_all_family_members()]
        ['_size', '_hue', '_size_hue']
        >>> family.get_family_member(2)
        <ModelWeighted '_size_hue': 2 over 3 conditions>
    """

    def __init__(self, models: Iterable[Any]) -> None:
        self.models = list(models)
        self.num_models = count = len(self.models)
        if not 1 <= count <= _MOST_MODELS:
            raise ValueError(f"a family takes 1 to {_MOST_MODELS} models, not {count}")
        for model in self.models:
            check_model(model)
        self.family_list = [
            chosen
            for size in range(count)
            for chosen in itertools.combinations(range(count), size + 1)
        ]
        self.num_family_members = len(self.family_list)
        self.model_indices = np.zeros((self.num_family_members, count))
        for row, chosen in zip(self.model_indices, self.family_list, strict=True):
            row[list(chosen)] = 1
        bases = [getattr(model, "rdm_obj", None) for model in self.models]
        stacks = [
            Stack(prediction(model)[None], conditions_of(basis, f"the model {model.name!r}"))
            for model, basis in zip(self.models, bases, strict=True)
        ]
        if len({stack.vectors.shape for stack in stacks}) > 1:
            counts = [_core.count_conditions(stack.vectors.shape[1]) for stack in stacks]
            raise ValueError(
                f"the models of a family must have the same number of conditions, not {counts}"
            )
        lead = next((k for k, stack in enumerate(stacks) if stack.conditions.labellings), 0)
        entries = in_order(stacks[lead].conditions, stacks, PLAIN_CONDITIONS)
        self._basis = rdms_from_dict(
            {
                "dissimilarities": np.concatenate(entries),
                "dissimilarity_measure": None,
                "descriptors": {},
                "rdm_descriptors": {"name": [model.name for model in self.models]},
                "pattern_descriptors": getattr(bases[lead], "pattern_descriptors", {}),
            }
        )

    def get_family_member(self, family_index: int) -> ModelWeighted:
        """Make one member of the family.

        Args:
            family_index: Its position in `family_list`.

        Returns:
            A weighted model, whose name joins those of its models.

        Raises:
            IndexError: The family has no member at that position.
        """
        chosen = self.family_list[family_index]
        return ModelWeighted(
            "".join(f"_{self.models[k].name}" for k in chosen), self._basis[chosen]
        )

    def get_all_family_members(self) -> list[ModelWeighted]:
        """Make all members of the family.

        Returns:
            The weighted models, in the order of `family_list`.
        """
        return [self.get_family_member(k) for k in range(self.num_family_members)]
