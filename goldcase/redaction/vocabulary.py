"""The company's own words, learned from its tickets: what several customers write is no one's personal data."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson
import regex

from goldcase import files
from goldcase.redaction.fields import is_personal
from goldcase.redaction.languages import Cues
from goldcase.redaction.lexicon import look_up
from goldcase.schemas.calls import parsed
from goldcase.schemas.documents import leaves
from goldcase.schemas.ticket import Ticket
from goldcase.text import hosts, markers

if TYPE_CHECKING:
    import polars as pl

FORMAT = 1
METHOD = 2
"""Raised when the same tickets teach something new, so that a stored vocabulary is learned again."""
CUSTOMERS = 3
"""How many must write a term. Tickets that name no customer may all be one person's, so it takes five of those."""
UNNAMED_CUSTOMER = 0.6
MOST_TICKETS, MOST_CHARACTERS = 20_000, 2_000
"""Learning reads this many tickets, and this much of each, so its cost does not grow with the history."""
FEW_VALUES = 20
_AS_CODE, _AS_SITE = "code:", "site:"

TERM = r"[\p{L}\p{M}0-9]+(?:[-_./][\p{L}\p{M}0-9]+)*"
_ADDRESSED = rf"(?im)(?:^[> ]*{markers.GREETING}[ ,]+|{markers.CLOSING}[,.!]*\s+)(\p{{L}}+(?: \p{{L}}+)?)[ ,.!]*$"


@dataclass(frozen=True)
class Vocabulary:
    """Terms of one or two words, as hashes, so that the stored counts spell out nothing of a ticket."""

    common: frozenset[str] = frozenset()
    things: frozenset[str] = frozenset()
    """Written after an article, as `the Harper` is. No one writes of a person so."""

    def is_common(self, term: str) -> bool:
        return bool(self.common) and _digest(term) in self.common

    def is_thing(self, term: str) -> bool:
        return bool(self.things) and _digest(term) in self.things

    def is_code(self, term: str) -> bool:
        """Only in capitals: the systems' MIA is an airport, and Mia is still a person."""
        return term.isupper() and self.is_common(f"{_AS_CODE}{term}")

    def is_site(self, host: str) -> bool:
        return self.is_common(f"{_AS_SITE}{host}")

    def __or__(self, other: "Vocabulary") -> "Vocabulary":
        return Vocabulary(self.common | other.common, self.things | other.things)

    @classmethod
    def of(cls, common: Iterable[str], things: Iterable[str] = ()) -> "Vocabulary":
        hashed = frozenset(map(_digest, things))
        return cls(frozenset(map(_digest, common)) | hashed, hashed)

    def save(self, path: Path, source: str = "") -> None:
        """`source` is a fingerprint of what it was learned from."""
        terms = {"common": sorted(self.common), "things": sorted(self.things)}
        files.write(path, orjson.dumps({"format": FORMAT, "source": source, **terms}))

    @staticmethod
    def source(path: Path) -> str:
        return str(orjson.loads(path.read_bytes()).get("source", "")) if path.exists() else ""

    @classmethod
    def load(cls, path: Path) -> "Vocabulary":
        stored = orjson.loads(path.read_bytes()) if path.exists() else {"common": [], "things": []}
        return cls(frozenset(stored["common"]), frozenset(stored["things"]))


def from_documents(texts: Iterable[str], cues: Cues) -> Vocabulary:
    """The policy and the tools are the company's own writing. They may name a colleague too, so names do not count."""
    text = "\n".join(texts).lower()
    terms = set(regex.findall(TERM, text))
    things = regex.findall(rf"(?<=\b(?:{'|'.join(sorted(cues.articles))}) ){TERM}", text)
    public = [term for term in terms if _may_be_public(term) and not term.isdigit()]
    common = [*filter(_is_no_name, public), *(f"{_AS_SITE}{host}" for host in regex.findall(hosts.IN_LINK, text))]
    return Vocabulary.of(common, filter(_is_no_everyday_word, set(things).intersection(public)))


def from_tickets(tickets: Iterable[Ticket], cues: Cues) -> Vocabulary:
    import polars as pl

    rows, states, recorded, linking = [], [], [], []
    for ticket in tickets:
        customer = _customer_of(ticket)
        writer = (customer or ticket["id"], 1.0 if customer else UNNAMED_CUSTOMER)
        said = [message["body"][:MOST_CHARACTERS] for message in ticket["messages"] if message["role"] == "customer"]
        # Staff are known by their own messages: they introduce themselves at the start, and sign at the end.
        staff = [message["body"] for message in ticket["messages"] if message["role"] != "customer"][:3]
        signed = "\n".join(body[:200] + "\n" + body[-200:] for body in staff)
        names = [ticket.get("customer", {}).get("name") or "", *(one.get("from", "") for one in ticket["messages"][:4])]
        text = "\n".join([ticket.get("subject", ""), *said])[:MOST_CHARACTERS]
        rows.append((*writer, text, signed, " ".join(name.partition("<")[0] for name in names)))
        linking += [(*writer, body) for body in said if "://" in body or "www." in body]
        states += [(*writer, name, value) for name, value in _texts_in(ticket.get("state", {}))]
        recorded += [(*writer, term) for term in _terms_of_systems(ticket.get("calls", []))]
    writers = {"writer": pl.String, "weight": pl.Float64}
    frame = pl.DataFrame(rows, writers | dict.fromkeys(("text", "signed", "names"), pl.String), orient="row")
    state = pl.DataFrame(states, writers | {"field": pl.String, "term": pl.String}, orient="row")
    systems = pl.DataFrame(recorded, writers | {"term": pl.String}, orient="row")
    links = pl.DataFrame(linking, writers | {"body": pl.String}, orient="row")
    return _from_text(frame, cues) | _from_state(state) | _from_systems(systems) | _from_links(links)


def _from_text(frame: "pl.DataFrame", cues: Cues) -> Vocabulary:
    import polars as pl

    term, ticket = pl.col("term"), pl.col("ticket")
    personal_labels = [word for word, entity in cues.labels.items() if entity not in ("FACT", "BARCODE")]
    # Marks and line ends are terms too, so that no pair of words reaches across them.
    unquoted = (pl.col("text") + "\n").str.replace_all(r"(?m)^>.*$|\S*(?:@|://)\S*", "|").str.to_lowercase()
    uses = (
        frame.with_row_index("ticket")
        .select("ticket", "writer", "weight", term=unquoted.str.extract_all(rf"{TERM}|[\n,.;!?|]"))
        .explode("term")
        .with_columns(before=pl.when(ticket == ticket.shift()).then(term.shift()).otherwise(pl.lit("")))
        .with_columns(after=term.shift(-1), label=pl.when(~pl.col("before").is_in(cues.fillers)).then("before"))
        .with_columns(label=pl.col("label").forward_fill(2), is_thing=pl.col("before").is_in(cues.articles))
    )
    addressed = pl.concat_str("text", "signed", separator="\n").str.extract_all(_ADDRESSED).list.join(" ")
    people = pl.concat_str("names", addressed, separator=" ").str.to_lowercase().str.extract_all(r"\p{L}+")
    is_labelled = pl.col("label").is_in([*personal_labels, *cues.numbering, *cues.titles])
    # A word that opens a line and is its only one is most often a name, signed or given as an answer.
    is_alone = (
        pl.col("before").is_in(["", "\n"])
        & pl.col("after").str.contains(r"^(?:\n|[0-9]+)$")
        & term.str.contains(r"^\p{L}+$")
    )
    as_personal = _writers_of(
        pl.concat(
            [
                frame.select("writer", "weight", term=people).explode("term"),
                uses.filter(is_labelled | is_alone, ~pl.col("is_thing")).select("writer", "weight", "term"),
            ]
        ),
        at_least=0,
    )
    written, as_thing = _writers_of(uses), _writers_of(uses.filter("is_thing"))
    numbers = uses.filter(term.str.contains(r"^[0-9]+$")).group_by(term.str.len_chars()).agg(n=term.n_unique())
    crowding = {digits: count / 10 ** min(digits, 9) for digits, count in numbers.iter_rows()}

    def stands_out(term: str, writers: float) -> bool:
        # Where most numbers of a length are in use, as postcodes and PINs are, a few customers share one by chance.
        by_chance = 50 * crowding.get(len(term), 0) if term.isdigit() else 0
        return _may_be_public(term) and writers - 2 * as_personal.get(term, 0) >= CUSTOMERS + int(by_chance) - 0.01

    common = [term for term, writers in written.items() if stands_out(term, writers) and _is_no_name(term)]
    things = [term for term, writers in as_thing.items() if stands_out(term, writers) and _is_no_everyday_word(term)]
    # A pair counts where its first word would not stay on its own: `Harper sofa`, `QL 482`.
    openers = [term for term in written if term.isalpha() and (not look_up(term).ordinary or look_up(term).listed)]
    pairs = uses.filter(term.is_in(openers)).with_columns(term=pl.concat_str(term, "after", separator=" "))
    things += [pair for pair in _writers_of(pairs.filter("is_thing")) if _names_a_thing(pair)]
    common += [pair for pair in _writers_of(pairs) if _names_a_thing(pair) and _is_no_person(pair, as_personal)]
    return Vocabulary.of(common, things)


def _from_state(state: "pl.DataFrame") -> Vocabulary:
    """A field with few values holds levels, plans or regions. Everyday words need no second customer to show it."""
    import polars as pl

    few = state.filter(pl.col("term").n_unique().over("field") <= FEW_VALUES)
    shared = _writers_of(few)
    values = [value for value in few["term"].unique() if _may_be_public(value)]
    everyday = [value for value in values if all(look_up(word).ordinary for word in value.split())]
    return Vocabulary.of([value for value in values if value in shared and _is_no_name(value)], everyday)


def _from_systems(uses: "pl.DataFrame") -> Vocabulary:
    """What the records of many customers hold is the systems' own, but a key may be a colleague's login."""

    def is_a_field(term: str) -> bool:
        return "_" in term and not any(look_up(part).given and look_up(part).namelike for part in term.split("_"))

    terms = [term for term in _writers_of(uses) if term.startswith(_AS_CODE) or is_a_field(term) or _is_no_name(term)]
    return Vocabulary.of(terms, filter(_is_no_everyday_word, terms))


def _from_links(messages: "pl.DataFrame") -> Vocabulary:
    """Signatures and quotes do not count: they spread one person's site over many customers' mail."""
    import polars as pl

    from goldcase.text.own_words import own_words

    if messages.is_empty():
        return Vocabulary()
    found = own_words(pl.col("body")).str.to_lowercase().str.extract_all(hosts.IN_LINK)
    uses = messages.with_columns(term=found).explode("term").with_columns(pl.col("term").str.extract(hosts.IN_LINK))
    return Vocabulary.of(f"{_AS_SITE}{host}" for host in _writers_of(uses))


def _writers_of(uses: "pl.DataFrame", at_least: float = CUSTOMERS - 0.01) -> dict[str, float]:
    import polars as pl

    counts = uses.drop_nulls("term").unique(["term", "writer"]).group_by("term").agg(pl.col("weight").sum().round(2))
    return dict(counts.filter(pl.col("weight") >= at_least).iter_rows())


def _may_be_public(term: str) -> bool:
    """A phone or card number is no product, however many write it."""
    return sum(map(str.isdigit, term)) < 7 or bool(regex.match(r"\p{L}", term))


def _is_no_name(term: str) -> bool:
    """Being common is no sign for a word that could be a name: a colleague's is in hundreds of tickets."""
    parts = [look_up(part) for part in regex.findall(r"\p{L}{3,}", term)]
    return not any(part.namelike and (part.given or not part.ordinary) for part in parts)


def _is_no_everyday_word(term: str) -> bool:
    """Many write of `the bill`, and Bill is still a person."""
    return not look_up(term).ordinary


def _names_a_thing(pair: str) -> bool:
    second = pair.partition(" ")[2]
    entry = look_up(second)
    is_a_noun = second.isalnum() and not (entry.function or second.endswith(("ed", "ly")) or entry.zipf > 5.3)
    return _may_be_public(pair) and (is_a_noun or any(map(str.isdigit, second)))


def _is_no_person(pair: str, as_personal: Mapping[str, float]) -> bool:
    first, second = pair.split(" ")
    entry = look_up(second)
    return first not in as_personal and (not second.isalpha() or (entry.ordinary and not entry.listed))


def _customer_of(ticket: Ticket) -> str:
    customer = ticket.get("customer", {})
    sender = next((message.get("from") for message in ticket["messages"] if message["role"] == "customer"), "")
    return (customer.get("id") or customer.get("email") or sender or customer.get("name") or "").lower()


def _texts_in(state: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [(name, value.lower()) for name, value in state.items() if isinstance(value, str) and not is_personal(name)]


def _terms_of_systems(calls: list[dict[str, Any]]) -> set[str]:
    """The names of tools and fields, and short codes such as an airport's. A key with a long number is an id."""
    found = leaves([{call["tool"]: [call["args"], parsed(call.get("result"))]} for call in calls])
    terms = set[str]()
    for path, value in found:
        terms.update(path)
        if isinstance(value, str) and len(value) == 3 and value.isupper() and not is_personal(path[-1]):
            terms.add(f"{_AS_CODE}{value}")
    return {term.lower() for term in terms if regex.fullmatch(rf"(?:{_AS_CODE})?[\p{{L}}_]+\d?", term)}


def _digest(term: str) -> str:
    return hashlib.blake2b(term.lower().encode(errors="replace"), digest_size=8).hexdigest()
