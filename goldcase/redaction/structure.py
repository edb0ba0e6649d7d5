"""Names that the layout of mail gives away: headers, attribution lines, greetings, sign-offs and introductions."""

from itertools import pairwise

import regex

from goldcase.redaction.lexicon import is_slip
from goldcase.redaction.passage import remembered
from goldcase.redaction.salutations import FLAGS, HEADER_LABEL, name_greeted, name_run, name_signers
from goldcase.redaction.terms import Term, Terms
from goldcase.redaction.vocabulary import MAILBOX, PARTICLES, SURE_TITLES, TITLES
from goldcase.text.markers import (
    COLON,
    DATED_OPENING,
    GREETING,
    QUOTE,
    RECIPIENT,
    SENDER,
    WROTE,
)

_HEADER = regex.compile(
    rf"(?:^{QUOTE}|(?<=\t|  |- |> ?))\*?(?:(?P<sender>{SENDER}|forwarded by|please respond to)|{RECIPIENT})(?:{COLON}"
    r"|(?<=ded by|pond to) )"
    rf"(?P<value>(?:(?!(?:\t|  |(?<=>) ?){HEADER_LABEL}).)*+(?:\n(?!{QUOTE}{HEADER_LABEL})(?:(?<=[,;<] ?\n|: *\n)"
    rf"|(?<=.{{50}}\n)(?=.*[@;/]|.*,.*,|.{{1,40}}\n{QUOTE}{HEADER_LABEL})).++){{0,200}})",
    FLAGS,
)
_CLIENT_WORDS = regex.compile(
    rf"^{QUOTE}(?:{HEADER_LABEL}"
    rf"|{DATED_OPENING}(?=[^\n@<]{{0,45}}\d:\d\d[^\n]{{0,120}}\n?[^\n]{{0,80}}{WROTE}))(?:(?<!{SENDER}{COLON}"
    rf"|{RECIPIENT}{COLON}|(?:subject|betreff|objet|asunto){COLON})[^\n@<:]{{0,45}}?\d:\d\d\b)?|\bon behalf of\b|\bim "
    r"auftrag von\b|\bde la part de\b",
    FLAGS,
)
_ROUTE = regex.compile(
    r"(?<=\p{L})(?:/[\w&\n -]{1,30}?){1,4}@[\w-]+|(?<=\p{L})(?:/[\w&-]{1,30}){2,4}|(?<=\p{L}) ?@ ?[A-Z][\w-]+(?!\.\w)"
)
_FORWARDED_BY = regex.compile(r"forwarded by (?P<value>[^\n/@]{3,60}?)(?:/|@| on )", FLAGS)
_WROTE = regex.compile(rf"(?<!\p{{L}}){WROTE}(?!\p{{L}})(?=[^\n]{{0,120}}\n?[^\n]{{0,80}}:|\.\.\.|[ \t]*$)", FLAGS)
_GROUP = (
    r"(?:sirs?|madams?|ladies|gentlemen|gents|friends?|peeps|people|colleagues|damen|herren|kund(?:e|in|en)"
    r"|zusammen|leute"
    r"|kolleg(?:en|innen)|freunde|alle|allerseits|ihr lieben|mitarbeiter(?:innen)?|mesdames|messieurs|madame|monsieur"
    r"|(?:à )?tou(?:te)?s|tout le monde|(?:l['’])?[ée]quipe|client(?:es?|s|a)?|coll[èe]gues|amis"
    r"|se[ñn]or(?:es|as)(?: m[ií][oa]s)?"
    r"|(?:a )?tod[oa]s|equipo|amig[oa]s|compañer[oa]s|buen[oa]s(?: d[ií]as| tardes| noches)?|buen d[ií]a)"
)
# Only here: `Kunde` and `Herren` are also surnames.
_GROUP_GREETING = regex.compile(
    rf"^{QUOTE}(?:(?:{GREETING}|liebes|ch[èe]re?s|werte|muy|meine)[ ,]{{1,3}}){{0,3}}{_GROUP}"
    rf"(?:(?:, | ?/ ?| (?:and|or|und|oder|et|ou|y|o|&) )(?:{GREETING} )?{_GROUP}){{0,3}}(?= ?[,.:;!]|[ \t]*$)",
    FLAGS,
)
_INTRODUCTION = regex.compile(
    r"(?:\b(?P<sure>(?:my|his|her|full|first|last|middle|maiden|sur|customer|your|account holder|the|\w+['’]s"
    r"|(?:patient|client|contact|employee|guest|passenger|recipient|driver|member|cardholder)(?= name\W{0,2}:)) "
    r"?name(?: on (?:the|my) \w+)?(?: is| was|['’]s|\**:\**)"
    rf"|(?<=^{QUOTE}[-* ]{{0,4}})(?:full |first |last |vor|nach)?(?:name|nom|nombre)(?: is|\**:\**)|my name|myself"
    r"|under the name(?: of)?|on behalf of|im auftrag von|mein name ist|ich hei(?:ß|ss)e"
    r"|je m['’]appelle|mon nom est|me llamo|mi nombre es)"
    r"|\b(?:this is|i am|i['’]?m|it['’]?s|name is|name|named|called|call me|ich bin|je suis|soy|signed|c/o"
    r"|(?:spoke|talked|speak|talk|speaking|chatted) (?:to|with)"
    r"|(?:my|our|his|her) (?:partner|(?P<relation>wife|husband|(?:grand|step)?(?:son|daughter|mother|father)|mom|mum"
    r"|dad|sister|brother|aunt|uncle|cousin|niece|nephew|(?:boy|girl)?friend|fianc[ée]e?|colleague|co-?worker|boss"
    r"|neighbou?r|(?:flat|house|room)mate|carer)),?))"
    r"[ \t*\"|]{1,8}(?P<value>\p{L}[^\n,;:!?]{0,60})",
    FLAGS,
)


def find_by_layout(terms: Terms) -> None:
    style, text = terms.passage.style, terms.text
    if not terms.all:
        return
    if style == "person":
        for term in terms.all:
            if term.key not in TITLES and term.key not in ("via", "and"):
                term.name("record", 1, "sender")
        return
    if style == "body":
        _bar_client_words(terms)
    if style in ("sender", "recipient"):
        _name_parties(terms, 0, len(text), style)
        return
    if style != "body" and text.isalpha():
        return
    _beside_addresses(terms)
    _after_titles(terms)
    for match in _introductions(text):
        _introduced(terms, match)
    if style != "body":
        return
    for match in _HEADER.finditer(text):
        if _is_prose(terms, match):
            continue
        _name_parties(terms, *match.span("value"), "sender" if match["sender"] else "recipient")
    for match in _FORWARDED_BY.finditer(text):
        _name_parties(terms, *match.span("value"), "sender")
    for match in _WROTE.finditer(text):
        _attributed(terms, match)
    name_greeted(terms)
    name_signers(terms)


@remembered
def _introductions(text: str) -> list[regex.Match[str]]:
    return list(_INTRODUCTION.finditer(text, overlapped=True))


def _bar_client_words(terms: Terms) -> None:
    """Header labels, dates and greetings to a group are no names, in whichever language they are written."""
    for match in [*_CLIENT_WORDS.finditer(terms.text), *_GROUP_GREETING.finditer(terms.text)]:
        for term in terms.within(*match.span()):
            term.barred = True


def _is_prose(terms: Terms, header: regex.Match[str]) -> bool:
    """Whether a label such as `A:` opens an answer rather than a list of recipients."""
    return (
        "@" not in header["value"]
        and sum(term.word.function and not term.capitalised for term in terms.within(*header.span("value"))) > 2
    )


def _name_parties(terms: Terms, start: int, end: int, zone: str) -> None:
    """Every display name in a list of addresses, unless it is a team's or a firm's."""
    routes = {position for route in _ROUTE.finditer(terms.text, start, end) for position in range(*route.span())}
    runs = [
        kept
        for run in terms.runs(start, end)
        if (kept := _before_via([term for term in run if term.start not in routes]))
    ]
    people = [_is_person(run) for run in runs]
    for index, run in enumerate(runs):
        gaps = [
            (other, terms.gap(runs[min(index, other)][-1], runs[max(index, other)][0]))
            for other in (index - 1, index + 1)
            if 0 <= other < len(runs)
        ]
        # The other half of `Kitchen, Louise`, or of a name that the line's end has split.
        half = (
            len(run) == 1
            and run[0].capitalised
            and run[0].key not in MAILBOX
            and any(
                people[other]
                and len([term for term in runs[other] if not term.is_initial]) == 1
                and regex.fullmatch(r", ?|,? ?\n[> \t]*", gap)
                for other, gap in gaps
            )
        )
        if (people[index] and (len(run) <= 6)) or half:
            name_run(run, "header", 0.95, zone)


def _before_via(run: list[Term]) -> list[Term]:
    return run[: next((index for index, term in enumerate(run) if term.key in ("via", "through")), len(run))]


def _is_person(run: list[Term]) -> bool:
    words = [term for term in run if len(term.text) > 1 and not term.barred]
    if not words or any(term.key in MAILBOX for term in words):
        return False
    if (
        any(
            not term.capitalised and term.word.function and term.key not in PARTICLES and not term.word.given
            for term in words
        )
        and len(words) > 2
    ):
        return False
    return (run[0].is_initial and words[-1].text.istitle() and len(words) == 1 and len(run) > 2) or any(
        term.word.namelike
        or (not term.word.ordinary and not (term.text.isupper() and len(term.text) < 5 and len(words) == 1))
        or (term.word.given and term.capitalised and term.word.could_be_name)
        for term in words
    )


def _beside_addresses(terms: Terms) -> None:
    """`Name <address>`, `address (Name)` and Lotus Notes' `Name/Unit/Firm`, wherever they stand."""
    text = terms.text
    for span in terms.passage.spans:
        if span.kind != "EMAIL":
            continue
        if opening := regex.search(
            r"(?P<name>\"[^\"\n]{2,60}\"|[^\n<>\"\d:;,]{2,60}?)\s{0,3}(?:[\n> ]{0,9}<\s{0,3}>{0,9} ?|\["
            r"|\()(?:mailto:)?$",
            terms.passage.before(span.start, 80),
        ):
            start, end = (span.start - min(80, span.start) + position for position in opening.span("name"))
            if text[start] == '"':
                _name_parties(terms, start, end, "")
            elif runs := terms.runs(start, end):
                _name_tail(runs[-1], "display name")
        if closing := regex.match(r">? ?\n?[> ]{0,9}\(([^()]{2,60})\)", text, pos=span.end):
            _name_parties(terms, *closing.span(1), "")
    for route in _ROUTE.finditer(text) if "@" in text else ():
        if (
            "@" in route[0]
            and (runs := terms.runs(max(0, route.start() - 40), route.start()))
            and runs[-1][-1].end == route.start()
            and len(runs[-1]) > 1
        ):
            _name_tail(runs[-1], "display name")


def _name_tail(run: list[Term], recognizer: str, zone: str = "") -> None:
    """The name that ends a run of words, as in `please write to Ana Ruiz`."""
    tail: list[Term] = []
    for term in reversed(_before_via(run)[-5:]):
        fits = (
            (term.capitalised and not (term.word.function and not term.word.given and not term.is_initial))
            or not term.word.ordinary
            or term.key in PARTICLES
        )
        if (
            term.barred
            or not fits
            or (tail and tail[0].capitalised and not term.capitalised and term.key not in PARTICLES)
        ):
            break
        tail.insert(0, term)
    while len(tail) > 2 and not tail[0].word.could_be_name and not tail[0].is_initial:
        tail.pop(0)
    if _is_person(tail):
        name_run(tail, recognizer, 0.9, zone)


def _attributed(terms: Terms, match: regex.Match[str]) -> None:
    """The writer in `On DATE, NAME <address> wrote:` and `Am DATE schrieb NAME:`."""
    before = terms.passage.before(match.start(), 120)
    if not regex.search(r"[\d@]", before + terms.text[match.end() : match.end() + 80]) and not terms.text.startswith(
        ":", match.end()
    ):
        return
    lead = regex.search(
        r"(?P<name>[^\d<>@\n]{2,70}?(?:\n[> "
        r"]{0,12}[^\d<>@\n]{1,40}?)?)[\s>]{0,14}(?:[<\[(][^<]{0,110}[>\])],?[\s>]{0,14})?$",
        before,
    )
    if lead:
        offset = match.start() - len(before)
        if runs := terms.runs(offset + lead.start("name"), offset + lead.end("name")):
            named = [run for run in runs if _before_via(run)]
            for run in named[-2:] if '"' in lead["name"] or "\n" in lead["name"].strip() else named[-1:]:
                _name_tail(run, "attribution", "sender")
    if not match[0].lower().startswith(("wr", "a ", "esc", "ha ")) and (
        rest := regex.match(r" ([^\d<:\n]{2,60})[<:]", terms.text, pos=match.end())
    ):
        _name_parties(terms, *rest.span(1), "sender")


def _after_titles(terms: Terms) -> None:
    for title, term in pairwise(terms.all):
        if (
            title.key not in TITLES
            or terms.gap(title, term) not in (" ", ". ", ".")
            or term.barred
            or terms.in_code(title)
        ):
            continue
        word = term.word
        # `ms`, `DR` and their like are also units and abbreviations.
        if title.key in SURE_TITLES and (title.text.istitle() or title.key not in ("ms", "dr", "mx", "sr")):
            fits = not word.ordinary or (term.capitalised and (not word.function or word.listed))
        else:
            fits = word.namelike and term.capitalised == title.capitalised and not word.ordinary
        if fits:
            term.name("title", 0.9)


def _introduced(terms: Terms, match: regex.Match[str]) -> None:
    runs = terms.runs(*match.span("value"))
    if not runs or runs[0][0].start != match.start("value"):
        return
    run = [term for term in runs[0][:4] if term.key not in TITLES]
    if not match["relation"] and any(term.key in MAILBOX and term.capitalised for term in run):
        return
    for index, term in enumerate(run):
        word = term.word
        is_acronym = term.text.isupper() and 1 < len(term.text) < 5 and not word.namelike and len(run) < 3
        if term.barred or is_acronym or (index and run[0].capitalised and not term.capitalised):
            break
        if match["sure"]:
            alone = len(runs[0]) <= 3 and not word.function
            fits = (
                not word.ordinary
                or (
                    index == 0
                    and not word.function
                    and word.zipf < 4
                    and not term.key.endswith(("ed", "ing", "ly", "lt", "ct"))
                )
                or (
                    word.listed
                    and (
                        term.capitalised
                        or alone
                        or (
                            word.given
                            and not index
                            and word.could_be_name
                            and len(term.text) > 2
                            and term.key not in ("not", "the")
                        )
                    )
                )
                or (term.capitalised and index > 0 and not word.function)
            )
        else:
            fits = (
                (word.namelike and (term.capitalised or not word.ordinary))
                or (bool(match["relation"]) and term.text.istitle() and not word.ordinary and not word.place)
                or (word.unknown and ((terms.uncased and not is_slip(term.key)) or index > 0))
                or (terms.uncased and not word.ordinary and not word.place and word.could_be_name and word.zipf > 0)
                or (word.given and term.text.istitle() and word.could_be_name and word.function)
            )
        if not fits and not (index and term.is_initial and term.text != "I"):
            break
        term.name("introduction", 0.9 if match["sure"] else 0.7)
