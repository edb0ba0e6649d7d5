"""A mailbox as a few numbers for each mail, which is enough to tell which mails make a thread."""

from functools import lru_cache

import msgspec
import numpy as np
import polars as pl

from goldcase.sources import spill
from goldcase.sources.company import inbox_hosts
from goldcase.sources.mail import subjects
from goldcase.sources.mail.message import Mail
from goldcase.sources.spill import Spill

LINKS_AT_ONCE = 500_000
MOST_ROUNDS = 8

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


def inboxes(rows: pl.DataFrame) -> list[tuple[set[str], int]]:
    """The hosts of the shared mailboxes that opening mails go to, with how many go to just those."""
    counts = rows.select("inbox").drop_nulls().group_by("inbox", maintain_order=True).len()
    return [(set(hosts.split("\n")) - {""}, count) for hosts, count in counts.iter_rows()]


def answers_many(rows: pl.DataFrame) -> pl.Series:
    """Whether each mail's sender asks, over all their mails, for answers at several addresses, as a form does."""
    asked = rows.select("address", "reply_to").drop_nulls().unique()["address"]
    return rows["address"].is_in(asked.filter(~asked.is_first_distinct()).implode())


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


def in_threads(rows: pl.DataFrame, parents: np.ndarray, by_subject: np.ndarray) -> pl.DataFrame:
    """With the same `group` for mails that refer to one another or to the same missing one, oldest thread first."""
    ids = rows["id"].to_numpy()
    known = pl.Series(np.concatenate([ids, parents])).sort().unique(maintain_order=True).to_numpy()

    def numbered(hashes: np.ndarray) -> np.ndarray:
        return np.searchsorted(known, hashes).astype(np.uint32)

    own = numbered(ids)
    children = np.repeat(own, rows["parents"].to_numpy())
    groups = _linked(np.arange(len(known), dtype=np.uint32), *numbered(by_subject).T)
    # A graph takes 40 bytes a link, and a mail may have dozens, so they are added in a few rounds.
    step = max(LINKS_AT_ONCE, len(parents) // MOST_ROUNDS)
    for at in range(0, len(parents), step):
        groups = _linked(groups, children[at : at + step], numbered(parents[at : at + step]))
    groups, times = groups[own], rows["sent_at"].to_physical().to_numpy()
    starts = np.full(len(known), np.iinfo(np.int64).max)
    np.minimum.at(starts, groups, times)
    kept = rows.drop("id", "topic", "sent_at", "parents", "lost_its_parents").with_columns(group=pl.Series(groups))
    return kept[np.lexsort((groups, starts[groups]))]


def _linked(groups: np.ndarray, some: np.ndarray, others: np.ndarray) -> np.ndarray:
    if not len(some):
        return groups
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(some)), (groups[some], groups[others])), shape=(len(groups), len(groups)))
    return connected_components(graph, directed=False)[1][groups]
