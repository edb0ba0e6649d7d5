"""Names in greetings and sign-offs."""

import regex

from goldcase.redaction.lexicon import is_slip
from goldcase.redaction.terms import Term, Terms
from goldcase.redaction.vocabulary import JOB_WORDS, MAILBOX, PARTICLES, TITLES
from goldcase.text.markers import (
    CLOSING,
    COLON,
    DEVICE_LINE,
    GREETING,
    OTHER_HEADER,
    QUOTE,
    RECIPIENT,
    SENDER,
)

FLAGS = regex.IGNORECASE | regex.MULTILINE
HEADER_LABEL = rf"\*?(?:{SENDER}|{RECIPIENT}|{OTHER_HEADER}){COLON}"
_GREETING = regex.compile(rf"(?:^{QUOTE}|(?<=[.!] ))\*?{GREETING}\b[ ,]{{1,3}}(?P<value>[^\n!?:;]{{1,60}})", FLAGS)
_VOCATIVE = regex.compile(
    rf"^{QUOTE}(?P<value>\p{{L}}{{2,20}}(?:(?: |/|, | and | & )\p{{L}}{{2,20}}){{0,2}}) ?(?:[,:;]|--?)(?P<alone>[ "
    r"\t]*$)?",
    FLAGS,
)
_CLOSING = regex.compile(
    rf"(?<!\p{{L}}){CLOSING}\b(?:[,.! \t-]{{1,6}}(?P<inline>\p{{L}}[^\n,!?]{{0,40}}?)[.!]?[ \t]*(?=$|[,!.])|[,.!:) "
    rf"\t-]{{0,8}}\n[\s>|]{{0,120}}[-~*_ ]{{0,4}}(?P<below>\p{{L}}[^\n]{{0,80}}))",
    FLAGS,
)
_LONE_LINE = regex.compile(
    rf"^{QUOTE}(?P<dash>[-~/]{{1,3}} ?)?\*?(?P<value>\p{{L}}[\p{{L}}\p{{M}}.'’ -]{{0,40}}?)\*?[ \t]*$|(?<=[.!?] "
    rf"{{1,3}})(?P<dash>-- ?|-)(?P<value>\p{{L}}{{2,15}})[ \t]*$",
    FLAGS,
)
_SECTION_END = regex.compile(
    rf"[\s>]{{0,200}}(?:\Z|-{{2,}}|_{{4,}}|{HEADER_LABEL}|{DEVICE_LINE}|on [^\n]{{0,30}}\d"
    rf"|[^\n]{{0,60}}\n[\s>]{{0,20}}\d\d/\d\d/\d{{2,4}} \d|[^\n]{{0,60}} on \d\d/\d\d/|[(+]?\d[\d ().-]{{7}}|\S+@)",
    FLAGS,
)


def name_run(run: list[Term], recognizer: str, score: float, zone: str = "") -> None:
    cased = any(term.capitalised and not term.barred for term in run)
    for term in run:
        if (
            not term.barred
            and term.key not in JOB_WORDS
            and (
                term.capitalised
                or not cased
                or (not term.word.ordinary and not term.word.unknown)
                or (term.key in PARTICLES and term is not run[0] and term is not run[-1])
                or (term.word.unknown and term is not run[0])
            )
        ):
            term.name(recognizer, score, zone)


def _could_be_addressed(term: Term) -> bool:
    if (
        term.barred
        or term.key in MAILBOX
        or term.key in JOB_WORDS
        or len(term.text) < 2
        or (term.word.place and not term.word.listed)
    ):
        return False
    return not term.word.ordinary or (
        term.word.could_be_name
        and (term.word.given or term.capitalised)
        and not (term.word.function and term.key not in ("will", "may"))
    )


def name_greeted(terms: Terms) -> None:
    for match in _GREETING.finditer(terms.text):
        runs = terms.runs(*match.span("value"))
        for number, run in enumerate(runs[:3]):
            words = [term for term in run if term.key not in TITLES and term.key not in ("and", "und", "et", "y")]
            ends_there = len(words) <= 3 and not any(term.key in MAILBOX for term in words)
            for index, term in enumerate(words[:4]):
                plain_name = term.word.namelike and not term.word.ordinary
                first = (
                    number == 0
                    and ends_there
                    and (
                        _could_be_addressed(term)
                        and not (index and term.word.ordinary and not term.capitalised)
                        and not (term.word.function and len(words) > 2)
                    )
                )
                if not (
                    (plain_name and not term.barred)
                    or (first and not (term.text.isupper() and term.word.unknown and len(term.text) > 3))
                ):
                    break
                term.name("greeting", 0.9, "greeting")
    for match in _VOCATIVE.finditer(terms.text):
        words = [term for term in terms.within(*match.span("value")) if term.key != "and"]
        opens = match.start() < 3 or (match["alone"] is not None and "," in match[0])
        if (
            words
            and opens
            and all(
                _could_be_addressed(term)
                and (term.word.given or term.word.namelike or (term.word.unknown and ":" not in match[0]))
                for term in words
            )
        ):
            for term in words:
                term.name("greeting", 0.8, "greeting")


def name_signers(terms: Terms) -> None:
    text = terms.text
    for match in _CLOSING.finditer(text, overlapped=True):
        group = "inline" if match["inline"] else "below"
        runs = terms.runs(*match.span(group))
        opens_line = bool(regex.search(r"(?:^|[\n.!?,])[\s>|*-]*$", terms.passage.before(match.start(), 20)))
        if (
            not runs
            or runs[0][0].start != match.start(group)
            or len(runs[0]) > 4
            or not (opens_line or match[0][:2].lower() == "th")
        ):
            continue
        run = [term for term in runs[0] if term.key not in TITLES]
        if (
            not run
            or any(term.key in MAILBOX for term in run)
            or terms.in_code(run[0])
            or text.startswith(":", run[-1].end)
        ):
            continue
        first, alone = run[0], len(runs) == 1
        initials = (
            alone
            and group == "below"
            and len(first.text) <= 3
            and not first.barred
            and (first.text.isupper() or (not first.word.function and first.word.zipf < 4.3))
        )
        named = (
            _could_be_addressed(first)
            and (alone or first.word.namelike or first.capitalised)
            and not (terms.uncased and not first.word.namelike and is_slip(first.key))
        )
        if (named or (initials and (len(run) == 1 or first.is_initial))) and not any(
            term.word.function and not term.capitalised and term.key not in PARTICLES for term in run[1:]
        ):
            name_run(run, "sign-off", 0.9, "sign-off")
    for match in _LONE_LINE.finditer(text):
        run = terms.within(*match.span("value"))
        if not 0 < len(run) <= 4 or run[0].start != match.start("value"):
            continue
        words = [term for term in run if len(term.text) > 1 and term.key not in TITLES and not term.is_kiss]
        if not words or not all(_could_be_addressed(term) for term in words):
            continue
        closes = bool(match["dash"] or run[-1].is_kiss or _SECTION_END.match(text, match.end()))
        plain = all(not term.word.ordinary for term in words)
        if (plain and words[0].word.given and words[0].word.namelike) or (
            closes
            and (
                words[0].word.namelike
                or (words[0].word.given and len(words) == 1)
                or (
                    words[0].word.unknown
                    and len(words) == 1
                    and not is_slip(words[0].key)
                    and not words[0].text.isupper()
                )
            )
        ):
            name_run(run, "sign-off", 0.8, "sign-off" if closes else "")
