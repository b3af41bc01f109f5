"""Choose, download and load embedding models, which fastembed or `bert.py` runs.

A model is a name on the Hugging Face hub or a folder. Only `fetch` uses the network.
"""

import hashlib
import json
import logging
import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oracles.core.change import replace_lone_surrogates
from oracles.core.errors import OraclesError
from oracles.leaks.mask import mask
from oracles.memory.index.tokenize import Language
from oracles.state.cache import Cache, digest
from oracles.system import dirs, files, locks
from oracles.system.deadline import Deadline

if TYPE_CHECKING:
    from fastembed import TextEmbedding

    from oracles.memory.index.bert import Bert

    Embedder = TextEmbedding | Bert

Model = str | Path

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_FOREIGN_SHARE = 0.2
"""An English model makes French results worse than no model does."""

_ONNX = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_SAFETENSORS = "model.safetensors"
_WEIGHTS = (*_ONNX, _SAFETENSORS)
"""The quickest first."""
_NO_WEIGHTS = f"it has no weights, such as {_ONNX[1]} or {_SAFETENSORS}"
_POOLING = "1_Pooling/config.json"
_SETTINGS = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")

_loaded: "Cache[Embedder]" = Cache(2, lambda _: 1)


class ModelError(OraclesError):
    """A model is unavailable. The message gives only the reason."""


def is_installed() -> bool:
    return find_spec("fastembed") is not None


def choose(setting: Model, languages: Mapping[Language, int]) -> Model | None:
    if setting == "off" or not languages or not is_installed():
        return None
    if setting != "auto":
        return setting
    total = sum(languages.values())
    return MULTILINGUAL if total - languages.get("en", 0) >= _FOREIGN_SHARE * total else ENGLISH


def identity(model: Model) -> str:
    """Return the key for the model's vectors. New weights in the same folder get a new key."""
    if isinstance(model, str):
        return model
    return digest(str(model), *(files.stamp(model / name) for name in _WEIGHTS))


def portable_identity(model: Model) -> str:
    """Return a key that is the same on every machine, wherever it keeps the model's folder."""
    if isinstance(model, str):
        return model
    with _as_model_error(), open(model / (_weights_in(model) or _ONNX[1]), "rb") as weights:
        return hashlib.file_digest(weights, "sha256").hexdigest()


def fetch(model: Model, env: Mapping[str, str]) -> "Embedder":
    """Load the model, downloading it first if it is missing or damaged."""
    with locks.acquire_any([f"model-{digest(identity(model))}"], env, Deadline()):
        try:
            return load(model, env)
        except ModelError:
            if isinstance(model, Path):
                raise
        with _as_model_error():
            _download(model, _folder(model, env))
        return load(model, env)


def load(model: Model, env: Mapping[str, str]) -> "Embedder":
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
    """Get fastembed's copy, which is smaller, or else the publisher's own."""
    from huggingface_hub import list_repo_files, snapshot_download
    from huggingface_hub.errors import HfHubHTTPError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    def get(repository: str, weights: list[str]) -> None:
        wanted = [*weights, *_SETTINGS, _POOLING]
        snapshot_download(repository, local_dir=folder, allow_patterns=wanted, force_download=True)

    # It would warn at each download that no token was given.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    disable_progress_bars()
    if listing := _catalogue_entry(name):
        # A company's mirror of the hub may well lack the copy.
        with suppress(HfHubHTTPError):
            if listing["model_file"] in list_repo_files(listing["sources"]["hf"]):
                get(listing["sources"]["hf"], [listing["model_file"], *listing["additional_files"]])
                return
    available = list_repo_files(name)
    weights = [file for file in _WEIGHTS if file in available]
    if not weights:
        raise ModelError(_NO_WEIGHTS)
    get(name, weights[:1])


def _weights_in(folder: Path) -> str | None:
    return next((file for file in _WEIGHTS if (folder / file).is_file()), None)


def _open(model: Model, folder: Path) -> "Embedder":
    weights = _weights_in(folder)
    opened: Embedder
    if weights == _SAFETENSORS:
        from oracles.memory.index.bert import Bert

        opened = Bert(folder / weights, pools_first_token=_pools_first_token(folder))
    else:
        opened = _open_onnx(model, folder, weights)
    list(opened.query_embed("A model that loads may still not run."))
    return opened


def _open_onnx(model: Model, folder: Path, weights: str | None) -> "TextEmbedding":
    from fastembed import TextEmbedding

    listing = _catalogue_entry(model) if isinstance(model, str) else None
    if listing and (folder / listing["model_file"]).is_file():
        name = listing["model"]
    elif weights:
        name = _register(folder, weights)
    else:
        raise ModelError(_NO_WEIGHTS)
    # Hooks need cores too, and on a busy machine the runtime's threads spin for each other.
    threads = max(1, (os.cpu_count() or 1) // 2)
    with warnings.catch_warnings(action="ignore"):
        return TextEmbedding(name, str(folder.parent), threads, specific_model_path=str(folder))


def _register(folder: Path, weights: str) -> str:
    """Add the folder to fastembed's catalogue, since it runs no other models."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    name = f"oracles/{identity(folder)}"
    if not _catalogue_entry(name):
        TextEmbedding.add_custom_model(
            name,
            PoolingType.CLS if _pools_first_token(folder) else PoolingType.MEAN,
            normalization=True,
            sources=ModelSource(hf=name),
            dim=json.loads((folder / "config.json").read_bytes())["hidden_size"],
            model_file=weights,
        )
    return name


def _pools_first_token(folder: Path) -> bool:
    pooling = json.loads(files.text_or_empty(folder / _POOLING) or "{}")
    return bool(pooling.get("pooling_mode_cls_token"))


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
