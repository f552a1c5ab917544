"""DeBERTa v3 with an entailment head (He, Gao and Chen 2021)."""

import json
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from scoutkit.concurrency import stop_if_cancelled
from scoutkit.models.local.layers import Array, Weights, by_head, gelu, joined_heads, softmax

_MOST_TOKENS = 320


class Deberta:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self._weights = weights = Weights(folder, config["layer_norm_eps"])
        self._heads: int = config["num_attention_heads"]
        self._buckets: int = config["position_buckets"]
        self._farthest: int = config["max_position_embeddings"]
        self._labels = {label.lower(): int(at) for at, label in config["id2label"].items()}
        self._layers = [f"deberta.encoder.layer.{number}" for number in range(config["num_hidden_layers"])]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        distances = weights.norm("deberta.encoder.LayerNorm", weights["deberta.encoder.rel_embeddings.weight"])
        self._distances = {layer: self._projected(layer, distances, "query", "key") for layer in self._layers}

    def chance_of_contradiction(self, evidence: str, claim: str) -> float:
        weights, tokens = self._weights, self._tokenizer.encode(evidence, claim).ids
        x = weights.norm(
            "deberta.embeddings.LayerNorm", weights.rows("deberta.embeddings.word_embeddings.weight", tokens)
        )
        buckets = self._distance_buckets(len(tokens))
        for layer in self._layers:
            stop_if_cancelled()
            attended = weights.linear(f"{layer}.attention.output.dense", self._attend(layer, x, buckets))
            x = weights.norm(f"{layer}.attention.output.LayerNorm", x + attended)
            widened = gelu(weights.linear(f"{layer}.intermediate.dense", x))
            x = weights.norm(f"{layer}.output.LayerNorm", x + weights.linear(f"{layer}.output.dense", widened))
        found = softmax(weights.linear("classifier", gelu(weights.linear("pooler.dense", x[0]))))
        return float(found[self._labels["contradiction"]])

    def _projected(self, layer: str, x: Array, *kinds: str) -> list[Array]:
        return [by_head(self._weights.linear(f"{layer}.attention.self.{kind}_proj", x), self._heads) for kind in kinds]

    def _attend(self, layer: str, x: Array, buckets: NDArray[np.int64]) -> Array:
        """A token attends to another's content, and to the distance between them as seen from either side."""
        query, key, value = self._projected(layer, x, "query", "key", "value")
        used = slice(buckets.min(), buckets.max() + 1)
        distance_query, distance_key = (each[:, used].transpose(0, 2, 1) for each in self._distances[layer])
        rows, columns = np.arange(len(x))[:, None], buckets - used.start
        scores = query @ key.transpose(0, 2, 1)
        scores += (query @ distance_key)[:, rows, columns] + (key @ distance_query)[:, rows.T, columns]
        return joined_heads(softmax(scores / math.sqrt(3 * query.shape[-1])) @ value)

    def _distance_buckets(self, length: int) -> NDArray[np.int64]:
        """Near distances each have a bucket, and far ones share buckets on a logarithmic scale."""
        distance, near = np.subtract.outer(np.arange(length), np.arange(length)), self._buckets // 2
        scale = (near - 1) / math.log((self._farthest - 1) / near)
        far = np.ceil(np.log(np.maximum(abs(distance), near) / near) * scale) + near
        buckets = np.where(abs(distance) <= near, distance, far * np.sign(distance)) + self._buckets
        return np.asarray(buckets, np.int64).clip(0, 2 * self._buckets - 1)
