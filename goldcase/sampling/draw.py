"""Filling slots with tickets in draw order, and refilling a slot whose ticket is turned away."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from goldcase.overlaps.near_duplicates import NearDuplicates
from goldcase.sampling.allocation import totals
from goldcase.sampling.lines import Candidate, Key, Lines, key_of, supply_of
from goldcase.schemas.manifest import Stratum
from goldcase.table import Table

STRATUM = Stratum._fields
# Where a slot looks once its own stratum has run dry: its cell, its intent, then anywhere.
FALLBACKS = (
    STRATUM,
    ("intent", "state", "kind"),
    ("intent", "state", "is_tail"),
    ("intent", "state"),
    ("intent", "is_tail"),
    ("is_tail",),
    (),
)
SAME_CUSTOMER, NEAR_DUPLICATE = "customer already in the set", "near-identical to another case"
OVERLAP, FOREIGN = "in the training corpus", "language without a model"
LEAKED, BARRED = "failed the leak check twice", "erased"
_NO_ONE = Candidate("", None, "")


class Draw:
    """Alternate `shortlist`, `vet` and `fill` while it is waiting. Tickets are known by their ids."""

    def __init__(
        self,
        rows: Table,
        slots: list[Stratum],
        *,
        one_per_customer: bool,
        has_a_case: Callable[[str], bool] = lambda _: False,
        texts: Iterable[str] = (),
    ) -> None:
        """`has_a_case` and `texts` tell of the customers and the requests that the set has already."""
        supply = supply_of(rows)
        self._lines = Lines(rows, len(supply))
        # Thin strata choose first, since they have no one to spare.
        self._open = sorted(slots, key=lambda slot: (supply[slot], slot))
        self._one_per_customer, self._has_a_case = one_per_customer, has_a_case
        self._customer_of: dict[str, str | None] = {}
        self._customers = Counter[str | None]()
        self._taken_texts = NearDuplicates()
        for text in texts:
            self._taken_texts.add(text)
        self._texts: dict[str, str] = {}
        self._waiting: list[Stratum] = []
        self._hard_tickets = totals(
            {stratum: count for stratum, count in supply.items() if stratum.kind}, lambda stratum: stratum.cell
        )
        self._rounds = 0
        self._few = len(slots) // 30
        self._held_back: set[str] = set()
        self.taken: dict[str, Stratum] = {}
        self.turned_away: dict[str, str] = {}

    @property
    def examined(self) -> list[str]:
        return list(self._texts)

    @property
    def is_waiting(self) -> bool:
        return bool(self._open)

    def passed_over(self) -> Counter[str]:
        held_back = self._held_back - self.taken.keys() - self.turned_away.keys()
        return +(Counter(self.turned_away.values()) + Counter({SAME_CUSTOMER: len(held_back)}))

    def shortlist(self) -> list[str]:
        """The unvetted tickets next in line for the open slots, with spares, since a pass over a corpus is costly."""
        wanted: dict[str, None] = {}
        for slot, count in Counter(self._waiting if self._rounds else self._open).items():
            most = (2 * count + 2) * 3**self._rounds
            quota, repeats = float(most), Counter[str]()
            in_line = (ticket for fields in FALLBACKS for ticket in self._lines.like(slot, fields))
            for ticket_id, _, brief in in_line:
                if ticket_id in self._texts or ticket_id in wanted:
                    continue
                # Most tickets of a word or two are near-duplicates of one another, so they count for little.
                if brief:
                    repeats[brief] += 1
                    if repeats[brief] > most:
                        continue
                wanted[ticket_id] = None
                if (quota := quota - (0.1 if brief else 1)) <= 0:
                    break
            else:
                break
        self._rounds += 1
        return list(wanted)

    def vet(self, texts: Mapping[str, str], excluded: Mapping[str, str]) -> None:
        self._texts.update(texts)
        self.turned_away.update(excluded)

    def fill(self) -> list[str]:
        """Fill as many slots as the vetted tickets allow, and return the tickets newly taken."""
        before = len(self.taken)
        self._fill_tail()
        self._use_spares()
        if not self._waiting:
            for strict in dict.fromkeys((self._one_per_customer, False)):
                self._open = self._fill(self._open, FALLBACKS, strict=strict)
            self._open = []
            self._use_spares()
        self._open += self._waiting
        return list(self.taken)[before:]

    def _use_spares(self) -> None:
        """A few slots are not worth another pass over the corpus: they take vetted spares from their own cell."""
        if self._rounds and len(self._waiting) <= self._few:
            self._waiting = self._fill(self._waiting, FALLBACKS[1:3], strict=self._one_per_customer, waits=False)

    def _fill_tail(self) -> None:
        """A tail slot whose cell has run out of hard tickets trades places with an ordinary slot elsewhere, so that
        neither the cell nor the tail shrinks."""
        hard = [slot for slot in self._open if slot.kind]
        self._waiting, self._open = [], [slot for slot in self._open if not slot.kind]
        dry: set[tuple[str, str]] = set()
        while hard := self._fill(hard, FALLBACKS[:3], strict=self._one_per_customer):
            dry.update(slot.cell for slot in hard)
            spare = self._hard_tickets - Counter(
                slot.cell for slot in (*self.taken.values(), *self._waiting) if slot.kind
            )
            traded = []
            for slot in hard:
                offers = [
                    other for other in self._open if not other.kind and other.cell not in dry and spare[other.cell]
                ]
                if other := max(offers, key=lambda other: spare[other.cell], default=None):
                    self._open.remove(other)
                    spare[other.cell] -= 1
                    traded.append(other._replace(kind=slot.kind))
                self._open.append(slot._replace(kind="") if other else slot)
            hard = traded

    def _fill(
        self, slots: list[Stratum], fallbacks: Sequence[tuple[str, ...]], *, strict: bool, waits: bool = True
    ) -> list[Stratum]:
        """Returns the slots for which no ticket is left. Those that must wait for a vetting are set aside."""
        for fields in fallbacks:
            lines: dict[Key, Iterator[Candidate | None]] = {}
            unfilled = []
            for slot in slots:
                ticket = next(lines.setdefault(key_of(fields, slot), self._line(fields, slot, strict, waits)), _NO_ONE)
                if ticket is None:
                    self._waiting.append(slot)
                elif ticket is _NO_ONE:
                    unfilled.append(slot)
                else:
                    self.taken[ticket.id], self._customer_of[ticket.id] = slot, ticket.customer
                    self._customers[ticket.customer] += 1
                    self._taken_texts.add(self._texts[ticket.id])
            slots = unfilled
        return slots

    def reopen(self, ticket_id: str, reason: str) -> None:
        self._open.append(self.taken.pop(ticket_id))
        self._customers[self._customer_of[ticket_id]] -= 1
        self.turned_away[ticket_id] = reason
        self._rounds = 1

    def _line(self, fields: tuple[str, ...], slot: Stratum, strict: bool, waits: bool) -> Iterator[Candidate | None]:
        """The tickets that may be taken, in order; then None for ever if an unvetted one is next."""
        for ticket in self._lines.like(slot, fields):
            is_vetted = ticket.id in self._texts
            if ticket.id in self.taken or ticket.id in self.turned_away or not (waits or is_vetted):
                continue
            if strict and ticket.customer and (self._customers[ticket.customer] or self._has_a_case(ticket.customer)):
                self._held_back.add(ticket.id)
                continue
            text = self._texts.get(ticket.id, ticket.brief)
            if (text or is_vetted) and self._taken_texts.has(text):
                self.turned_away[ticket.id] = NEAR_DUPLICATE
                continue
            while ticket.id not in self._texts:
                yield None
            yield ticket
