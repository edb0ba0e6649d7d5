"""Filling slots with tickets in draw order, and refilling a slot whose ticket is turned away."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from goldcase.overlap.near_duplicates import NearDuplicates
from goldcase.sampling.allocation import totals
from goldcase.schemas.manifest import Stratum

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


def supply_of(frame: pl.DataFrame) -> Counter[Stratum]:
    return Counter({Stratum(*row[:4]): row[4] for row in sorted(frame.group_by(STRATUM).len().iter_rows())})


class Draw:
    """Alternate `shortlist`, `vet` and `fill` while it is waiting. Tickets are known by their row in `frame`."""

    def __init__(
        self,
        frame: pl.DataFrame,
        slots: list[Stratum],
        *,
        one_per_customer: bool,
        customers: Iterable[str | None] = (),
        texts: Iterable[str] = (),
    ) -> None:
        self.frame = frame.sort("draw_order", "id").with_columns(is_tail=pl.col("kind") != "").with_row_index("number")
        supply = supply_of(frame)
        # Thin strata choose first, since they have no one to spare.
        self._open = sorted(slots, key=lambda slot: (supply[slot], slot))
        self._one_per_customer = one_per_customer
        self._customer_of, self._brief = self.frame["customer"], self.frame["brief"]
        self._customers = Counter(filter(None, customers))
        self._taken_texts = NearDuplicates()
        for text in texts:
            self._taken_texts.add(text)
        self._queues: dict[tuple[str, ...], dict[tuple[Any, ...], Any]] = {}
        self._texts: dict[int, str] = {}
        self._waiting: list[Stratum] = []
        self._hard_tickets = totals(
            {stratum: count for stratum, count in supply.items() if stratum.kind}, lambda stratum: stratum.cell
        )
        self._rounds = 0
        self._few = len(slots) // 30
        self._held_back: set[int] = set()
        self.taken: dict[int, Stratum] = {}
        self.turned_away: dict[int, str] = {}

    @property
    def examined(self) -> list[int]:
        return list(self._texts)

    @property
    def is_waiting(self) -> bool:
        return bool(self._open)

    def passed_over(self) -> Counter[str]:
        held_back = self._held_back - self.taken.keys() - self.turned_away.keys()
        return +(Counter(self.turned_away.values()) + Counter({SAME_CUSTOMER: len(held_back)}))

    def shortlist(self) -> list[int]:
        """The unvetted tickets next in line for the open slots, with spares, since a pass over a corpus is costly."""
        wanted: dict[int, None] = {}
        for slot, count in Counter(self._waiting if self._rounds else self._open).items():
            most = (2 * count + 2) * 3**self._rounds
            quota, repeats = float(most), Counter[str]()
            in_line = (number for fields in FALLBACKS for number in self._queue(fields, slot))
            for number in in_line:
                if number in self._texts or number in wanted:
                    continue
                # Most tickets of a word or two are near-duplicates of one another, so they count for little.
                if brief := self._brief[number]:
                    repeats[brief] += 1
                    if repeats[brief] > most:
                        continue
                wanted[number] = None
                if (quota := quota - (0.1 if brief else 1)) <= 0:
                    break
            else:
                break
        self._rounds += 1
        return list(wanted)

    def vet(self, texts: Mapping[int, str], excluded: Mapping[int, str]) -> None:
        self._texts.update(texts)
        self.turned_away.update(excluded)

    def fill(self) -> list[int]:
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
            lines: dict[tuple[Any, ...], Iterator[int | None]] = {}
            unfilled = []
            for slot in slots:
                number = next(lines.setdefault(_key(fields, slot), self._line(fields, slot, strict, waits)), -1)
                if number is None:
                    self._waiting.append(slot)
                elif number < 0:
                    unfilled.append(slot)
                else:
                    self.taken[number] = slot
                    self._customers[self._customer_of[number]] += 1
                    self._taken_texts.add(self._texts[number])
            slots = unfilled
        return slots

    def reopen(self, number: int, reason: str) -> None:
        self._open.append(self.taken.pop(number))
        self._customers[self._customer_of[number]] -= 1
        self.turned_away[number] = reason
        self._rounds = 1

    def _line(self, fields: tuple[str, ...], slot: Stratum, strict: bool, waits: bool) -> Iterator[int | None]:
        """The tickets that may be taken, in order; then None for ever if an unvetted one is next."""
        for number in self._queue(fields, slot):
            if number in self.taken or number in self.turned_away or not (waits or number in self._texts):
                continue
            customer = self._customer_of[number]
            if strict and customer and self._customers[customer]:
                self._held_back.add(number)
                continue
            text = self._texts.get(number, self._brief[number])
            if (text or number in self._texts) and self._taken_texts.has(text):
                self.turned_away[number] = NEAR_DUPLICATE
                continue
            while number not in self._texts:
                yield None
            yield number

    def _queue(self, fields: tuple[str, ...], slot: Stratum) -> Iterable[int]:
        if not fields:
            return range(len(self.frame))
        if fields not in self._queues:
            groups = self.frame.group_by(fields).agg("number")
            self._queues[fields] = dict(zip(groups.select(fields).iter_rows(), groups["number"], strict=True))
        queue = self._queues[fields].get(_key(fields, slot))
        return () if queue is None else map(int, queue.to_numpy())


def _key(fields: tuple[str, ...], slot: Stratum) -> tuple[Any, ...]:
    return tuple(bool(slot.kind) if name == "is_tail" else getattr(slot, name) for name in fields)
