"""OpenAI's Privacy Filter, a token classifier for personal data, run without PyTorch.

The network is a mixture of experts: 1.5 billion weights, of which a token uses 50 million. They are converted once to
8-bit integers. All texts pass through one layer at a time, so only that layer's weights are in memory.
"""

import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
from threadpoolctl import threadpool_limits

from goldcase.models import store
from goldcase.parallel import cores

LAYERS, HEADS, SHARED_HEADS, HEAD_SIZE, EXPERTS_PER_TOKEN, ATTENTION_REACH = 8, 14, 2, 64, 4, 128
TOKENS_AT_ONCE = 8_000

# Each row of x is rounded to integers on its own scale, so that no token's result depends on the others in its batch.
_FUNCTIONS = """
<domain: "goldcase", opset_import: ["": 18]>
Linear (x, weight, scale, bias) => (y) {
    last = Constant <value = int64[1] {1}> ()
    levels = Constant <value = float {127.0}> ()
    tiny = Constant <value = float {1e-12}> ()
    one = Constant <value = float {1.0}> ()
    zero = Constant <value = uint8 {128}> ()
    sizes = Abs(x)
    largest = ReduceMax(sizes, last)
    padded = Add(largest, tiny)
    step = Div(padded, levels)
    scaled = Div(x, step)
    rounded = QuantizeLinear(scaled, one, zero)
    product = MatMulInteger(rounded, weight, zero)
    real = Cast <to = 1> (product)
    by_row = Mul(real, step)
    by_column = Mul(by_row, scale)
    y = Add(by_column, bias)
}
"""
_LINEAR = """
linear (float[T, K] x, int8[K, N] weight, float[N] scale, float[N] bias) => (float[T, N] y) {
    y = goldcase.Linear(x, weight, scale, bias)
}
"""
_EXPERT = """
expert (float[T, K] x, int8[K, N] up, float[N] up_scale, float[N] up_bias,
        int8[K, K] down, float[K] down_scale, float[K] down_bias) => (float[T, K] y)
<float high = {7.0}, float low = {-7.0}, float slope = {1.702}, float unit = {1.0}> {
    both = goldcase.Linear(x, up, up_scale, up_bias)
    gate, value = Split <axis = 1, num_outputs = 2> (both)
    capped = Min(gate, high)
    steep = Mul(capped, slope)
    open = Sigmoid(steep)
    gated = Mul(capped, open)
    clipped = Clip(value, low, high)
    shifted = Add(clipped, unit)
    hidden = Mul(gated, shifted)
    y = goldcase.Linear(hidden, down, down_scale, down_bias)
}
"""
_PARTS = ("", "_scale", "_bias")


class Reading(NamedTuple):
    by_token: np.ndarray
    token_of_character: np.ndarray


class PrivacyFilter:
    def __init__(self) -> None:
        from tokenizers import Tokenizer

        self._folder = converted()
        self._tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json")).compile()
        self._linear, self._expert = _session(_LINEAR), _session(_EXPERT)
        shared = _weights(self._folder / "shared")
        self._head, self._head_bias = shared["head"].T, shared["head_bias"]
        labels = orjson.loads((self._folder / "config.json").read_bytes())["id2label"]
        names = [labels[str(number)].split("-")[-1] for number in range(len(labels))]
        self.labels = list(dict.fromkeys(names))
        """`O` for a token that is not personal, then each category."""
        self._by_label = np.array([[name == label for label in self.labels] for name in names], np.float32)

    def read(self, texts: Sequence[str], reduce: Callable[[np.ndarray], np.ndarray]) -> list[Reading]:
        """`reduce` of each text's last hidden states. No text may be empty."""
        in_bytes = [text.encode(errors="replace") for text in texts]
        encoded = [list(self._tokenizer.encode(text.decode(), add_special_tokens=False).ids) for text in in_bytes]
        batches: list[list[list[int]]] = []
        for sequence in encoded:
            if not batches or sum(map(len, batches[-1])) > TOKENS_AT_ONCE:
                batches.append([])
            batches[-1].append(sequence)
        with ThreadPoolExecutor(cores()) as threads, threadpool_limits(1):
            reduced = [reduce(states) for batch in batches for states in self._forward(batch, threads)]
        return list(map(Reading, reduced, map(self._token_of_character, in_bytes, encoded)))

    def chances(self, states: np.ndarray) -> np.ndarray:
        """Each token's chance of each of the `labels`."""
        return np.asarray(softmax(states @ self._head + self._head_bias) @ self._by_label)

    def _token_of_character(self, text: bytes, tokens: list[int]) -> np.ndarray:
        # The tokenizer gives no offsets, but it spells a token with one character for each of its bytes.
        by_byte = np.repeat(np.arange(len(tokens)), [len(self._tokenizer.id_to_token(token) or "") for token in tokens])
        return np.asarray(by_byte[np.frombuffer(text, np.uint8) & 0xC0 != 0x80])

    def _forward(self, sequences: list[list[int]], threads: ThreadPoolExecutor) -> list[np.ndarray]:
        ends = np.cumsum([0, *map(len, sequences)])
        shared = _weights(self._folder / "shared")
        states = shared["embeddings"][np.concatenate(sequences).astype(int)].astype(np.float32)
        for number in range(LAYERS):
            layer = _weights(self._folder / str(number))
            mixed = self._project(_norm(states, layer["attention_norm"]), layer, "qkv", threads)
            attended = threads.map(partial(_attend, layer["sinks"]), (mixed[a:b] for a, b in pairwise(ends)))
            states += self._project(np.concatenate(list(attended)), layer, "out", threads)
            self._add_experts(states, layer, threads)
        return np.split(_norm(states, shared["norm"]), ends[1:-1])

    def _project(self, x: np.ndarray, layer: dict[str, Any], name: str, threads: ThreadPoolExecutor) -> np.ndarray:
        weights = dict(zip(("weight", "scale", "bias"), (layer[name + part] for part in _PARTS), strict=True))
        pieces = np.array_split(x, len(x) // 256 + 1)
        return np.concatenate(list(threads.map(lambda rows: self._linear.run(None, {"x": rows} | weights)[0], pieces)))

    def _add_experts(self, states: np.ndarray, layer: dict[str, Any], threads: ThreadPoolExecutor) -> None:
        x = _norm(states, layer["expert_norm"])
        votes = x @ layer["router"].T + layer["router_bias"]
        chosen = np.argpartition(-votes, EXPERTS_PER_TOKEN, axis=1)[:, :EXPERTS_PER_TOKEN]
        shares = softmax(np.take_along_axis(votes, chosen, axis=1))

        def run(expert: int) -> tuple[np.ndarray, np.ndarray]:
            rows, places = np.nonzero(chosen == expert)
            weights = {name + part: layer[name + part][expert] for name in ("up", "down") for part in _PARTS}
            return rows, self._expert.run(None, {"x": x[rows]} | weights)[0] * shares[rows, places, None]

        for rows, output in threads.map(run, np.unique(chosen)):
            states[rows] += output


def _attend(sinks: np.ndarray, mixed: np.ndarray) -> np.ndarray:
    """One text's attention. Each head has a sink: a score that takes its share of the attention and adds nothing."""
    size = len(mixed)
    heads = mixed.reshape(size, HEADS + 2 * SHARED_HEADS, HEAD_SIZE).transpose(1, 0, 2)
    turned = (heads[:-SHARED_HEADS].view(np.complex64) * _rotations(size)).view(np.float32)
    queries, keys, values = turned[:HEADS].reshape(SHARED_HEADS, -1, HEAD_SIZE), turned[HEADS:], heads[-SHARED_HEADS:]
    scores = (queries @ keys.transpose(0, 2, 1)).reshape(HEADS, size, size)
    if size > ATTENTION_REACH:
        scores[:, abs(np.arange(size) - np.arange(size)[:, None]) > ATTENTION_REACH] = -np.inf
    top = scores.max(axis=2, keepdims=True)
    shares = np.exp(scores - top, out=scores)
    total = shares.sum(axis=2, keepdims=True) + np.exp(np.minimum(sinks[:, None, None] - top, 50))
    attended = (shares.reshape(SHARED_HEADS, -1, size) @ values).reshape(HEADS, size, HEAD_SIZE) / total
    return np.asarray(attended.transpose(1, 0, 2).reshape(size, HEADS * HEAD_SIZE))


@cache
def _rotations(size: int) -> np.ndarray:
    """Rotary positions with YaRN's scaling, by the figures in the model's config.json; queries' scale included."""
    theta, stretch, trained_length = 150_000, 32, 4096
    pairs = np.arange(HEAD_SIZE // 2)
    low, high = (HEAD_SIZE * np.log(trained_length / (turns * 2 * np.pi)) / (2 * np.log(theta)) for turns in (32, 1))
    slowed = np.clip((pairs - low) / (high - low), 0, 1)
    speeds = theta ** (-2 * pairs / HEAD_SIZE) * (slowed / stretch + 1 - slowed)
    length = (0.1 * np.log(stretch) + 1) * HEAD_SIZE**-0.25
    return np.asarray(length * np.exp(1j * np.outer(np.arange(size), speeds)), np.complex64)


def _norm(x: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return np.asarray(x * weight / np.sqrt(np.einsum("td,td->t", x, x)[:, None] / x.shape[1] + 1e-5))


def softmax(scores: np.ndarray) -> np.ndarray:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=1, keepdims=True))


def _weights(folder: Path) -> dict[str, Any]:
    return {file.stem: np.asarray(np.load(file, mmap_mode="r")) for file in folder.iterdir()}


def _session(graph: str) -> Any:
    import onnx.parser
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": 18, "goldcase": 1]> {graph} {_FUNCTIONS}')
    return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])


def converted() -> Path:
    model = store.PRIVACY_FILTER
    return store.prepared(f"{model.name}-{model.revision[:8]}-int8", _convert)


def _convert(target: Path) -> None:
    import ml_dtypes  # noqa: F401 (teaches NumPy the weights' bfloat16)
    from safetensors import safe_open

    source = target.with_name("download")
    store.download_from_hub(store.PRIVACY_FILTER, source)

    def read(name: str) -> np.ndarray:
        with safe_open(source / "model.safetensors", "np") as file:
            return np.asarray(file.get_tensor(name), np.float32)

    def save(folder: str, **arrays: np.ndarray) -> None:
        (target / folder).mkdir(parents=True, exist_ok=True)
        for name, array in arrays.items():
            np.save(target / folder / name, np.ascontiguousarray(array))

    embeddings = read("model.embed_tokens.weight").astype(np.float16)
    save("shared", embeddings=embeddings, norm=read("model.norm.weight"))
    save("shared", head=read("score.weight"), head_bias=read("score.bias"))
    for number in map(str, range(LAYERS)):
        attention, mlp = f"model.layers.{number}.self_attn", f"model.layers.{number}.mlp"
        save(
            number,
            attention_norm=read(f"model.layers.{number}.input_layernorm.weight"),
            expert_norm=read(f"model.layers.{number}.post_attention_layernorm.weight"),
            sinks=read(f"{attention}.sinks"),
            router=read(f"{mlp}.router.weight"),
            router_bias=read(f"{mlp}.router.bias"),
        )
        for name, parts in (("qkv", "qkv"), ("out", "o")):
            weight, bias = (
                np.concatenate([read(f"{attention}.{part}_proj.{what}") for part in parts])
                for what in ("weight", "bias")
            )
            save(number, **_in_integers(name, weight.T, bias))
        for name, stored in (("up", f"{mlp}.experts.gate_up_proj"), ("down", f"{mlp}.experts.down_proj")):
            save(number, **_in_integers(name, read(stored), read(f"{stored}_bias")))
    for name in ("config.json", "tokenizer.json"):
        shutil.copy(source / name, target)


def _in_integers(name: str, weight: np.ndarray, bias: np.ndarray) -> dict[str, np.ndarray]:
    # Only up to 63: without VNNI, ONNX Runtime adds pairs of products in 16 bits, which must not overflow.
    scale = np.maximum(weight.max(axis=-2), -weight.min(axis=-2)) / 63 + 1e-12
    weight /= scale[..., None, :]
    return {name: np.rint(weight, out=weight).astype(np.int8), f"{name}_scale": scale, f"{name}_bias": bias}
