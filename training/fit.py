"""Fit the redactor's small networks on the invented mail in `training/mail`: `python -m training.fit`."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from goldcase import parallel, progress
from goldcase.models.privacy_filter import Reading
from goldcase.redaction import networks
from goldcase.redaction.detectors import addresses, names, personal_data
from goldcase.redaction.document import Document
from goldcase.redaction.house_rules import HouseRules
from goldcase.redaction.languages import identify
from goldcase.schemas.ticket import Ticket
from training import marked
from training.variants import variants

MAIL = Path(__file__).with_name("mail")
ENTITIES = {"name": "PERSON", "keep": "FACT", "either": ""} | {
    label: label.upper() for label in ("address", "username", "secret", "birth_date")
}
"""Every other personal mark counts as an ID."""
BLINDED = 0.25
"""The models find more in invented mail than in real mail. The networks must not lean on one, so each is blinded to
this share of the words."""


@dataclass
class Example:
    document: Document
    truth: np.ndarray
    """For each character, its index in `personal_data.FITTED`."""
    states: Reading
    fold: int


def main() -> None:
    examples = read_examples()
    fitted = {"head": fit_head(examples)}
    # The other networks learn how far to trust the head from texts that it has not seen.
    for fold in (0, 1):
        head = fit_head([example for example in examples if example.fold != fold])
        for example in (example for example in examples if example.fold == fold):
            states, tokens = example.states
            judged = personal_data.judge(head, states.astype(np.float32)) if len(states) else states
            personal_data.fill(example.document, Reading(judged, tokens))
    progress.notice("Fitting names and addresses")
    fitted |= fit_names(examples) | fit_addresses(examples)
    layers = {f"{name} {number}": layer for name, network in fitted.items() for number, layer in enumerate(network)}
    np.savez_compressed(
        networks.WEIGHTS, allow_pickle=False, **{name: layer.astype(np.float16) for name, layer in layers.items()}
    )


def read_examples() -> list[Example]:
    rules, examples = HouseRules(), []
    texts = [
        (number % 2, variant)
        for number, text in enumerate(marked.texts_in(*sorted(MAIL.glob("*.txt"))))
        for variant in variants(text)
    ]
    for batch in progress.track(parallel.batched(texts, 100), "Reading", len(texts) // 100 + 1):
        parsed = [(fold, *marked.unmarked(text)) for fold, text in batch]
        documents = [Document(_as_ticket(text, marks), 1, rules) for _, text, marks in parsed]
        for document in documents:
            identify.mark_languages(document)
        readings = personal_data.readings(documents, lambda states: states.astype(np.float16))
        for (fold, text, marks), document, states in zip(parsed, documents, readings, strict=True):
            truth = np.zeros(len(document.text), int)
            for start, end, label in marks:
                truth[start:end] = personal_data.FITTED.index(ENTITIES.get(label, "ID"))
            if document.text.startswith(text):  # else decoding has moved the marks
                examples.append(Example(document, truth, states, fold))
    return examples


def _as_ticket(text: str, marks: list[marked.Mark]) -> Ticket:
    """A helpdesk often has the writer's name on record. Here a third do."""
    full_names = [text[start:end] for start, end, label in marks if label == "name" and " " in text[start:end]]
    ticket = marked.as_ticket(text, 0)
    if full_names and len(text) % 3 == 0:
        ticket["customer"] = {"name": full_names[-1]}
    return ticket


def fit_head(examples: list[Example]) -> networks.Network:
    choose, states, truths = np.random.default_rng(0), [], []
    for example in examples:
        tokens = example.states.token_of_character
        is_read = (tokens >= 0) & np.array(list(map(str.isalnum, example.document.text)))
        tokens, places = np.unique(tokens[is_read], return_index=True)
        truth = example.truth[is_read][places]
        # Most tokens are nothing. A third of those is enough, and leans the head towards finding.
        chosen = (truth > 0) | (choose.random(len(truth)) < 1 / 3)
        if chosen.any():
            states.append(example.states.by_token[tokens[chosen]])
            truths.append(truth[chosen])
    features = np.concatenate(states).astype(np.float32)
    mean, spread = features.mean(axis=0), features.std(axis=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = LogisticRegression(C=0.003, max_iter=60).fit((features - mean) / spread, np.concatenate(truths))
    weights = (model.coef_ / spread).T
    return [np.vstack([weights, model.intercept_ - mean @ weights])]


def fit_names(examples: list[Example]) -> dict[str, networks.Network]:
    choose, truths = np.random.default_rng(0), {example.document: example.truth for example in examples}
    gathered = [evidence for batch in parallel.batched(truths, 100) for evidence in names.gather(batch)]
    entities = np.array(personal_data.FITTED)[
        np.concatenate([truths[one.document][[word.start for word in one.words]] for one in gathered])
    ]
    # A user name may hold a name, and either way it goes.
    counts = ~np.concatenate([one.is_sure for one in gathered]) & np.isin(entities, ["", "PERSON", "FACT", "ADDRESS"])
    privacy_filter = 2 * len(names.MODEL_LABELS)
    fitted: dict[str, networks.Network] = {}
    for name, blinded in (("names", BLINDED), ("names without Privacy Filter", 1)):
        for evidence in gathered:
            luck = {word.key: choose.random(2) for word in evidence.words}
            first, second = np.array([luck[word.key] for word in evidence.words]).T
            evidence.features[first < blinded, :privacy_filter] = 0
            if blinded < 1:
                evidence.features[second < BLINDED / 3, privacy_filter : privacy_filter + 3] *= 0.3
        fitted |= fit_both(
            name,
            [evidence.features for evidence in gathered],
            lambda index, chances: gathered[index].beside_others(gathered[index].settled(chances)),
            entities == "PERSON",
            counts,
        )
        if blinded < 1:
            for evidence in gathered:
                evidence.weigh(*fitted.values())
    return fitted


def fit_addresses(examples: list[Example]) -> dict[str, networks.Network]:
    choose, pieces = np.random.default_rng(0), [addresses.Pieces(example.document) for example in examples]
    truth = np.concatenate([example.truth[one.starts] for example, one in zip(examples, pieces, strict=True)])
    is_address = truth == personal_data.FITTED.index("ADDRESS")
    fitted: dict[str, networks.Network] = {}
    for name, blinded in (("addresses", BLINDED), ("addresses without Privacy Filter", 1)):
        for one in pieces:
            if choose.random() < blinded:
                one.features[:, : len(addresses.MODEL_LABELS) + 2] = 0
        fitted |= fit_both(
            name,
            [addresses.with_neighbours(one.features, addresses.NEIGHBOURS) for one in pieces],
            lambda index, chances: pieces[index].beside_others(chances),
            is_address,
            (truth > 0) | (choose.random(len(truth)) < 0.6),
        )
    return fitted


def fit_both(
    name: str,
    features: list[np.ndarray],
    beside_others: Callable[[int, np.ndarray], np.ndarray],
    truth: np.ndarray,
    counts: np.ndarray,
) -> dict[str, networks.Network]:
    """A network that judges each row alone, and one that also hears the first's verdicts on the rows around it."""
    alone = fit_network(np.concatenate(features)[counts], truth[counts])
    beside = [beside_others(index, networks.chances(alone, rows)) for index, rows in enumerate(features)]
    return {f"{name} alone": alone, f"{name} together": fit_network(np.concatenate(beside)[counts], truth[counts])}


def fit_network(features: np.ndarray, truth: np.ndarray) -> networks.Network:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = [
            MLPClassifier(
                (16,), alpha=0.2, batch_size=512, learning_rate_init=0.003, max_iter=8, random_state=seed
            ).fit(features.astype(np.float32), truth)
            for seed in range(3)
        ]
    return mean_network(fitted)


def mean_network(fitted: list[MLPClassifier]) -> networks.Network:
    """The mean of several small networks is itself a network, and steadier than any one."""
    hidden = np.hstack([np.vstack([one.coefs_[0], one.intercepts_[0]]) for one in fitted])
    output = np.vstack([*(one.coefs_[1] for one in fitted), sum(one.intercepts_[1] for one in fitted)]) / len(fitted)
    return [hidden, output]


if __name__ == "__main__":
    main()
