"""Run a BERT model on numpy, for publishers who give safetensors weights and no ONNX."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer

from oracles.core.errors import OraclesError

Rows = NDArray[np.float32]
"""A row for each token."""

_WORDS = "embeddings.word_embeddings.weight"
_SUPPORTED = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}


class Bert:
    """Has the two methods that we use of fastembed's models."""

    def __init__(self, weights: Path, *, pools_first_token: bool) -> None:
        self._config = json.loads(weights.with_name("config.json").read_bytes())
        if any(self._config.get(key, value) != value for key, value in _SUPPORTED.items()):
            raise OraclesError("it has no ONNX weights, and is not a BERT model")
        # The matrices are small: more threads gain little, and spin on the cores that hooks need.
        threadpool_limits(1, "blas")
        self._pools_first_token = pools_first_token
        self._tokenizer = Tokenizer.from_file(str(weights.with_name("tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self._config["max_position_embeddings"])
        stored: Any = safe_open(weights, framework="numpy")
        # The vocabulary is most of the file, and a text needs few of its rows.
        self._words = stored.get_slice(_WORDS)
        self._tensors: dict[str, Rows] = {
            name: stored.get_tensor(name).astype(np.float32, copy=False)
            for name in set(stored.keys()) - {_WORDS}
        }

    def query_embed(self, query: str) -> Iterator[Rows]:
        return self.passage_embed([query])

    def passage_embed(self, texts: Iterable[str], batch_size: int = 1) -> Iterator[Rows]:
        for text in texts:
            rows = self._look_up(self._tokenizer.encode(text).ids)
            for number in range(self._config["num_hidden_layers"]):
                rows = self._layer(rows, f"encoder.layer.{number}")
            yield rows[0] if self._pools_first_token else rows.mean(axis=0)

    def _look_up(self, ids: list[int]) -> Rows:
        rows = np.concatenate([self._words[id_ : id_ + 1] for id_ in ids], dtype=np.float32)
        rows += self._tensors["embeddings.position_embeddings.weight"][: len(ids)]
        rows += self._tensors["embeddings.token_type_embeddings.weight"][0]
        return self._normalise(rows, "embeddings")

    def _layer(self, rows: Rows, layer: str) -> Rows:
        attended = self._attend(rows, f"{layer}.attention.self")
        rows = rows + self._linear(attended, f"{layer}.attention.output.dense")
        rows = self._normalise(rows, f"{layer}.attention.output")
        wide = _gelu(self._linear(rows, f"{layer}.intermediate.dense"))
        rows = rows + self._linear(wide, f"{layer}.output.dense")
        return self._normalise(rows, f"{layer}.output")

    def _attend(self, rows: Rows, name: str) -> Rows:
        by_head = (len(rows), self._config["num_attention_heads"], -1)
        query, key, value = (
            self._linear(rows, f"{name}.{part}").reshape(by_head).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / query.shape[-1] ** 0.5
        weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed: Rows = weights @ value / weights.sum(axis=-1, keepdims=True)
        return mixed.swapaxes(0, 1).reshape(rows.shape)

    def _linear(self, rows: Rows, name: str) -> Rows:
        return rows @ self._tensors[f"{name}.weight"].T + self._tensors[f"{name}.bias"]

    def _normalise(self, rows: Rows, name: str) -> Rows:
        spread = np.sqrt(rows.var(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        standard: Rows = (rows - rows.mean(axis=1, keepdims=True)) / spread
        name += ".LayerNorm"
        return standard * self._tensors[f"{name}.weight"] + self._tensors[f"{name}.bias"]


def _gelu(rows: Rows) -> Rows:
    """Use the usual approximation, since numpy has no `erf`."""
    gate: Rows = np.tanh(rows * (0.79788456 + 0.03567741 * rows * rows))
    return rows * 0.5 * (1 + gate)
