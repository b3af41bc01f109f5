"""Choose, download and load embedding models, which run through fastembed.

A model is a name on the Hugging Face hub or a folder. Only `fetch` uses the network.
"""

import json
import logging
import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oracles.core.change import replace_lone_surrogates
from oracles.core.errors import OraclesError
from oracles.documents.doc_types import Language
from oracles.leaks.mask import mask
from oracles.state.cache import Cache, digest
from oracles.system import dirs, files
from oracles.system.deadline import Deadline

if TYPE_CHECKING:
    from fastembed import TextEmbedding

Model = str | Path

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_FRENCH_SHARE = 0.2
"""An English model makes French results worse than no model does."""

_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_POOLING = "1_Pooling/config.json"
_SETTINGS = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")

_loaded: "Cache[TextEmbedding]" = Cache(2, lambda _: 1)


class ModelError(OraclesError):
    """A model is unavailable. The message gives only the reason."""


def is_installed() -> bool:
    return find_spec("fastembed") is not None


def choose(setting: Model, languages: Mapping[Language, int]) -> Model | None:
    if setting == "off" or not languages or not is_installed():
        return None
    if setting != "auto":
        return setting
    is_french = languages.get("fr", 0) >= _FRENCH_SHARE * sum(languages.values())
    return MULTILINGUAL if is_french else ENGLISH


def identity(model: Model) -> str:
    """Return the key for the model's vectors. New weights in the same folder get a new key."""
    if isinstance(model, str):
        return model
    return digest(str(model), *(files.stamp(model / name) for name in _WEIGHTS))


def fetch(model: Model, env: Mapping[str, str]) -> "TextEmbedding":
    """Load the model, downloading it first if it is missing or damaged."""
    try:
        return load(model, env)
    except ModelError:
        if isinstance(model, Path):
            raise
    with _as_model_error():
        _download(model, _folder(model, env))
    return load(model, env)


def load(model: Model, env: Mapping[str, str]) -> "TextEmbedding":
    folder = _folder(model, env)
    if not os.path.isdir(folder):
        raise ModelError("there is no such folder" if model is folder else "it is not downloaded")
    with _as_model_error():
        return _loaded.get(identity(model), lambda: _open(model, folder), Deadline())


def _folder(model: Model, env: Mapping[str, str]) -> Path:
    if isinstance(model, Path):
        return model
    return dirs.cache(env) / "models" / f"hub--{model.replace('/', '--')}"


def _download(name: str, folder: Path) -> None:
    from huggingface_hub import list_repo_files, snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    # It would warn at each download that no token was given.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    disable_progress_bars()
    listing = _catalogue_entry(name)
    repository = listing["sources"]["hf"] if listing else name
    available = list_repo_files(repository)
    if listing:
        weights = [listing["model_file"], *listing["additional_files"]]
    else:
        weights = [file for file in _WEIGHTS if file in available][:1]
    if not weights:
        raise ModelError(f"it has no ONNX weights, such as {_WEIGHTS[1]}")
    wanted = [*weights, *_SETTINGS, _POOLING]
    snapshot_download(repository, local_dir=folder, allow_patterns=wanted, force_download=True)


def _open(model: Model, folder: Path) -> "TextEmbedding":
    from fastembed import TextEmbedding

    name = model if isinstance(model, str) and _catalogue_entry(model) else _register(folder)
    # Hooks need cores too, and on a busy machine the runtime's threads spin for each other.
    threads = max(1, (os.cpu_count() or 1) // 2)
    with warnings.catch_warnings(action="ignore"):
        opened = TextEmbedding(name, str(folder.parent), threads, specific_model_path=str(folder))
    list(opened.query_embed("A model that loads may still not run."))
    return opened


def _register(folder: Path) -> str:
    """Add the folder to fastembed's catalogue, since it runs no other models."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    weights = next((file for file in _WEIGHTS if (folder / file).is_file()), None)
    if weights is None:
        raise ModelError(f"its folder has no ONNX weights, such as {_WEIGHTS[1]}")
    name = f"oracles/{identity(folder)}"
    if not _catalogue_entry(name):
        pooling = json.loads(files.text_or_empty(folder / _POOLING) or "{}")
        TextEmbedding.add_custom_model(
            name,
            PoolingType.CLS if pooling.get("pooling_mode_cls_token") else PoolingType.MEAN,
            normalization=True,
            sources=ModelSource(hf=name),
            dim=json.loads((folder / "config.json").read_bytes())["hidden_size"],
            model_file=weights,
        )
    return name


def _catalogue_entry(name: str) -> dict[str, Any] | None:
    from fastembed import TextEmbedding

    catalogue = TextEmbedding.list_supported_models()
    return next((model for model in catalogue if model["model"].lower() == name.lower()), None)


@contextmanager
def _as_model_error() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # The hub's client, the tokenizer and the runtime share no type of error.
        reason = " ".join(mask(str(error)).split()[:25]) or type(error).__name__
        raise ModelError(replace_lone_surrogates(reason)) from error
