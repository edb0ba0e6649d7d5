"""What the labels so far say about a case that has none: ridge regression on how alike the cases read."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np
import Stemmer
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from goldcase.erasure.fixes import Documents
from goldcase.labelling.drafts.reading import after_the_cut
from goldcase.schemas.tokens import TOKEN

# docs/benchmarks.md says how these were chosen.
SMOOTHING = 0.1
TOPICS, TOPIC_WEIGHT = 30, 0.4
"""Found in all the cases, labelled or not, so that two which share few words can still be alike."""
LIKELY = 0.44
"""Below a half, since the regression pulls every estimate towards the average, and most items are rare."""
ENOUGH_FOR_ANY_INTENT = 10
MOST_LEARNT_FROM = 1000
LONGEST_READ = 6000


def _stems(messages: list[Any]) -> str:
    text = TOKEN.sub(r"\g<entity>", " ".join(message["body"][:LONGEST_READ] for message in messages))
    return " ".join(Stemmer.Stemmer("english").stemWords(re.findall(r"\w+", text[:LONGEST_READ].lower())))


def _readings(documents: list[Documents]) -> Iterator[tuple[float, list[str], dict[str, Any]]]:
    """Each way of reading the cases: its weight, the texts, and how their words are counted."""
    staff, since, before, intents, tags = [], [], [], [], []
    for one in documents:
        (*earlier, last), later = one.case["input"]["messages"], after_the_cut(one)
        staff.append(_stems([message for message in later if message["role"] != "customer"]))
        since.append(_stems([{"body": one.case["input"]["subject"]}, last, *later]))
        # Well into a thread, much of what its intent calls for has been done.
        is_under_way = any(message["role"] == "customer" for message in earlier)
        before.append(_stems(earlier[::-1]) if is_under_way else "")
        intents.append(f"{one.case['intent']} {is_under_way}")
        tags.append("\n".join(f"{tag} {is_under_way}" for tag in one.evidence["tags"]))
    yield 1 / 3, staff, {"sublinear_tf": True, "ngram_range": (1, 2), "min_df": 2}
    yield 1 / 3, staff, {"binary": True, "min_df": 3}
    yield 1 / 3, since, {"binary": True, "min_df": 3}
    yield 0.2, before, {"binary": True, "min_df": 3}
    yield 0.1, intents, {"token_pattern": ".+"}
    yield 0.2, tags, {"token_pattern": ".+"}


class Similar:
    def __init__(self, documents: Mapping[str, Documents]) -> None:
        self._row = {case_id: number for number, case_id in enumerate(documents)}
        self._intents = {case_id: one.case["intent"] for case_id, one in documents.items()}
        parts = []
        for weight, texts, options in _readings(list(documents.values())):
            try:
                parts.append(TfidfVectorizer(**options).fit_transform(texts) * weight**0.5)
            except ValueError:
                continue  # no word is shared, as when there are no tags or no replies
        self._features = sparse.hstack(parts).tocsr()
        self._topics = np.zeros((len(documents), 1))
        if min(self._features.shape) > TOPICS:
            self._topics = normalize(TruncatedSVD(TOPICS, random_state=0).fit_transform(self._features))
        self._taught: dict[str, set[Hashable]] = {}
        self._items: list[Hashable] = []

    def learn(self, taught: Mapping[str, set[Hashable]]) -> None:
        """From the items of each labelled case, newest last."""
        self._taught = dict(list(taught.items())[-MOST_LEARNT_FROM:])
        self._items = list(Counter(item for items in self._taught.values() for item in items))
        if not self._items:
            return
        has = np.array([[item in items for item in self._items] for items in self._taught.values()], dtype=float)
        rows = [self._row[case_id] for case_id in self._taught]
        self._known, self._known_topics = self._features[rows], self._topics[rows]
        likeness, self._average = self._likeness(list(self._taught)), has.mean(axis=0)
        self._weights = np.linalg.solve(likeness + SMOOTHING * np.eye(len(has)), has - self._average)

    def chances(self, case_id: str) -> dict[Hashable, float]:
        """Likeliest first. A few labels of another intent say nothing."""
        is_familiar = any(self._intents[other] == self._intents[case_id] for other in self._taught)
        if not self._items or not (is_familiar or len(self._taught) >= ENOUGH_FOR_ANY_INTENT):
            return {}
        chances = self._likeness([case_id])[0] @ self._weights + self._average
        return {self._items[number]: float(chances[number]) for number in np.argsort(-chances, kind="stable")}

    def nearest(self, case_id: str, count: int) -> list[str]:
        taught = list(self._taught)
        return [taught[number] for number in np.argsort(-self._likeness([case_id])[0], kind="stable")[:count]]

    def _likeness(self, case_ids: list[str]) -> np.ndarray:
        """A row for each of these cases, and a column for each labelled one. The cube leaves only close topics."""
        rows = [self._row[case_id] for case_id in case_ids]
        by_words = (self._known @ self._features[rows].T).toarray().T
        return np.asarray(by_words + TOPIC_WEIGHT * (self._topics[rows] @ self._known_topics.T) ** 3)
