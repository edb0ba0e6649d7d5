"""What happens to a thread in another ticket: its customer comes back, or its reply bounces.

Each ticket has keys that it is `known_by`, and keys that it `refers_to`. They are hashes, so no text is kept.
"""

import polars as pl

from goldcase.monitoring.cues import cue, folded
from goldcase.monitoring.handling import REOPEN_WINDOW
from goldcase.monitoring.wording import Act
from goldcase.text import addresses, codes, subjects

MOST_CODES = 3
_TICKET_NUMBER = r"(?:#|(?:ticket|request|case|anfrage|demande|solicitud) (?:no\.? |nr\.? |number )?#?)([a-z-]*[0-9]+)"


def keys() -> list[pl.Expr]:
    """A customer may well have two matters in one week, so a new ticket must itself point back to the old one."""
    subject, words = folded(pl.col("subject")), folded(pl.col("first_words").str.slice(0, 1000))
    subject = subject.str.replace(r"^follow[ -]?up ?:", "re:")  # a helpdesk's name for a reply to a closed ticket
    text = pl.concat_str(subject, words, separator=" ")
    topic = subject.str.replace(subjects.PREFIXES, "").str.strip_chars().replace("", None)
    first_codes = codes.in_column(text).list.head(MOST_CODES)
    codes_of = [first_codes.list.get(number, null_on_oob=True) for number in range(MOST_CODES)]
    comes_back = text.str.contains(cue("comes_back", "said_before"))
    is_reply = subject.str.extract(subjects.PREFIXES, 0).str.contains(subjects.REPLY).fill_null(False)

    def key(kind: str, value: pl.Expr, when: pl.Expr | bool = True) -> pl.Expr:
        joined = pl.concat_str(pl.lit(kind), pl.col("customer"), value, separator="\x1f")
        return pl.when(joined.is_not_null() & when).then(joined.hash())

    bounced = addresses.in_column(pl.when(pl.col("junk") == "bounce").then("first_text").otherwise(pl.lit("")))
    known_by = pl.concat_list(
        key("ticket", pl.col("id").str.to_lowercase()),
        key("ticket", pl.col("thread").str.to_lowercase()),
        key("topic", topic),
        *(key("code", code) for code in codes_of),
        pl.col("address").hash(),
    )
    refers_to = pl.concat_list(
        key("ticket", pl.col("thread").str.to_lowercase()),
        key("ticket", text.str.extract(_TICKET_NUMBER)),
        key("topic", topic, is_reply | comes_back),
        *(key("code", code, comes_back) for code in codes_of),
    )
    asks = pl.col("junk").is_null() & ~pl.col("opening").is_in([Act.THANKS, Act.THANKS_AND_MORE, Act.AWAY])
    return [
        known_by.list.drop_nulls().alias("known_by"),
        pl.when(asks).then(refers_to.list.drop_nulls()).alias("refers_to"),
        bounced.list.eval(pl.element().hash()).alias("bounced_for"),
        words.hash().alias("request"),
    ]


def followed_up(threads: pl.DataFrame) -> pl.DataFrame:
    """Mark as reopened or bounced the threads that a ticket points to within the window after their last reply."""
    # Two tickets of the same words are one mail sent twice, or a form.
    again = _pointed_to(threads, "refers_to").filter(pl.col("request") != pl.col("request_right"))["id_hash"]
    bounced = _pointed_to(threads, "bounced_for")["id_hash"]
    comes_back = pl.col("id_hash").is_in(again.implode())
    return threads.drop("known_by", "refers_to", "bounced_for", "request").with_columns(
        reopened=pl.col("reopened") | comes_back,
        in_new_ticket=comes_back & ~pl.col("reopened"),
        bounced=pl.col("bounced") | pl.col("id_hash").is_in(bounced.implode()),
    )


def _pointed_to(threads: pl.DataFrame, column: str) -> pl.DataFrame:
    later = threads.select("arrived_at", "request", key=column).explode("key").drop_nulls("key").sort("arrived_at")
    earlier = (
        threads.lazy()
        .filter(pl.col("closed_at").is_not_null())
        .select("id_hash", "closed_at", "request", key="known_by")
        .explode("key")
        .filter(pl.col("key").is_in(later["key"].implode()))
        .sort("closed_at", "id_hash")
        .collect(engine="streaming")
    )
    return later.join_asof(
        earlier,
        left_on="arrived_at",
        right_on="closed_at",
        by="key",
        tolerance=REOPEN_WINDOW,
        allow_exact_matches=False,
        check_sortedness=False,
    ).drop_nulls("id_hash")
