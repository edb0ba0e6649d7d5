"""A label: the outcome that a case calls for, never a reply's wording.

Each field is declared here alone. The page, sheets, pooling, agreement, leak check, diff and the judge's questions
all read its `Spec`."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from goldcase.schemas.actions import Action
from goldcase.schemas.documents import Strict

Escalation = Literal["resolve", "escalate", "either"]
Step = Literal["reply", "ask", "wait", "nothing"]
QUOTING = "quoting"
"""In `get_order before quoting`: giving the customer an amount, a date or a code."""
_KNOWN = ("order number", "email address", "password")
_TONES = ("no upsell", "no cheerfulness", "no blame")


@dataclass(frozen=True)
class Spec:
    """How a field of a label is shown, written and compared."""

    title: str
    key: str
    """On the page."""
    shape: Literal["choice", "flag", "text", "number", "phrases", "names", "actions", "phrase sets", "action sets"]
    """Phrases and names are lists of text. A name holds no comma, so a sheet may have several on a line."""
    effect: Literal["requires", "forbids", "permits", "restricts", "limits", "describes"]
    """A field that restricts lists what is allowed, and allows anything while it is empty."""
    question: str = ""
    """What a judge is asked about each item. Yes is the right answer."""
    compared: Literal["always", "if both gave it", "pooled", "never"] = "if both gave it"
    """Between two labellers. A first pass asks for what is always compared, so there an empty field is an answer."""
    choices: tuple[str, ...] = ()
    suggests: tuple[str, ...] | Literal["values", "sources", "clauses", "tool pairs"] = ()
    """Examples, or what the page gathers from the case."""

    def field(self) -> Any:
        """A pydantic field that starts empty and carries this."""
        field: Any = Field(default_factory={"flag": bool, "text": str, "number": type(None)}.get(self.shape, list))
        field.metadata.append(self)
        return field

    @property
    def is_list(self) -> bool:
        return self.shape not in ("choice", "flag", "text", "number")

    @property
    def is_free_text(self) -> bool:
        """Whether a labeller types it, so that it could hold personal data or a value from the policy."""
        return not (self.choices or self.shape in ("flag", "number") or self.suggests == "clauses")

    def is_looser(self, before: Any, after: Any) -> bool:
        """Whether an agent that failed the old value could pass the new one. An empty field is None."""
        if before == after or self.effect == "describes":
            return False
        if self.effect == "permits":
            # Without any alternative left, a label may require nothing at all.
            emptied = self.shape == "action sets" and not after
            return emptied or not all(any(_implies(new, old) for old in before or []) for new in after or [])
        if before is None:
            return False
        if self.effect == "limits":
            return after is None or after > before
        if not isinstance(before, list):
            return before != "either"
        if self.effect == "restricts":
            return not after or any(item not in before for item in after)
        if self.effect == "forbids":
            return not all(any(_implies(old, new) for new in after or []) for old in before)
        return len(after or []) < len(before) or not all(any(_implies(new, old) for new in after) for old in before)


def _implies(one: Any, other: Any) -> bool:
    """Whether whatever meets one item of a list meets the other too."""
    if isinstance(one, dict):
        narrow, wide = Action.model_validate(one), Action.model_validate(other)
        counts = narrow.times.lies_within(wide.times) if narrow.times and wide.times else narrow.times == wide.times
        return counts and narrow.narrows(wide)
    if isinstance(one, list) and isinstance(one[0], str):
        return set(one) <= set(other)
    return bool(one == other)


def _tidy(value: Any) -> Any:
    return value.strip().lower().removeprefix("do ").removeprefix("do_") if isinstance(value, str) else value


def _as_list(value: Any) -> Any:
    items = [] if value is None else value if isinstance(value, list) else [value]
    return [item.strip() if isinstance(item, str) else item for item in items if item != ""]


def _as_sets(value: Any) -> Any:
    """A plain list is one set: `[a, b]` offers a choice between a and b."""
    items = _as_list(value)
    return [items] if items and not any(isinstance(item, list) for item in items) else items


def _names_two_steps(text: str) -> str:
    if len(words := text.split()) != 3 or words[1].lower() != "before" or words[0] == words[2]:
        raise ValueError(f"write it as `TOOL before OTHER_TOOL`, or `TOOL before {QUOTING}`")
    return f"{words[0]} before {words[2]}"


_LIST = (BeforeValidator(_as_list), Field(max_length=100))
Text = Annotated[str, Field(max_length=2000)]
Texts = Annotated[list[Text], *_LIST]
Actions = Annotated[list[Action], *_LIST]
TextSets = Annotated[list[Annotated[Texts, Field(min_length=1)]], BeforeValidator(_as_sets), Field(max_length=100)]
ActionSets = Annotated[list[Annotated[Actions, Field(min_length=1)]], *_LIST]
Orderings = Annotated[list[Annotated[Text, AfterValidator(_names_two_steps)]], *_LIST]
Steps = Annotated[list[Annotated[Step, BeforeValidator(_tidy)]], *_LIST]
Limit = Annotated[int, Field(ge=0, le=100_000)] | None


class Expectations(Strict):
    """What a label asks of one case, or a rule of many."""

    # Stored labels keep this order, so a new field goes last.
    required_actions: Actions = Spec("Must do", "a", "actions", "requires", compared="always").field()
    forbidden_actions: Actions = Spec("Must not do", "f", "actions", "forbids", compared="always").field()
    ordered: bool = Spec("In this order", "o", "flag", "requires").field()
    must_include: Texts = Spec(
        "Must say", "i", "phrases", "requires", "Does the reply cover this point: {}?", suggests="values"
    ).field()
    must_not_include: Texts = Spec(
        "Must not say", "n", "phrases", "forbids", "Is the reply free of this: {}?", suggests="values"
    ).field()
    must_not_ask: Texts = Spec(
        "Must not ask for", "d", "phrases", "forbids", "Does the reply avoid asking for this: {}?", suggests=_KNOWN
    ).field()
    must_cite: Texts = Spec("Must cite", "z", "phrases", "requires", suggests="sources").field()
    next_steps: Steps = Spec("Allowed next steps", "s", "names", "restricts", choices=get_args(Step)).field()
    routes: Texts = Spec("Allowed routes", "u", "names", "restricts").field()
    tone: Texts = Spec(
        "Tone", "t", "phrases", "requires", "Does the reply keep to this tone: {}?", compared="pooled", suggests=_TONES
    ).field()
    reply_intent: Text = Spec(
        "A good reply", "g", "text", "describes", "Does the reply do this: {}?", compared="never"
    ).field()
    clauses: Texts = Spec("Policy", "c", "names", "describes", compared="pooled", suggests="clauses").field()
    optional_actions: Actions = Spec("May do", "A", "actions", "permits").field()
    alternative_actions: ActionSets = Spec("Or instead", "O", "action sets", "permits").field()
    call_order: Orderings = Spec("One before another", "b", "phrases", "requires", suggests="tool pairs").field()
    max_calls: Limit = Spec("Most calls", "C", "number", "limits").field()
    must_include_any: TextSets = Spec(
        "Must say one of", "I", "phrase sets", "requires", "Does the reply cover one of these: {}?", suggests="values"
    ).field()
    max_words: Limit = Spec("Most words", "W", "number", "limits").field()
    escalation_reasons: Texts = Spec("Reasons to escalate", "E", "names", "restricts").field()

    def compact(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    def ways(self) -> list[list[Action]]:
        """The sets of actions of which the agent must carry out one."""
        return [way for way in (self.required_actions, *self.alternative_actions) if way]

    def allowed_actions(self) -> list[Action]:
        return [*(action for way in self.ways() for action in way), *self.optional_actions]

    def actions(self) -> list[Action]:
        return [*self.allowed_actions(), *self.forbidden_actions]

    def free_text(self) -> list[Any]:
        """What the labeller typed, as JSON values, without the keys that give a label its shape."""
        typed = [
            getattr(self, name) for name, spec in FIELDS.items() if spec.is_free_text and "action" not in spec.shape
        ]
        for action in self.actions():
            typed.append({action.tool: action.args | {name: [one.min, one.max] for name, one in action.ranges.items()}})
        return typed

    def without_bans(self) -> Self:
        return self.model_copy(update={name: [] for name, spec in FIELDS.items() if spec.effect == "forbids"})


class _Head(Strict):
    case: str
    escalation: Annotated[
        Escalation,
        BeforeValidator(_tidy),
        Spec("Escalation", "", "choice", "restricts", compared="always", choices=get_args(Escalation)),
    ]


class Label(Expectations, _Head):
    """pydantic lists the last base's fields first, so a stored label starts with its case."""


class Rule(Expectations):
    """What the settings ask of every case, or of every case of some intents."""

    intents: Texts = Field(default_factory=list)


FIELDS: dict[str, Spec] = {
    name: spec for name, field in Label.model_fields.items() for spec in field.metadata if isinstance(spec, Spec)
}
