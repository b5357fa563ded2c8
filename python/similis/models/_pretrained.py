"""Models by name, from Hugging Face, timm and torchvision, with their own preprocessing."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from similis.io.files import PathLike, extra, reading
from similis.models._network import Network, torch
from similis.models._stimuli import Kind

_PROCESSORS = {
    "texts": "AutoTokenizer",
    "images": "AutoImageProcessor",
    "audio": "AutoFeatureExtractor",
}
_INPUTS: dict[Kind, tuple[str, ...]] = {
    "images": ("pixel_values",),
    "audio": ("input_values", "input_features"),
    "texts": ("input_ids",),
}


@contextlib.contextmanager
def _transformers(name: str) -> Iterator[Any]:
    """Quietly, since it would list the weights of every head that is left out."""
    transformers = extra("transformers", "torch", "a Hugging Face model")
    logging = transformers.logging
    verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        with reading(f"the model {name}"):
            yield transformers
    finally:
        logging.set_verbosity(verbosity)
        if has_bars:
            logging.enable_progress_bar()


def _from_hub(kind: Any, name: str, **keywords: Any) -> Any:
    """NAME@REVISION is a branch or a commit on the hub, such as one step of training."""
    repository, _, revision = (name, "", "") if Path(name).exists() else name.partition("@")
    keywords |= {"revision": revision} if revision else {}
    return kind.from_pretrained(repository, trust_remote_code=False, **keywords)


def _is_timm_folder(path: Path) -> bool:
    if not (config := path / "config.json").is_file():
        return False
    with reading(config):
        return "architecture" in json.loads(config.read_bytes())


def _stored_weights(path: Path) -> Mapping[str, Any]:
    if path.suffix.lower() == ".safetensors":
        return dict(extra("safetensors.torch", "torch", "a checkpoint").load_file(path))
    stored = torch.load(path, map_location="cpu", weights_only=True)
    inner = (stored.get(key) for key in ("state_dict", "model_state_dict", "model"))
    return next((found for found in inner if isinstance(found, Mapping)), stored)


class Pretrained:
    """A model, given by its name or as a module.

    Attributes:
        unloaded: The parameters that its files lack, and that are therefore random.
    """

    def __init__(self, model: Any, weights: PathLike | None = None) -> None:
        self.unloaded: dict[str, Any] = {}
        self._transform: Any = None
        if not isinstance(model, str | Path):
            self.module, core = model, Network(model).core
            self.name = str(getattr(core, "name_or_path", ""))
        else:
            self.name = str(model)
            self.module = self._load(self.name, is_trained=weights is None)
        if weights is not None:
            self._load_weights(Path(weights))

    def _load(self, name: str, is_trained: bool) -> Any:
        library, _, rest = ("", "", "") if Path(name).exists() else name.partition("/")
        if library == "timm" or _is_timm_folder(Path(name)):
            timm = extra("timm", "torch", f"the model {name}")
            with reading(f"the model {name}"):
                return timm.create_model(rest or f"local-dir:{name}", pretrained=is_trained)
        if library == "torchvision":
            models = extra("torchvision.models", "torch", f"the model {name}")
            architecture, _, version = rest.partition(".")
            with reading(f"the model {name}"):
                weights = models.get_model_weights(architecture)[version or "DEFAULT"]
                self._transform = weights.transforms()
                return models.get_model(architecture, weights=weights if is_trained else None)
        with _transformers(name) as transformers:
            config = _from_hub(transformers.AutoConfig, name)
            has_base = type(config) in transformers.MODEL_MAPPING
            kind = getattr(transformers, "AutoModel" if has_base else config.architectures[0])
            model, report = _from_hub(kind, name, output_loading_info=True)
        self.unloaded = {k: v for k, v in model.named_parameters() if k in report["missing_keys"]}
        return model

    def _load_weights(self, path: Path) -> None:
        """Its names may have a prefix, from a wrapper or a head, and its head another size."""
        own = self.module.state_dict()
        with reading(path):
            stored = {k.replace("_orig_mod.", ""): v for k, v in _stored_weights(path).items()}
            longest = max(own, key=len)
            prefixes = [key.removesuffix(longest) for key in stored if key.endswith(longest)]
            if len(prefixes) > 1 and "" not in prefixes:
                raise ValueError(f"it holds several such models, under {prefixes}")
            prefix = min(prefixes, key=len, default="")
            fitting = {
                key: stored[prefix + key]
                for key, value in own.items()
                if getattr(stored.get(prefix + key), "shape", None) == value.shape
            }
            self.module.load_state_dict(fitting, strict=False)
        tensors = self.module.state_dict(keep_vars=True).items()
        self.unloaded = {k: v for k, v in tensors if k not in fitting and v.is_floating_point()}

    @property
    def kinds(self) -> list[Kind]:
        """The stimuli that it takes; none if that is not known."""
        network = Network(self.module)
        if self._transform is not None or hasattr(network.model, "pretrained_cfg"):
            return ["images"]
        return [k for k, names in _INPUTS.items() if network.parameters.keys() & set(names)]

    def preprocessor(self, kind: Kind) -> Any:
        if (kinds := self.kinds) and kind not in kinds:
            name = self.name or type(self.module).__name__
            raise ValueError(f"{name} takes {' or '.join(kinds)}, so it cannot read {kind}")
        if self._transform is not None:
            return self._transform
        if hasattr(model := Network(self.module).model, "pretrained_cfg"):
            data = extra("timm.data", "torch", "a model of timm")
            return data.create_transform(**data.resolve_model_data_config(model))
        if not self.name:
            raise ValueError(
                f"the model has no name, so give what prepares its {kind}: preprocess="
            )
        with _transformers(self.name) as transformers:
            found = _from_hub(getattr(transformers, _PROCESSORS[kind]), self.name)
            if kind == "texts" and len(found) <= len(set(found.all_special_ids)) + 1:
                raise ValueError("it comes without a tokenizer")
        return found
