"""Presidio's engine, with goldcase's detectors, Presidio's country recognizers and the user's own in its registry."""

import importlib
import importlib.util
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import regex
from presidio_analyzer import (
    AnalyzerEngine,
    EntityRecognizer,
    RecognizerRegistry,
    RecognizerResult,
    predefined_recognizers,
)
from presidio_analyzer.context_aware_enhancers import ContextAwareEnhancer
from presidio_analyzer.nlp_engine import NoOpNlpEngine
from ruamel.yaml import YAML

from goldcase.errors import BadInput
from goldcase.redaction.detectors import (
    Detector,
    addresses,
    codes,
    employers,
    facts,
    forms,
    known_words,
    links,
    names,
    patterns,
    personal_data,
    secrets,
    settings,
)
from goldcase.redaction.document import Document
from goldcase.redaction.house_rules import phrases
from goldcase.redaction.languages import words_of
from goldcase.redaction.spans import Rank, Span

DETECTORS = (
    settings,
    forms,
    patterns,
    secrets,
    links,
    facts,
    codes,
    addresses,
    names,
    employers,
    personal_data,
    known_words,
)
CONTEXT_CHARACTERS = 60
COUNTRY_SCORE = 0.85
"""A country's number counts when it has its context word and passes its checksum, or has a form of its own."""

_BY_ENTITY_NAME = {"POST|PLZ": "ADDRESS", "VEHICLE|PLATE|KFZ": "DEVICE", "BANK|ABA": "BANK", "": "GOVERNMENT_ID"}
_PRESIDIO_NAMES = {
    "PHONE_NUMBER": "PHONE",
    "EMAIL_ADDRESS": "EMAIL",
    "CREDIT_CARD": "CARD",
    "IBAN_CODE": "BANK",
    "IP_ADDRESS": "IP",
}


def detect(document: Document) -> Iterator[Span]:
    rules = document.rules
    engine, own, countries = _engine(tuple(rules.settings.recognizers), rules.root)
    # Seventy more recognizers on every ticket would double the time, and without its context word none counts.
    words = {word.key for word in document.words}
    wanted = [entity for entity, context in countries.items() if any(words.issuperset(phrase) for phrase in context)]
    for found in engine.analyze(document.text, "en", [*own, *wanted], nlp_artifacts=document):
        if isinstance(found, Span):
            yield found
            continue
        entity, about = found.entity_type, found.recognition_metadata
        name = about[RecognizerResult.RECOGNIZER_NAME_KEY]
        if entity in own:
            entity = _PRESIDIO_NAMES.get(entity) or regex.sub(r"[^A-Z]+", "_", entity.upper()).strip("_")[:30] or "ID"
            yield Span(entity, found.start, found.end, Rank.YOUR_REMOVAL, name, found.score)
        elif about.get(RecognizerResult.IS_SCORE_ENHANCED_BY_CONTEXT_KEY) and found.score >= COUNTRY_SCORE:
            entity = next(ours for pattern, ours in _BY_ENTITY_NAME.items() if regex.search(pattern, entity))
            yield Span(entity, found.start, found.end, Rank.LIKELY, name, found.score)


def check_recognizers(sources: list[str], root: Path) -> None:
    _engine(tuple(sources), root)


class _ContextWords(ContextAwareEnhancer):
    """Raises a score after one of its recognizer's context words. Presidio's own needs spaCy to read all the text."""

    def __init__(self) -> None:
        super().__init__(0.35, 0.4, 0, 0)  # Presidio's own figures

    def enhance_using_context(
        self,
        text: str,
        raw_results: list[RecognizerResult],
        nlp_artifacts: Any,
        recognizers: list[EntityRecognizer],
        context: Any = None,
    ) -> list[RecognizerResult]:
        context_of = {one.id: tuple(one.context) for one in recognizers if one.context}
        for found in raw_results:
            words = context_of.get(found.recognition_metadata[RecognizerResult.RECOGNIZER_IDENTIFIER_KEY])
            if words and _any_of(words).search(text, max(0, found.start - CONTEXT_CHARACTERS), found.start):
                raised = max(found.score + self.context_similarity_factor, self.min_score_with_context_similarity)
                found.score = min(raised, self.MAX_SCORE)
                found.recognition_metadata[RecognizerResult.IS_SCORE_ENHANCED_BY_CONTEXT_KEY] = True
        return raw_results


@cache
def _any_of(words: tuple[str, ...]) -> regex.Pattern[str]:
    return phrases(words) or regex.compile("(?!)")


@cache
def _engine(sources: tuple[str, ...], root: Path) -> tuple[AnalyzerEngine, list[str], dict[str, list[list[str]]]]:
    """The engine, the entities that are always sought, and the context words of each country's entity."""
    own: list[EntityRecognizer] = [Detector(module.__name__.rpartition(".")[2], module.find) for module in DETECTORS]
    own += [recognizer for source in sources for recognizer in _load(source, root)]
    entities = list(dict.fromkeys(entity for recognizer in own for entity in recognizer.supported_entities))
    classes: list[Any] = [getattr(predefined_recognizers, name) for name in predefined_recognizers.__all__]
    national = [one() for one in classes if getattr(one, "COUNTRY_CODE", None) and hasattr(one, "PATTERNS")]
    national = [recognizer for recognizer in national if recognizer.supported_entities[0] not in entities]
    for recognizer in own + national:
        recognizer.supported_language = "en"  # mail mixes languages, so every recognizer reads all of it
    engine = AnalyzerEngine(
        RecognizerRegistry(own + national),
        NoOpNlpEngine([{"lang_code": "en", "model_name": ""}]),
        context_aware_enhancer=_ContextWords(),
    )
    countries = {one.supported_entities[0]: [*filter(None, map(words_of, one.context or []))] for one in national}
    return engine, entities, countries


def _load(source: str, root: Path) -> list[EntityRecognizer]:
    """From a YAML file in Presidio's form, or a class named as `module:Class` or `file.py:Class`."""
    try:
        if source.endswith((".yaml", ".yml")):
            listed = YAML(typ="safe").load(root / source)["recognizers"]
            return [recognizer for entry in listed if entry.get("enabled", True) for recognizer in _from_yaml(entry)]
        place, _, name = source.rpartition(":")
        if place.endswith(".py"):
            spec = importlib.util.spec_from_file_location(Path(place).stem, root / place)
            assert spec and spec.loader
            spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        else:
            module = importlib.import_module(place or predefined_recognizers.__name__)
        recognizer = getattr(module, name)()
        if not isinstance(recognizer, EntityRecognizer):
            raise TypeError("it is not a Presidio EntityRecognizer")
        return [recognizer]
    except Exception as error:
        raise BadInput(
            f"redaction.recognizers: {source} cannot be loaded ({type(error).__name__}: {error}). "
            "Give a Presidio YAML file, or a class as `file.py:Class` or `module:Class`."
        ) from None


def _from_yaml(entry: dict[str, Any]) -> list[EntityRecognizer]:
    """Presidio has two forms of entry: one for a single recognizer, and one for its registry's file."""
    if entry.get("type") == "predefined":
        return [getattr(predefined_recognizers, entry.get("class_name", entry["name"]))()]
    plain = {key: value for key, value in entry.items() if key not in ("type", "enabled", "supported_languages")}
    by_language = [one for one in entry.get("supported_languages") or [] if isinstance(one, dict)]
    plain["context"] = [
        *(entry.get("context") or []),
        *(word for one in by_language for word in one.get("context") or []),
    ]
    registry = RecognizerRegistry()
    registry.add_pattern_recognizer_from_dict(plain)
    for pattern in plain.get("patterns", []):
        regex.compile(pattern["regex"])
    return list(registry.recognizers)
