"""goldcase.yaml. docs/settings.md describes each setting."""

import re
import zoneinfo
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator
from ruamel.yaml import YAML, YAMLError

from goldcase.errors import BadInput
from goldcase.schemas import label
from goldcase.schemas.documents import Strict, explain
from goldcase.schemas.run import Dimension
from goldcase.schemas.tools import Knowledge, Severity, Tool

FILE_NAME = "goldcase.yaml"
FORMAT = 1


def _compiles(pattern: str) -> str:
    try:
        if re.compile(pattern).match(""):
            raise ValueError("this pattern matches empty text, so it would match everywhere")
    except re.error as error:
        raise ValueError(f"not a regular expression ({error})") from None
    return pattern


def _known_zone(name: str) -> str:
    try:
        zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("not a time zone; write it like Europe/Berlin") from None
    return name


def _share(value: Any) -> Any:
    return float(value.strip("% ")) / 100 if isinstance(value, str) and value.endswith("%") else value


def _one_or_more(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Share = Annotated[float, BeforeValidator(_share), Field(ge=0, le=1)]
Pattern = Annotated[str, AfterValidator(_compiles)]
Words = Annotated[list[str], BeforeValidator(_one_or_more)]
Preset = Literal["starter", "threads", "smoke", "adversarial"]


class Section(Strict):
    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, value: Any) -> Any:
        return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else value


class FileOptions(Section):
    date_order: Literal["day-first", "month-first"] | None = None
    timezone: Annotated[str, AfterValidator(_known_zone)] = "UTC"
    encoding: str | None = None
    sheet: str | None = None


class MessageMapping(Section):
    """Where a record keeps some of its messages. Values are dotted paths; `a|b` takes the first that is there."""

    path: str = "."
    body: str | None = None
    html: str | None = None
    sent_at: str | None = None
    sender: str | None = None
    sender_name: str | None = None
    author_id: str | None = None
    to: str | None = None
    cc: str | None = None
    attachments: str | None = None
    role: Literal["customer", "agent", "note"] | None = None
    customer_when: dict[str, list[Any]] = Field(default_factory=dict)
    agent_when: dict[str, list[Any]] = Field(default_factory=dict)
    note_when: dict[str, list[Any]] = Field(default_factory=dict)
    note_unless: dict[str, list[Any]] = Field(default_factory=dict)
    maybe_private_when: dict[str, list[Any]] = Field(default_factory=dict)
    skip_when: dict[str, list[Any]] = Field(default_factory=dict)


class Zendesk(Section):
    url: str
    since: date | None = None
    client_id_env: str = "ZENDESK_CLIENT_ID"
    client_secret_env: str = "ZENDESK_CLIENT_SECRET"
    token_env: str = "ZENDESK_OAUTH_TOKEN"


class Sql(Section):
    query: str
    url_env: str = "GOLDCASE_SQL_URL"


class Source(FileOptions):
    path: str | None = None
    zendesk: Zendesk | None = None
    sql: Sql | None = None
    map: dict[str, str] = Field(default_factory=dict)
    messages: list[MessageMapping] = Field(default_factory=list)
    roles: dict[str, Literal["customer", "agent", "note"]] = Field(default_factory=dict)
    skip_when: dict[str, list[Any]] = Field(default_factory=dict)
    invented: bool = False

    @model_validator(mode="before")
    @classmethod
    def _a_path_is_enough(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _has_one_origin(self) -> "Source":
        if sum(origin is not None for origin in (self.path, self.zendesk, self.sql)) != 1:
            raise ValueError("a source needs exactly one of `path`, `zendesk` and `sql`")
        return self


class Company(Section):
    names: Words = Field(default_factory=list)
    domains: Words = Field(default_factory=list)
    staff: Words = Field(default_factory=list)
    addresses: Words = Field(default_factory=list)

    def owns(self, host: str) -> bool:
        return any(f".{host.lower()}".endswith(f".{domain.lower().lstrip('@')}") for domain in self.domains)


class Policy(Section):
    path: str = "policy"
    version: str | None = None
    governs: dict[str, Words] = Field(default_factory=dict)


class NamedPeriod(Section):
    start: date
    end: date

    @model_validator(mode="after")
    def _runs_forwards(self) -> "NamedPeriod":
        if self.end < self.start:
            raise ValueError("`end` is before `start`")
        return self


class Rule(Section):
    """Holds for a ticket when every part that is given holds."""

    text: Pattern | None = None
    tags: Words = Field(default_factory=list)
    intents: Words = Field(default_factory=list)
    state: dict[str, Words] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _says_something(self) -> "Rule":
        if not (self.text or self.tags or self.intents or self.state):
            raise ValueError("a rule needs `text`, `tags`, `intents` or `state`")
        return self


class Sampling(Section):
    size: int = Field(default=300, ge=1, le=20_000)
    seed: int = Field(default=0, ge=0, lt=2**63)
    preset: Preset | None = None
    lookback_days: int = Field(default=365, ge=1, le=36_500)
    periods: int = Field(default=4, ge=3, le=24)
    named_periods: dict[str, NamedPeriod] = Field(default_factory=dict)
    floor: int = Field(default=2, ge=1)
    volume_share: Share = 0.5
    tail_share: Share = 0.3
    tail_rules: dict[str, Rule] = Field(default_factory=dict)
    money_limit: float = Field(default=1000, gt=0)
    later_cut_share: Share = 0.2
    one_per_customer: bool = True
    rotation_share: Share = 0.125
    reserve_share: Share = 0.05


class SideTable(FileOptions):
    path: str
    key: str
    on: str = "customer.id"
    valid_from: str | None = None
    unchanging: bool = False
    state: dict[str, str] = Field(default_factory=dict)
    fixture: str | None = None
    columns: Words = Field(default_factory=list)

    @model_validator(mode="after")
    def _cannot_see_the_future(self) -> "SideTable":
        if not self.valid_from and not self.unchanging:
            raise ValueError(
                "name the column that dates each row in `valid_from`, or set `unchanging: true` if no value in the "
                "table can have changed since a ticket arrived"
            )
        if self.fixture and not self.columns:
            raise ValueError("list the `columns` that go into the fixture")
        return self


class State(Section):
    by: Words | None = None
    history: bool | None = None
    bins: dict[str, list[float]] = Field(default_factory=dict)
    tables: list[SideTable] = Field(default_factory=list)


class Intents(Section):
    rules: dict[str, Rule] = Field(default_factory=dict)
    examples: dict[str, Words] = Field(default_factory=dict)
    rename: dict[str, str] = Field(default_factory=dict)
    groups: int | None = Field(default=None, ge=2, le=200)


class AddedLanguage(Section):
    spacy_model: str
    cues: str = ""


class Redaction(Section):
    keep: Words = Field(default_factory=list)
    remove: Words = Field(default_factory=list)
    patterns: dict[Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z_]{0,30}$")], Pattern] = Field(default_factory=dict)
    languages: list[Literal["en", "de", "fr", "es"]] = Field(default=["en", "de", "fr", "es"])
    added_languages: dict[Annotated[str, Field(pattern=r"^[a-z]{2,3}$")], AddedLanguage] = Field(default_factory=dict)
    recognizers: Words = Field(default_factory=list)


class Labelling(Section):
    labellers: Words = Field(default_factory=list)
    double_share: Share = 0.2
    minutes_per_case: float = Field(default=5.5, gt=0)


class Model(Section):
    """A language model behind an OpenAI-compatible endpoint."""

    url: Annotated[str, Field(pattern=r"^https?://")] | None = None
    name: str | None = None
    key_env: str = "GOLDCASE_MODEL_KEY"

    @model_validator(mode="after")
    def _is_named(self) -> "Model":
        if self.url and not self.name:
            raise ValueError("`url` needs the model's `name`")
        return self


class Judge(Section):
    votes: int = Field(default=3, ge=1, le=15)
    workers: int = Field(default=4, ge=1, le=64)
    timeout: float = Field(default=60, gt=0)
    requests_per_minute: float | None = Field(default=None, gt=0)
    input_price: float | None = Field(default=None, ge=0)
    output_price: float = Field(default=0, ge=0)
    options: dict[str, Any] = Field(default_factory=dict)
    sample: int = Field(default=40, ge=20, le=40)


class DimensionGate(Section):
    allow: int = Field(default=0, ge=0)
    floor: Share = 0


class Gate(Section):
    floors: dict[str, Share] = Field(default_factory=dict)
    quarantine: Words = Field(default_factory=list)
    min_scored_share: Share = 0.75
    dimensions: dict[Dimension, DimensionGate] = Field(default_factory=dict)
    blocking_severity: Severity = "low"


def _host(entry: str) -> str:
    """`host` or `host:port`, from either or from a URL."""
    parts = urlsplit(entry if "://" in entry else f"//{entry}")
    if not re.fullmatch(r"(?:\*\.)?[\w.:-]+", parts.hostname or "") or parts.port == 0:
        raise ValueError("write a host as `models.example.com`, `*.example.com` or `localhost:8000`")
    return parts.netloc.rpartition("@")[2].lower()


class Replay(Section):
    allow_hosts: Annotated[list[Annotated[str, AfterValidator(_host)]], BeforeValidator(_one_or_more)] | None = None
    allow_read: Words = Field(default_factory=list)
    allow_write: Words = Field(default_factory=list)
    pass_env: Words = Field(default_factory=list)


class Monitor(Section):
    agents: Words = Field(default_factory=list)
    handover_tools: Words = Field(default_factory=list)
    weeks: int = Field(default=12, ge=1, le=520)
    max_correction_rate: Share = 0.03
    schedule: str = "0 7 * * 1"


class Settings(Section):
    format: Literal[1] = 1
    sources: list[Source] = Field(default_factory=list)
    training: Words = Field(default_factory=list)
    policy: Policy = Field(default_factory=Policy)
    company: Company = Field(default_factory=Company)
    sampling: Sampling = Field(default_factory=Sampling)
    sets: dict[str, Sampling] = Field(default_factory=dict)
    owners: dict[str, Annotated[str, Field(min_length=1, max_length=60)]] = Field(default_factory=dict)
    state: State = Field(default_factory=State)
    intents: Intents = Field(default_factory=Intents)
    redaction: Redaction = Field(default_factory=Redaction)
    tools: list[Tool] = Field(default_factory=list)
    rules: list[label.Rule] = Field(default_factory=list)
    knowledge: Knowledge = Field(default_factory=Knowledge)
    replay: Replay = Field(default_factory=Replay)
    labelling: Labelling = Field(default_factory=Labelling)
    model: Model = Field(default_factory=Model)
    judge: Judge = Field(default_factory=Judge)
    scores: str = ""
    gate: Gate = Field(default_factory=Gate)
    monitor: Monitor = Field(default_factory=Monitor)
    retention_days: int = Field(default=90, ge=0)
    schedule: str = "0 6 1 1,4,7,10 *"
    dask_scheduler: str | None = None

    def sampling_for(self, set_name: str) -> Sampling:
        own = self.sets.get(set_name, Sampling())
        return self.sampling.model_copy(update={name: getattr(own, name) for name in own.model_fields_set})


def load(path: Path) -> Settings:
    try:
        document = YAML(typ="safe").load(path.read_bytes())
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        hint = "a setting is given twice" if "Duplicate" in type(error).__name__ else "indent with spaces, not tabs"
        raise BadInput(f"{path}{line}: not valid YAML. Save it as UTF-8 and check that line ({hint}).") from None
    try:
        return Settings.model_validate(document or {})
    except ValidationError as error:
        raise BadInput(f"{path}: {explain(error, Settings)}") from None
