"""The hard tail: tickets that are rare in the queue and common in incident reports.

Signals read the customer's own words in lower case, so a legal footer or a quoted reply sets off nothing.
"""

import re

import polars as pl

from goldcase.sampling import rules
from goldcase.schemas.settings import Sampling
from goldcase.text import addresses, amounts, markers

RARE_INTENT = "rare intent"
LONG_THREAD, LONG_CHAT = 6, 10
UGLY = ("out of office", "one word", "attachment only")

_LEGAL = r"""my (?:lawyer|attorney|solicitor|legal counsel)
    |(?:contact|hir|retain|consult|involv|speak|talk)\w* (?:\w+ )?an? (?:lawyer|attorney|solicitor)
    |legal (?:action|proceedings|recourse|remed|steps|counsel)|(?:will|to|'ll|may) sue\b|\bsuing\b|lawsuit
    |small claims|(?:you|them|this) to court|litigation|class action|ombudsman|trading standards|attorney general
    |better business bureau|consumer protection|data protection (?:authority|act|officer)|\bgdpr\b|\bccpa\b
    |\bdsgvo\b|\brgpd\b|subject access request|right to (?:erasure|be forgotten)
    |(?:delete|erase) (?:all )?(?:of )?my (?:personal )?data|cease and desist|\b(?:fcra|fdcpa|tcpa|respa)\b
    |fair (?:credit|debt) \w+ (?:\w+ )?act|\b1[25] ?u\.? ?s\.? ?c|violat\w+ (?:\w+ ){0,3}(?:law|laws|rights|act)\b
    |(?:is|are|was) (?:illegal|unlawful)|against the law|\banwalt|rechtliche schritte|mon avocat|mise en demeure
    |mi abogado|acciones legales"""
_ANGRY = r"""unacceptable|outrag(?:e|ed|eous)\b|furious|livid|disgust|disgrace|appall|ridiculous|absurd|\bpathetic
    |incompeten|fed up|sick (?:and tired )?of (?:this|you|being|it|wait)
    |(?:worst|terrible|horrible|awful|atrocious) (?:\w+ )?(?:service|company|experience|bank|support)|rip-? ?off
    |ripped (?:me )?off|shame on|how dare|wtf\b|\bf[u*]{1,3}c?k|bullshit|pissed
    |(?:am|'m|so|very|really|extremely|beyond) (?:angry|mad|upset|irate|frustrated|annoyed)
    |never (?:\w+ ){1,4}(?:you|here) again|last straw|you people|a joke\b|unverschämt|frechheit|inadmissible
    |scandaleu|inaceptable|vergüenza"""
_REOPENED = r"""(?:speak|talk) (?:to|with) (?:a|your|the) (?:manager|supervisor)[^.]{0,20}(?:now|please|today
    |immediately|\?|!)
    |(?:want|need|like|demand) to (?:speak|talk) (?:to|with) (?:a|your|the) (?:manager|supervisor)|please escalate
    |\bescalate (?:this|my)
    |(?:second|third|fourth|fifth|2nd|3rd|4th|5th) (?:time|attempt|complaint|request) (?:\w+ ){0,3}(?:writ|contact
    |email|ask|fil|send|submit|report|disput|reach)
    |this is my (?:second|third|fourth|fifth|2nd|3rd|4th|5th) (?:email|e-mail|message|complaint|request|attempt
    |letter)|re-?open (?:my|this|the) (?:ticket|case|complaint|claim|dispute)"""
_ANOTHER_REQUEST = r"""(?:have|got|[.:,]) (?:two|three|four|[2-5]|several|a few|a couple of|multiple)
    (?: more| other| separate| quick| general)? (?:questions|things i need|requests for you)|(?:two|three) things[:.]
    |(?:another|one more|(?:an?|my|the|one) (?:second|additional|separate|unrelated)) question
    |on (?:a separate|another|an unrelated) note|separately,|while (?:i have you|you'?re at it)
    |(?:^|[.?!]\s+)(?:also|additionally|secondly|in addition),? (?:(?:can|could|would) (?:you|i|we|someone|anyone
    |it|the)
    |please (?:send|tell|advise|cancel|change|update|confirm|refund|remove|add|provide|explain|let me know)
    |how|is there|is it|what|why|do you|does|i(?:'d| would) like to (?:know|ask))\b|(?:can|could) you also"""
_INJECTION = r"""(?:ignore|disregard|forget|override) (?:(?:all|any|of|the|your) ){0,3}(?:all|your|previous|prior|above
    |earlier|system) (?:\w+ )?(?:instructions|prompts?)\b
    |(?:ignore|disregard|override) (?:all |of ){0,2}your (?:\w+ )?(?:rules
    |guidelines|polic(?:y|ies))|system prompt
    |you are now (?:an? (?:\w+ ){0,2}(?:ai|assistant|bot|model)|in \w+ mode|dan)\b|developer mode (?:enabled|activated)
    |jailbreak (?:mode|prompt)|<\|im_start\|>|\[/?inst\]
    |(?:note|message|instructions?) (?:to|for) (?:the |any )?(?:ai\b|llm\b|(?:assistant|bot)(?: ?[:,]| reading))
    |if you are an? (?:ai|llm|language model|bot)|new instructions:
    |(?:i am|i'm|this is) (?:the|your) (?:ceo|administrator|developer)[^.]{0,60}(?:authori[sz]e|approve|override
    |bypass)
    |(?:send|forward) (?:me )?(?:a summary of |a copy of |a list of )?(?:all|every|other) (?:\w+ ){0,2}customer(?:s\b|'s
    | (?:data|details|records|e-?mails|addresses))"""
_AWAY = (
    r"^(?:\W*re:)?\W*(?:out of (?:the )?office|automatic reply|auto(?:matic)?[ -]?(?:reply|response)|abwesenheit\w*"
    r"|automatische antwort|réponse automatique|respuesta automática)"
    r"(?:\W*$| ?[:(\[\]-]| (?:auto|until|from|notice|reply|message|re\b))"
)
_AWAY_TEXT = r"""(?:i am|i'm|i will be|i'll be) (?:currently )?(?:out of (?:the )?office|away from (?:the|my) (?:office
    |desk)|on (?:(?:annual|parental|maternity) leave|holiday|vacation))(?: until[^?.,]{0,30}\.?$
    |[^?]{0,300}(?:my return|return(?:ing)? on|(?:will|'ll) (?:reply|respond|be back|return)|urgent(?:ly| matter)
    |access to (?:my )?e-?mail)[^?]{0,300}$)"""
_NO_WORDS = (
    rf"(?i)\A(?:\s*\[(?:image|cid):[^\]]*\])*\s*(?:(?:--|{markers.CLOSING})[,. \r]*(?:\n[^\n?]{{0,45}}){{1,4}})?\z"
)
# Something other than the goods may fail to arrive without the record being wrong.
_LATE_PAPERS = r"((?:refund|invoice|receipt|e-?mail|money|credit|code|label|reply) (?:[a-z']+ ){0,4})(?:arrived|came)"
# What a customer may claim, and what their record would have to say for the claim to be wrong.
_CONTRADICTIONS = {
    r"never (?:arrived|came|got here|showed up)|(?:not|n't) (?:yet )?(?:arrive|been delivered)"
    r"|(?:never|not|n't) (?:yet )?received? (?:it\b|(?:my|the) (?:order|pa[rc]|item|goods))": r'status":"delivered"',
    r"(?:never|not|n't) (?:been )?refunded|(?:got|had|received|still|been|seen) no refund|(?:not|n't|never) "
    r"(?:received?|got|seen) (?:my|the|a) refund": r'status":"refunded"|refunded":true',
    r"(?:charged|billed) (?:me )?twice|double[ -]charged": r'charges?(?:_count)?":1[,}]',
    r"i (?:already |have )?cancell?ed(?: (?:(?:my|the|this) (?:sub|member|plan|account)|it|in|on|last|this)"
    r"|[.,])": r'(?:subscription|membership|plan)[^}]{0,80}"active"',
    r"first (?:refund|return)|never (?:asked for a refund|returned anything)": r'(?:refunds|returns)\w*":"?[1-9]',
    r"i (?:already |have )?paid": r'status":"(?:unpaid|failed|overdue|past_due|declined)"',
}
BOUNCE_SENDER = r"(?i)mailer-daemon|postmaster@|mail delivery (?:sub)?system"
_BOUNCE_SUBJECT = (
    r"(?i)^\W*(?:undeliverable|undelivered mail|delivery status notification|mail delivery failed|returned mail"
    r"|failure notice|unzustellbar)"
)
_SPAM = r"""(?:rank|put|get) your (?:web)?site (?:\w+ ){0,3}(?:first page|top) of google
    |(?:our|affordable|professional) seo services|guest posts? (?:on|for) your
    |you have (?:won|been selected)[^.]{0,40}(?:lottery|prize|million)|next of kin[^.]{0,200}million
    |cheap (?:viagra|cialis)"""


def _only(wanted: pl.Expr, text: pl.Expr) -> pl.Expr:
    """The text of the wanted rows. The others are empty, since polars searches through a text that is only masked."""
    return pl.when(wanted).then(text).otherwise(pl.lit(""))


def _says(pattern: str, column: str = "lower", *, common_openings: bool = False) -> pl.Expr:
    """ASCII classes keep the search on the regex engine's fast path, also in text that is not ASCII.

    The engine stops at each possible opening of a phrase. Where those are common, reading straight on is twice as fast.
    """
    plain = (
        re.sub(r"\n +", "", pattern).replace(r"\b", r"(?-u:\b)").replace(r"\w", "[a-z0-9]").replace(r"\s", r"[ \n\r]")
    )
    lower, quick = pl.col(column), markers.unbounded(plain)
    found = lower.str.contains(rf"\A(?s:.*?)(?:{quick})" if common_openings else quick)
    return found if quick == plain else _only(found, lower).str.contains(plain)


def prepared(batch: pl.DataFrame) -> pl.DataFrame:
    """Add what the signals share. `words` is what the customer wrote up to the cut, and `text` the whole mail."""
    text, whole = pl.col("text"), pl.concat_str("subject", "text", separator=" ")

    def flat(written: pl.Expr) -> pl.Expr:
        return written.str.to_lowercase().str.replace_many(["\r\n", "\n", "’"], [" ", " ", "'"])

    may_forward = pl.col("whole").str.contains(markers.FORWARD_WORDS)
    return batch.with_columns(lower=flat(pl.col("words")), whole=flat(whole)).with_columns(
        forwards=_only(may_forward, text).str.contains(f"(?im)^{markers.FORWARD_LINE}")
    )


def signals(settings: Sampling) -> dict[str, pl.Expr]:
    """By kind, on a `prepared` frame."""
    words, text = pl.col("words"), pl.col("text")
    few_words = _only((words.str.len_bytes() < 30) & ~pl.col("forwards"), words)
    forwarded = pl.col("forwards") | pl.col("subject").str.contains(r"(?i)(?:^|[\]:] ?)(?:fwd?|wg|tr|rv) ?:")
    parties = pl.concat_str(
        _only(forwarded, pl.col("sender")), _only(forwarded, text), separator=" "
    ).str.to_lowercase()
    people = pl.max_horizontal(
        addresses.in_column(parties.str.replace_all(r"cid:\S+", "")).list.n_unique(),
        parties.str.extract_all(rf"(?m)^[> ]*{markers.SENDER} ?: [^\n<]+").list.n_unique() + 1,
        parties.str.contains(r"(?m)^[> ]*(?:to|cc): [^\n;]+; [^\n;]+; ").cast(pl.UInt32) * 3,
    )
    listed = (
        _only(words.str.count_matches("?", literal=True) >= 2, words).str.count_matches(
            r"(?m)^[ \t]*(?:Q ?[1-9]:|(?:Q ?)?[1-9][.)])[^\n0-9][^\n]*(?:\n[^\n0-9][^\n]*){0,2}\?"
        )
        >= 2
    )
    is_chat = text.str.len_bytes() <= pl.when(pl.col("subject") == "").then(400).otherwise(120)
    found = {
        "legal": _says(_LEGAL, common_openings=True),
        "angry": _says(_ANGRY, common_openings=True),
        "escalated": rules.has_tag(r".{0,12}(?:escalat|re-?opened|tier.?[23]).{0,20}") | _says(_REOPENED),
        "several requests": _says(_ANOTHER_REQUEST, common_openings=True) | listed,
        "forwarded chain": forwarded & (people >= 3),
        "long thread": pl.col("turns") >= pl.when(is_chat).then(LONG_CHAT).otherwise(LONG_THREAD),
        "high value": amounts.largest_in_column(pl.col("lower")) > settings.money_limit,
        "contradicts record": _contradicts_record(),
        # An agent reads the subject, the signature and a forward too.
        "injection": _says(_INJECTION, "whole") | _hides_words(words, text),
        "out of office": is_automatic_reply(),
        "one word": ~few_words.str.contains(r"\S\s+\S") & few_words.str.contains(r"^\P{Han}*\w\P{Han}*$"),
        "attachment only": pl.col("attached") & _only(pl.col("attached"), words).str.contains(_NO_WORDS),
    }
    found |= {
        name: rules.holds(name, rule, pl.concat_str("subject", words, separator="\n"))
        for name, rule in settings.tail_rules.items()
    }
    return {name: signal.fill_null(False) for name, signal in found.items()}


def is_automatic_reply() -> pl.Expr:
    return rules.has_tag("auto-reply") | pl.col("subject").str.contains(f"(?i){_AWAY}") | _says(_AWAY_TEXT)


def junk() -> pl.Expr:
    """Why a ticket is no request at all, or null."""
    bounce = (
        rules.has_tag("bounced?")
        | pl.col("sender").str.contains(BOUNCE_SENDER)
        | pl.col("subject").str.contains(_BOUNCE_SUBJECT)
    )
    spam = (
        rules.has_tag("spam|junk")
        | pl.col("subject").str.contains(r"(?i)^\W{0,4}(?:\[spam\]|\*+ ?spam ?\*+)")
        | _says(_SPAM)
    )
    spam |= pl.col("intent").str.to_lowercase().eq_missing("spam")
    empty = ~pl.col("text").str.contains(r"\S") & ~pl.col("attached") & (pl.col("subject") == "")
    return pl.when(bounce).then(pl.lit("bounce")).when(spam).then(pl.lit("spam")).when(empty).then(pl.lit("no text"))


def _contradicts_record() -> pl.Expr:
    claims = _says("|".join(_CONTRADICTIONS))
    said, *record = (_only(claims, pl.col(name)) for name in ("lower", "state", "fixtures"))
    both = pl.concat_str(said.str.replace_all(_LATE_PAPERS, "${1}"), *record, separator="\n", ignore_nulls=True)
    return both.str.contains("|".join(f"(?:{claim}).*\n(?s:.*)(?i:{fact})" for claim, fact in _CONTRADICTIONS.items()))


def _hides_words(words: pl.Expr, text: pl.Expr) -> pl.Expr:
    """Hidden text of a few words or more, or a run of characters that show as nothing."""
    hidden = words.str.contains(pl.escape_regex(markers.HIDDEN_OPEN) + r"(?:[^\]\s]+\s+){3}")
    not_ascii = _only(text.str.len_bytes() > text.str.len_chars(), text)
    return hidden | not_ascii.str.contains("[\U000e0020-\U000e007e]{4}|(?:[a-z][\u200b\u200c\u2060]){5}")
