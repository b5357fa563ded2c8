"""Text that many docstrings share, and its insertion."""

import re
import textwrap
from collections.abc import Callable, Mapping
from typing import TypeVar

_Function = TypeVar("_Function", bound=Callable[..., object])

_PLACEHOLDER = re.compile(r"^( *)\{([\w, ]+)\}$", re.MULTILINE)


def filling(texts: Mapping[str, str]) -> Callable[[_Function], _Function]:
    """A decorator that puts the texts of a and b in place of a docstring's line `{a, b}`."""

    def expand(line: re.Match[str]) -> str:
        entries = (texts[key].strip() for key in line[2].split(", "))
        return textwrap.indent("\n".join(entries), line[1])

    def fill(function: _Function) -> _Function:
        function.__doc__ = function.__doc__ and _PLACEHOLDER.sub(expand, function.__doc__)
        return function

    return fill


COMMON_TEXTS = {
    "method": """
method: How two RDMs are compared, such as "cosine", "corr" or "rho-a".
    `similis.rsa.rdm.compare` lists them all.""",
    "sigma_k": """
sigma_k: The covariance of the noise between the data's conditions, or its diagonal. Only
    cosine_cov, corr_cov and neg_riem_dist read it.""",
}

fitter_doc = filling(
    COMMON_TEXTS
    | {
        "data": "data: The RDMs to fit to, one for each subject: `RDMs`, or an array of vectors.",
        "patterns": """
pattern_idx, pattern_descriptor: To fit on some conditions only, their values and the name
    of the model's descriptor that has them. Without a name, they are values of "index".""",
        "ridge_weight": """
ridge_weight: A penalty on the sum of the squared parameters, which keeps them small.""",
        "normalize": """
normalize: Scale the weights to unit length. Under a distance, such as euclidean, their scale
    is part of the fit and is kept.""",
        "invalid": """
ValueError: The model's conditions are not the data's, or the method, the descriptor or
    another argument is invalid.""",
    }
)
