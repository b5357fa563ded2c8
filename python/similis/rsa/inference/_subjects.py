"""Which RDMs belong to one subject."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from similis.inputs.groups import in_order_of, number_labels
from similis.inputs.labels import design_of, labels_among
from similis.inputs.matching import Side
from similis.results.phrases import option, quote_some
from similis.rsa._descriptors import Descriptors, is_collection, labels_of, numbers_of

_SEPARATORS = "|;,/_ -."
_SUBJECT = re.compile(r"(sub(j(ects?)?)?|participants?|person|animal)[ _-]?(id|name)?", re.I)
_SESSION = re.compile(r"(ses(s(ions?)?)?|runs?|days?)(?![a-z])", re.I)


def _fields_of(labels: list[Any]) -> list[tuple[str, ...]]:
    """Names cut at the first separator that all of them have; a tuple for each field."""
    if not all(isinstance(label, str) for label in labels):
        return []
    separator = next((s for s in _SEPARATORS if all(s in label for label in labels)), None)
    if separator is None:
        return []
    return list(zip(*(map(str.strip, label.split(separator)) for label in labels), strict=False))


def names_descriptor(descriptors: Descriptors, by: str) -> bool:
    """Whether `by` is a descriptor, or DESCRIPTOR:N for the N-th field of its values."""
    key, _, field = by.rpartition(":")
    return by in descriptors or (key in descriptors and field.isdecimal())


def subject_numbers(descriptors: Descriptors, by: Any) -> list[int]:
    """For each RDM, the number of its subject. `by` is as `rdm_descriptor` of `eval_fixed`."""
    if is_collection(by):
        rdms = Side("the data", labels_among(design_of(descriptors)))
        numbers = number_labels(in_order_of(rdms, by, "rdm_descriptor"), "rdm_descriptor")
        if len(numbers) != (count := len(descriptors["index"])):
            raise ValueError(f"there are {count} RDMs, but {len(numbers)} labels of subjects")
        return numbers
    if by in descriptors or not isinstance(by, str) or not names_descriptor(descriptors, by):
        return numbers_of(descriptors, by)
    key, _, field = by.rpartition(":")
    labels = labels_of(descriptors, key)
    fields = _fields_of(labels)
    if not 1 <= int(field) <= len(fields):
        raise ValueError(
            f"the values of {key!r}, such as {labels[0]!r}, have {len(fields)} fields in common, "
            f"counted from 1, so there is no field {field}"
        )
    return numbers_of({by: fields[int(field) - 1]}, by)


def _groupings(descriptors: Descriptors) -> Iterator[tuple[str, list[Any]]]:
    """What might name the subjects, each with its distinct values."""
    keys = [k for k, v in descriptors.items() if k != "index" and all(map(np.isscalar, v))]
    if named := [key for key in keys if _SUBJECT.fullmatch(str(key))]:
        yield named[0], list(dict.fromkeys(labels_of(descriptors, named[0])))
        return
    for key in keys:
        labels = labels_of(descriptors, key)
        fields = {f"{key}:{k}": field for k, field in enumerate(_fields_of(labels), start=1)}
        # With a field that tells all apart, as in "patient_07", the others are kinds of subject.
        if len(set(labels)) < len(labels) or any(len(set(f)) == len(f) for f in fields.values()):
            fields = {}
        for by, values in {key: labels, **fields}.items():
            if len(distinct := list(dict.fromkeys(values))) > 1:
                yield by, distinct


def unused_grouping(descriptors: Descriptors) -> str | None:
    """A caution, if some descriptor suggests that there are fewer subjects than RDMs."""
    count = len(descriptors["index"])
    repeating = [(by, values) for by, values in _groupings(descriptors) if len(values) < count]
    if not repeating:
        return None
    subjects = [
        (by, values)
        for by, values in repeating
        if not _SESSION.match(str(by)) and not _SESSION.match(str(values[0]))
    ]
    by, values = max(subjects or repeating, key=lambda grouping: len(grouping[1]))
    return (
        f"each of the {count} RDMs counts as a subject, but {by!r} repeats "
        f"({quote_some(map(str, values), 4)}); if a subject has several RDMs, the tests are too "
        f"confident: group them with {option('rdm_descriptor', by if subjects else 'SUBJECTS')}"
    )
