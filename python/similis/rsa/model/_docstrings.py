"""Text that the docstrings of the fitters share."""

from similis.rsa._docstrings import filling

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
