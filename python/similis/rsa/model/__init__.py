"""Models that predict an RDM, and the fitting of their parameters."""

from similis.rsa.model import fitter, model, model_family
from similis.rsa.model.fitter import (
    Fitter,
    fit_interpolate,
    fit_mock,
    fit_optimize,
    fit_optimize_positive,
    fit_regress,
    fit_regress_nn,
    fit_select,
)
from similis.rsa.model.model import (
    Model,
    ModelFixed,
    ModelInterpolate,
    ModelSelect,
    ModelWeighted,
    model_from_dict,
)
from similis.rsa.model.model_family import ModelFamily

__all__ = [
    "Fitter",
    "Model",
    "ModelFamily",
    "ModelFixed",
    "ModelInterpolate",
    "ModelSelect",
    "ModelWeighted",
    "fit_interpolate",
    "fit_mock",
    "fit_optimize",
    "fit_optimize_positive",
    "fit_regress",
    "fit_regress_nn",
    "fit_select",
    "fitter",
    "model",
    "model_family",
    "model_from_dict",
]
