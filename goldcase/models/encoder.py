"""BERT-style encoders on CTranslate2, which needs no PyTorch."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from goldcase.models import store
from goldcase.parallel import batched, cores

BATCH_TOKENS = 384

# Where each architecture keeps a layer: its prefix, then query, key, value, attention output and norm,
# and the two feed-forward matrices and their norm.
LAYER_NAMES = {
    "distilbert": "transformer.layer attention.q_lin attention.k_lin attention.v_lin attention.out_lin "
    "sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm",
    "bert": "encoder.layer attention.self.query attention.self.key attention.self.value attention.output.dense "
    "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm",
}


class Encoder:
    def __init__(self, model: store.HubModel) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        self.folder = converted(model)
        self.tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json")).compile()
        self._model = ctranslate2.Encoder(str(self.folder), compute_type="int8", inter_threads=cores(), intra_threads=1)

    def embed(self, texts: Sequence[str], longest: int) -> np.ndarray:
        """The mean of each text's states. One of over `longest` tokens is cut short, and keeps its closing token."""
        encoded = (list(one.ids) for one in self.tokenizer.encode_batch(list(texts), padding=None, truncation=None))
        cut = [ids[: min(longest, len(ids)) - 1] + ids[-1:] for ids in encoded]
        return np.array(self.run(cut, lambda states: states.mean(axis=0)))

    def run(self, sequences: Sequence[Sequence[int]], reduce: Callable[[np.ndarray], np.ndarray]) -> list[np.ndarray]:
        """`reduce` of each sequence's last hidden states.

        A batch holds one length only: no time goes on padding, and no result depends on its neighbours.
        """
        by_length = defaultdict(list)
        for index, sequence in enumerate(sequences):
            by_length[len(sequence)].append(index)
        batches = [
            batch for length, indexes in by_length.items() for batch in batched(indexes, BATCH_TOKENS // length + 1)
        ]

        def forward(batch: Sequence[int]) -> list[np.ndarray]:
            output = self._model.forward_batch([list(sequences[index]) for index in batch])
            return [reduce(states) for states in np.array(output.last_hidden_state)]

        with ThreadPoolExecutor(cores()) as pool:
            results = dict(zip(chain(*batches), chain(*pool.map(forward, batches)), strict=True))
        return [results[index] for index in range(len(sequences))]


def converted(model: store.HubModel) -> Path:
    return store.prepared(f"{model.name}-{model.revision[:8]}-int8", lambda target: _convert(model, target))


def _convert(model: store.HubModel, target: Path) -> None:
    from ctranslate2.specs import common_spec, transformer_spec
    from safetensors.numpy import load_file

    source = target.with_name("download")
    store.download_from_hub(model, source)
    config = orjson.loads((source / "config.json").read_bytes())
    kind = config["model_type"]
    weights = {name.removeprefix(f"{kind}."): array for name, array in load_file(source / "model.safetensors").items()}
    encoder = transformer_spec.TransformerEncoderSpec(
        config.get("n_layers") or config["num_hidden_layers"],
        config.get("n_heads") or config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
    )

    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    # Every input is one segment, so the segment embedding is a constant that the positions can carry.
    segment = weights.get("embeddings.token_type_embeddings.weight", [0])[0]
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"] + segment
    norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    prefix, *parts = LAYER_NAMES[kind].split()
    for number, layer in enumerate(encoder.layer):
        query, key, value, output, output_norm, up, down, down_norm = (f"{prefix}.{number}.{part}" for part in parts)
        linear(layer.self_attention.linear[0], query, key, value)
        linear(layer.self_attention.linear[1], output)
        norm(layer.self_attention.layer_norm, output_norm)
        linear(layer.ffn.linear_0, up)
        linear(layer.ffn.linear_1, down)
        norm(layer.ffn.layer_norm, down_norm)

    spec = transformer_spec.TransformerEncoderModelSpec(encoder)
    spec.register_vocabulary([str(number) for number in range(config["vocab_size"])])
    spec.config.unk_token = "100"
    spec.config.layer_norm_epsilon = 1e-12
    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir()
    spec.save(str(target))
    shutil.copy(source / "tokenizer.json", target)
    if "classifier.weight" in weights:
        labels = [config["id2label"][str(number)] for number in range(len(config["id2label"]))]
        np.savez(
            target / "head.npz", weight=weights["classifier.weight"], bias=weights["classifier.bias"], labels=labels
        )
