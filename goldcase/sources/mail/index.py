"""A mailbox as a few numbers for each mail, which is enough to tell which mails make a thread.

Much of the work is done by sorting in NumPy, since hash tables and polars' joins would double the memory.
"""

from functools import lru_cache

import msgspec
import numpy as np
import polars as pl

from goldcase.sources import spill
from goldcase.sources.company import inbox_hosts
from goldcase.sources.mail.message import Mail
from goldcase.sources.spill import Spill
from goldcase.text import subjects

ROUNDS = 8

encode = msgspec.msgpack.Encoder().encode
decode = msgspec.msgpack.Decoder(Mail).decode


def rows_for(mails: list[Mail]) -> pl.DataFrame:
    """Texts are hashed. Among ten million ids, the chance that any two share a hash is 1 in 370,000."""
    topics = [subjects.topic(mail.subject) for mail in mails]
    texts = {
        "id": [mail.id for mail in mails],
        "topic": topics,
        "address": [mail.address for mail in mails],
        "reply_to": [mail.reply_to[1] or None for mail in mails],
        "sent_at": [mail.sent_at for mail in mails],
        "list": [mail.group or None for mail in mails],
        "inbox": [None if mail.parents else _inbox(mail.to, mail.cc) for mail in mails],
    }
    flags = {
        "via_list_server": [mail.via_list_server for mail in mails],
        "lost_its_parents": [
            bool(topic and not mail.parents and subjects.is_reply(mail.subject))
            for mail, topic in zip(mails, topics, strict=True)
        ],
    }
    schema = dict.fromkeys(texts, pl.String) | dict.fromkeys(flags, pl.Boolean)
    return pl.DataFrame(texts | flags, schema).with_columns(
        pl.col("id", "topic", "address").hash(),
        pl.when(pl.col("reply_to").is_not_null()).then(pl.col("reply_to").hash()),
        pl.col("sent_at").str.to_datetime("%Y-%m-%dT%H:%M:%SZ", time_unit="ms", cache=False),
        pl.col("list", "inbox").cast(pl.Categorical),
        parents=pl.Series([len(mail.parents) for mail in mails], dtype=pl.UInt16),
    )


def parents_of(mails: list[Mail]) -> np.ndarray:
    """Those of all the mails in a row. Each mail's row says how many are its own."""
    return pl.Series([parent for mail in mails for parent in mail.parents], dtype=pl.String).hash().to_numpy()


@lru_cache(maxsize=2000)
def _inbox(to: tuple[tuple[str, str], ...], cc: tuple[tuple[str, str], ...]) -> str | None:
    return "\n".join(sorted(inbox_hosts(address for _, address in to + cc))) if to or cc else None


def first_copies(rows: pl.DataFrame) -> np.ndarray:
    return spill.first_of_each(rows["id"].to_numpy()) == np.arange(len(rows), dtype=np.uint32)


def inboxes(rows: pl.DataFrame) -> list[tuple[set[str], int]]:
    """The hosts of the shared mailboxes that opening mails go to, with how many go to just those."""
    counts = rows.select("inbox").drop_nulls().group_by("inbox", maintain_order=True).len()
    return [(set(hosts.split("\n")) - {""}, count) for hosts, count in counts.iter_rows()]


def answers_many(rows: pl.DataFrame) -> pl.Series:
    """Whether each mail's sender asks, over all their mails, for answers at several addresses, as a form does."""
    stated = rows["reply_to"].is_not_null()
    senders, asked = (rows[name].filter(stated).to_numpy() for name in ("address", "reply_to"))
    order = np.argsort(senders)
    senders, asked = senders[order], asked[order]
    differs = (senders[1:] == senders[:-1]) & (asked[1:] != asked[:-1])
    return rows["address"].is_in(pl.Series(_distinct([senders[1:][differs]])).implode())


def load(store: Spill, rows: pl.DataFrame) -> list[Mail]:
    mails = list(map(decode, store.get(rows)))
    for mail, lines_before in zip(mails, rows["lines_before"].to_list(), strict=True):
        mail.line += lines_before
    return mails


def possible_replies(store: Spill, rows: pl.DataFrame) -> pl.DataFrame:
    """Each reply that lost its references, after the last mail before it on its subject. A pair is a `group`."""
    topics = rows.filter("lost_its_parents")["topic"].unique().implode()
    near = (
        rows.select("topic", "sent_at", "lost_its_parents")
        .with_row_index("at")
        .filter(pl.col("topic").is_in(topics))
        .sort("topic", "sent_at")
    )
    # Mails of the same second go by their ids, so that the order of the file never matters.
    as_before = (near["topic"] == near["topic"].shift()) & (near["sent_at"] == near["sent_at"].shift())
    tied = (as_before.fill_null(False) | as_before.shift(-1).fill_null(False)).arg_true()
    if len(tied):
        each = spill.shares(rows[near["at"][tied]].with_row_index("group"))
        ids = pl.concat([pl.Series([mail.id for mail in load(store, share)]) for share in each])
        ranks = pl.zeros(len(near), pl.UInt32, eager=True).scatter(tied, ids.rank("ordinal"))
        near = near.with_columns(rank=ranks).sort("topic", "sent_at", "rank")
    pairs = near.with_columns(earlier=pl.col("at").shift()).filter(
        "lost_its_parents", pl.col("topic") == pl.col("topic").shift()
    )
    both = pairs.select("earlier", "at").to_numpy().astype(np.uint32).ravel()
    return rows[both].with_columns(group=pl.int_range(pl.len(), dtype=pl.UInt32) // 2)


def thread_numbers(ids: np.ndarray, counts: np.ndarray, parents: np.ndarray, by_subject: np.ndarray) -> np.ndarray:
    """The same for mails that refer to one another, or to the same missing one. `counts` shares out `parents`."""
    known = _distinct([ids, *(_distinct([some]) for some in np.array_split(parents, ROUNDS))])

    def numbered(hashes: np.ndarray) -> np.ndarray:
        order, numbers = np.argsort(hashes), np.empty(len(hashes), np.uint32)
        numbers[order] = np.searchsorted(known, hashes[order])  # in order, as that takes a fifth of the time
        return numbers

    own, done = numbered(ids), 0
    groups = _linked(np.arange(len(known), dtype=np.uint32), *map(numbered, by_subject.T))
    # A graph takes 40 bytes a link, and a mail may have dozens, so they are added in a few rounds.
    for mails, lengths in zip(np.array_split(own, ROUNDS), np.array_split(counts, ROUNDS), strict=True):
        children = np.repeat(mails, lengths)
        groups = _linked(groups, children, numbered(parents[done : done + len(children)]))
        done += len(children)
    return groups[own]


def in_threads(rows: pl.DataFrame, groups: np.ndarray) -> pl.DataFrame:
    """The rows by `group`, oldest thread first. They are moved out of `rows` a column at a time."""
    starts = np.full(groups.max() + 1, np.iinfo(np.int64).max)
    np.minimum.at(starts, groups, rows.drop_in_place("sent_at").to_physical().to_numpy())
    order = np.lexsort((groups, starts[groups])).astype(np.uint32)
    del starts
    return pl.DataFrame(
        [*(rows.drop_in_place(name)[order] for name in rows.columns), pl.Series("group", groups[order])]
    )


def _distinct(arrays: list[np.ndarray]) -> np.ndarray:
    """Sorted. `np.unique` takes several times the memory."""
    values = np.concatenate(arrays)
    values.sort()
    return values[np.append(values[1:] != values[:-1], True)[: len(values)]]


def _linked(groups: np.ndarray, some: np.ndarray, others: np.ndarray) -> np.ndarray:
    if not len(some):
        return groups
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(some)), (groups[some], groups[others])), shape=(len(groups), len(groups)))
    return connected_components(graph, directed=False)[1][groups]
