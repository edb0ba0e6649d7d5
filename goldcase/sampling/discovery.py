"""Finding groups of like requests where no ticket has an intent, and keeping those groups from quarter to quarter."""

import base64
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from goldcase.redaction.languages import cues_of
from goldcase.redaction.lexicon import look_up
from goldcase.schemas.documents import Strict

SMALLEST = 5
SIZES = (4, 8, 12, 16, 24, 32, 48, 64, 80)
_FILLER = frozenset(
    "trying using tried like want need know help able having does don didn doesn got just following question problem "
    "issue use".split()
)


class Group(Strict):
    name: str
    centre: str
    """The mean of its tickets' embeddings, as base64 of 16-bit floats. No ticket can be read back from it."""
    reach: float
    """The similarity to the centre that nine in ten of its tickets had."""

    @property
    def vector(self) -> np.ndarray:
        return np.frombuffer(base64.b64decode(self.centre), "<f2").astype(np.float32)


class Groups(Strict):
    format: Literal[1] = 1
    groups: list[Group] = Field(default_factory=list)

    def nearest(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        similarity = vectors @ np.array([group.vector for group in self.groups]).T
        return similarity.argmax(axis=1), similarity.max(axis=1)


def discover(known: Groups, texts: Sequence[str], vectors: np.ndarray, people: set[str], wanted: int | None) -> Groups:
    """The known groups unchanged, and new ones for tickets that fit none. No name uses a word in `people`."""
    if not known.groups:
        clusters = _cluster(vectors, wanted)
        found = [np.flatnonzero(clusters == number) for number in range(clusters.max() + 1)]
        found = [members for members in found if len(members) >= SMALLEST] or [np.arange(len(texts))]
    else:
        nearest, similarity = known.nearest(vectors)
        reach = np.array([group.reach for group in known.groups])
        strays = np.flatnonzero(similarity < reach[nearest] - 0.1)
        clusters = (
            _cluster(vectors[strays], max(1, min(4, len(strays) // 40)))
            if len(strays) >= 2 * SMALLEST
            else np.array([-1])
        )
        found = [strays[clusters == number] for number in range(clusters.max() + 1)]
        # Strays that are not like one another are just noise.
        found = [
            members
            for members in found
            if len(members) >= 2 * SMALLEST
            and np.median(vectors[members] @ _centre(vectors[members])) >= np.median(reach)
        ]
    words = [set(re.findall(r"\b[^\W\d_]\w{2,19}\b", text.lower())) for text in texts]
    everywhere = Counter(word for text in words for word in text)
    groups = list(known.groups)
    for members in sorted(found, key=len, reverse=True):
        centre = _centre(vectors[members])
        name = _name(Counter(word for member in members for word in words[member]), len(members), everywhere, people)
        name = f"{name} {len(groups) + 1}" if name in {"group", *(group.name for group in groups)} else name
        reach_here = round(float(np.quantile(vectors[members] @ centre, 0.1)), 3)
        groups.append(
            Group(name=name, centre=base64.b64encode(centre.astype("<f2").tobytes()).decode(), reach=reach_here)
        )
    return Groups(groups=groups)


def _centre(vectors: np.ndarray) -> np.ndarray:
    mean = vectors.mean(axis=0)
    return np.asarray(mean / np.linalg.norm(mean))


def _cluster(vectors: np.ndarray, wanted: int | None) -> np.ndarray:
    """Ward's clustering, which has no randomness, cut where the groups stand apart best."""
    from scipy.cluster.hierarchy import fcluster, ward
    from sklearn.metrics import silhouette_score

    if len(vectors) < 4 * SMALLEST or wanted == 1:
        return np.zeros(len(vectors), int)
    distances = np.sqrt(np.maximum(0, 2 - 2 * vectors @ vectors.T))
    np.fill_diagonal(distances, 0)
    tree = ward(distances[np.triu_indices(len(vectors), 1)])
    sizes = [wanted] if wanted else [size for size in SIZES if size <= len(vectors) / 30] or [2]
    cuts = [fcluster(tree, size, "maxclust") - 1 for size in sizes]
    scores = [
        silhouette_score(distances, cut, metric="precomputed") if 0 < cut.max() < len(cut) - 1 else 0 for cut in cuts
    ]
    # Fewer groups are easier to label and to report on, so more must be clearly better.
    clusters = next(
        cut for cut, score in zip(cuts, scores, strict=True) if score >= max(scores) - 0.05 * abs(max(scores))
    )
    for _ in range(10):
        centres = np.array([_centre(vectors[clusters == number]) for number in np.unique(clusters)])
        clusters = (vectors @ centres.T).argmax(axis=1)
    return np.asarray(clusters)


def _name(inside: Counter[str], size: int, everywhere: Counter[str], people: set[str]) -> str:
    def is_safe(word: str) -> bool:
        entry = look_up(word)
        if (
            word in people
            or word in cues_of().never_names
            or word in _FILLER
            or entry.function
            or entry.namelike
            or re.search(r"\d{5}", word)
        ):
            return False
        return inside[word] >= (3 if entry.ordinary else max(SMALLEST, size / 4))

    telling = sorted(inside, key=lambda word: (-inside[word] / size * inside[word] / everywhere[word], word))
    chosen: list[str] = []
    for word in filter(is_safe, telling[:60]):
        if len(chosen) < 3 and not any(
            word[:5] == other[:5] or word.rstrip("s") == other.rstrip("s") for other in chosen
        ):
            chosen.append(word)
    return " ".join(chosen) or "group"
