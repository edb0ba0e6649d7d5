"""What detectors return, and the order of precedence among them."""

from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import Any

KEEP = "KEEP"
"""The entity of a span that explains why its text may stay."""


class Rank(IntEnum):
    """Where spans overlap, the one that comes first here wins."""

    TOKEN = auto()
    """Keeps a token that the text already holds."""
    WITHHELD = auto()
    """Text that no model can read."""
    VALIDATED = auto()
    """A card or IBAN whose checksum holds."""
    YOUR_REMOVAL = auto()
    YOUR_KEEP = auto()
    CERTAIN = auto()
    """A field's value, a mail address, a phone number, a secret or a birth date."""
    FACT = auto()
    """Keeps amounts, dates, quantities, labelled error codes and the company's name."""
    LABELLED = auto()
    """A value that its label, the question before it or the layout gives away."""
    PRODUCT_PHRASE = auto()
    """Keeps two words that many customers write about as a thing, or a product that the fixtures name."""
    FULL_NAME = auto()
    PRODUCT = auto()
    """Keeps one such word, or a value of a state field."""
    LIKELY = auto()
    """What the models take for a person, an address, a phone number or a secret."""
    EXPLAINED = auto()
    """Keeps what many customers write, and codes that read as a version, a model or a program's symbol."""
    UNKNOWN = auto()
    """Anything else that is shaped like a code, or may be a name."""


@dataclass(eq=False, repr=False)
class Span:
    """Has what Presidio's engine asks of a `RecognizerResult`. As a subclass, it would cost `verify` a slow import."""

    entity_type: str
    start: int
    end: int
    rank: Rank
    recognizer: str
    score: float = 1.0
    """The chance that the text is personal, where a model gave one."""
    doubt: float = 0.0
    """On a kept span, the chance that it is personal all the same."""
    form: str = ""
    """Which part of the value is written, such as `first` or `last4`."""
    identity: str = ""
    """Equal for two spans of one value. Empty until the tokens are numbered."""
    value: str = ""
    part_of: str = ""
    """The longer value that this one shortens, as `5531` does `A-5531`."""
    recognition_metadata: dict[str, str] = field(default_factory=dict)
    analysis_explanation: Any = None

    def contained_in(self, other: object) -> bool:
        """Presidio's engine drops a result that lies inside another. Choosing is the resolver's job."""
        return False


def keep(start: int, end: int, rank: Rank, reason: str, doubt: float = 0.0) -> Span:
    return Span(KEEP, start, end, rank, reason, doubt=doubt)
