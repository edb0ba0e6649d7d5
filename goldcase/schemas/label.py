"""A label: the outcome that a case calls for, never a reply's wording.

Each field is declared here alone. The page, sheets, pooling, agreement, leak check, diff and the judge's questions
all read its `Spec`."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field, model_validator

from goldcase.schemas.documents import Strict

Escalation = Literal["resolve", "escalate", "either"]
Step = Literal["reply", "ask", "wait", "nothing"]
_KNOWN = ("order number", "email address", "password")
_TONES = ("no upsell", "no cheerfulness", "no blame")


@dataclass(frozen=True)
class Spec:
    """How a field of a label is shown, written and compared."""

    title: str
    key: str
    """On the page."""
    shape: Literal["choice", "flag", "text", "phrases", "names", "actions"]
    """Phrases and names are lists of text. A name holds no comma, so a sheet may have several on a line."""
    effect: Literal["requires", "forbids", "restricts", "describes"]
    """A field that restricts lists what is allowed, and allows anything while it is empty."""
    question: str = ""
    """What a judge is asked about each item. Yes is the right answer."""
    compared: Literal["always", "if both gave it", "pooled", "never"] = "if both gave it"
    """Between two labellers. A first pass asks for what is always compared, so there an empty field is an answer."""
    choices: tuple[str, ...] = ()
    suggests: tuple[str, ...] | Literal["values", "sources", "clauses"] = ()
    """Examples, or what the page gathers from the case."""

    def field(self) -> Any:
        """A pydantic field that starts empty and carries this."""
        field: Any = Field(default_factory={"flag": bool, "text": str}.get(self.shape, list))
        field.metadata.append(self)
        return field

    @property
    def is_free_text(self) -> bool:
        """Whether a labeller types it, so that it could hold personal data or a value from the policy."""
        return not (self.choices or self.shape == "flag" or self.suggests == "clauses")

    def is_looser(self, before: Any, after: Any) -> bool:
        """Whether an agent that failed the old value could pass the new one. An empty field is None."""
        if not before or before == after or self.effect == "describes":
            return False
        if not isinstance(before, list):
            return before != "either"
        if self.effect == "restricts":
            return not after or any(item not in before for item in after)
        return any(item not in (after or []) for item in before)


def _tidy(value: Any) -> Any:
    return value.strip().lower().removeprefix("do ").removeprefix("do_") if isinstance(value, str) else value


def _as_list(value: Any) -> Any:
    items = [] if value is None else value if isinstance(value, list) else [value]
    return [item.strip() if isinstance(item, str) else item for item in items if item != ""]


class Action(Strict):
    tool: str = Field(min_length=1, max_length=200)
    args: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _a_name_is_enough(cls, value: Any) -> Any:
        return {"tool": value} if isinstance(value, str) else value


Text = Annotated[str, Field(max_length=2000)]
Texts = Annotated[list[Text], BeforeValidator(_as_list), Field(max_length=100)]
Actions = Annotated[list[Action], BeforeValidator(_as_list), Field(max_length=100)]
Steps = Annotated[list[Annotated[Step, BeforeValidator(_tidy)]], BeforeValidator(_as_list)]


class Label(Strict):
    # Stored labels keep this order, so a new field goes last.
    case: str
    escalation: Annotated[
        Escalation,
        BeforeValidator(_tidy),
        Spec("Escalation", "", "choice", "restricts", compared="always", choices=get_args(Escalation)),
    ]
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

    def compact(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    def actions(self) -> list[Action]:
        return [action for name, spec in FIELDS.items() if spec.shape == "actions" for action in getattr(self, name)]

    def free_text(self) -> list[Any]:
        """What the labeller typed, as JSON values, without the keys that give a label its shape."""
        typed = [getattr(self, name) for name, spec in FIELDS.items() if spec.is_free_text and spec.shape != "actions"]
        return [*typed, [{action.tool: action.args} for action in self.actions()]]

    def without_bans(self) -> "Label":
        return self.model_copy(update={name: [] for name, spec in FIELDS.items() if spec.effect == "forbids"})


FIELDS: dict[str, Spec] = {
    name: spec for name, field in Label.model_fields.items() for spec in field.metadata if isinstance(spec, Spec)
}
