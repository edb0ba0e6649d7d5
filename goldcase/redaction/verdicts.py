"""Which words to ask the models about, and what their answers are worth beside the word lists."""

import regex

from goldcase.redaction.language import is_common_word
from goldcase.redaction.lexicon import is_compound, is_slip, look_up
from goldcase.redaction.taggers import Opinion
from goldcase.redaction.terms import Term, Terms
from goldcase.redaction.vocabulary import (
    COLOURS,
    GOODS,
    MAILBOX,
    ORGANISATION,
    REQUEST_VERBS,
)

OBJECT_FOLLOWS = regex.compile(
    r"(?i) (?:i|you|we|they|he|she|it|the|this|that|these|those|there|my|your|our|me|us|a|an|be|do|not|all|to)\b"
)
_COLOUR_BEFORE = regex.compile(
    r"(?i)\b(?:(?:flash|blink|glow|turn|puls|stay)(?:e?s|ed|ing)?|solid|steady|bright|dark|pale|goes|went|colou?r:?"
    r"|(?:light|led|lamp|colou?r|status)s? (?:is|was|are|were|shows?)(?: still| now)?"
    r"|(?:red|green|blue) (?:and|or|to|then)) $"
)
_COLOUR_AFTER = regex.compile(r"(?i) (?:lights?|leds?|colou?r(?:ed)?|warning|glass|finish)\b")
_SET_PHRASE = regex.compile(r"Good (?:morning|afternoon|evening|day)\b|(?<=\bOn )(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),")
_HUMP = regex.compile(r"\p{Lu}\p{Ll}{2,}")
_INITIALS_BEFORE = regex.compile(r"(?<![\w.])(?!U\.|P\.[SMO]|A\.M|D\.C|N\.[BY])\p{Lu}(?:\. ?\p{Lu}\. ?| \p{Lu} )$")
_DEALT_WITH_BEFORE = regex.compile(
    r"(?i)\b(?:ask(?:ed)?|tell|told|thank|contact(?:ed)?|call(?:ed)?|ring|rang|e-?mail(?:ed)?|met|cc|attn:?"
    r"|(?:spoke|speak|talk(?:ed)?|wrote|chatted) (?:to|with)|(?:give|gave|hand|handed) (?:\w+ ){1,2}to"
    r"|(?:signed(?: for)?|told|helped|served|handled|collected) by|belongs to|(?:reply|heard|call) from) $"
)
_ACTS_AFTER = regex.compile(
    r" (?:said|says|told|wrote|promised|asked|called|rang|e-?mailed|replied|answered|confirmed|signed|helped|agreed)\b"
)


def is_everyday_use(terms: Terms, term: Term) -> bool:
    """Whether its neighbours show a word to be no name here: `flashing amber`, `Ring Ilse`, `On Sat, 3 May`."""
    before = terms.passage.before(term.start, 24)
    if _SET_PHRASE.match(terms.text, term.start):
        return True
    if term.key in COLOURS and not term.capitalised:
        return bool(_COLOUR_BEFORE.search(before) or _COLOUR_AFTER.match(terms.text, term.end))
    if term.text in ("van", "reg"):
        return bool(regex.search(r"(?i)\b(?:an?|the|my|your|our|car|van|vehicle),? $", before))
    if term.key in REQUEST_VERBS and (terms.starts_sentence(term) or before.lower().endswith("please ")):
        following = terms.within(term.end + 1, term.end + 2)
        # `Page Thomas` may be a whole name.
        return any(other.word.given and not (term.word.given and other.word.family) for other in following)
    return False


def is_doubtful(terms: Terms, term: Term) -> bool:
    word = term.word
    if len(term.text) < 2 or term.barred or term.key in MAILBOX or is_everyday_use(terms, term):
        return False
    # With no sentence around it, the models take a capitalised topic for a person.
    stands_alone = terms.passage.is_topic and (terms.passage.style == "key" or terms.text.strip() == term.text)
    if stands_alone and term.capitalised and not word.ordinary and is_common_word(term.text):
        return False
    if term.text.islower():
        if len(term.text) < 3 or word.function or terms.in_code(term):
            joined = terms.passage.style != "body" or (word.given and terms.text.startswith("_", term.end))
            return joined and word.namelike and not word.ordinary and len(term.text) > 3
        if terms.uncased:
            return (
                word.namelike
                or (word.given and word.could_be_name)
                or (not word.ordinary and not (word.likeness is None and is_slip(term.key)))
            )
        return word.namelike and not word.ordinary and (word.listed or word.zipf < 2)
    if terms.in_code(term) and not (word.namelike and word.listed):
        return False
    humps = _HUMP.findall(term.text)
    if len(humps) > 1 and not any(look_up(hump).namelike for hump in humps) and not word.namelike:
        return False
    if term.text.isupper():
        return len(term.text) > 2 and not word.ordinary and (word.namelike or (word.unknown and len(term.text) > 5))
    if word.ordinary:
        if _INITIALS_BEFORE.search(terms.passage.before(term.start, 7)):
            return not word.function
        if word.function:
            return term.key in ("will", "may") and not OBJECT_FOLLOWS.match(terms.text, term.end)
        return word.could_be_name and not (word.place and not word.listed)
    return True


def verdict(term: Term, opinion: Opinion, terms: Terms, also_lower_case: bool) -> float:
    """Half a point makes a name. One model carries it where the word list leans that way, both where it doesn't."""
    word = term.word
    if _opens_a_full_name(terms, term):
        return 0.7
    if word.likeness is None:
        prior = 0.38 if word.listed else 0.3
    else:
        prior = 0.45 * word.likeness + 0.07 * word.listed + 0.05 * word.given * word.namelike
    score = prior + 0.55 * opinion.person**0.5 + 0.17 * (opinion.label == "PERSON") - 0.15 * opinion.other
    if _INITIALS_BEFORE.search(terms.passage.before(term.start, 7)):
        score += 0.2
    elif word.ordinary:
        score -= 0.1
    if regex.search(r"(?i)\b(?:an?|the|my|your|our) $", terms.passage.before(term.start, 6)) and not word.given:
        score -= 0.12
    if not word.namelike and not word.listed:
        # A word that no list knows is as often a firm or a product: `MoneyLion`, `Flowgraph`.
        score -= 0.25 * opinion.other * (opinion.person < 0.3) + 0.2 * is_compound(term.text)
    if term.text.isupper() and not (word.listed and word.namelike):
        score -= 0.3
    score += (0.2 + 0.15 * word.given) * _is_half_of_a_pair(terms, term) - 0.15 * word.place
    if not term.capitalised:
        # It was shown with a capital, which tempts both models.
        own_line = (
            terms.uncased
            and len(regex.sub(r"(?s).*\n", "", terms.passage.before(term.start, 40)).split())
            + len(terms.text[term.end : term.end + 40].split("\n")[0].split())
            <= 3
        )
        score += (
            (0.3 + 0.25 * (word.zipf < 3.3 and not word.place))
            if own_line and (not word.ordinary or word.namelike)
            else -0.1
            if terms.uncased
            else -0.4
        )
        score += 0.15 * (terms.uncased and word.given and word.namelike)
    elif also_lower_case and not word.namelike:
        score -= 0.25
    return score


def _opens_a_full_name(terms: Terms, term: Term) -> bool:
    """Both models take a rare first name before `Hall` or `Smith` for a place or a firm, so they get no say."""
    word = term.word
    if not term.text.istitle() or word.ordinary or word.place or not word.could_be_name:
        return False
    following = regex.match(r" (\p{Lu}\p{Ll}{2,})\b(?! \p{Lu}\p{Ll})", terms.text, pos=term.end)
    if not following:
        return False
    surname = look_up(following[1], terms.passage.language_at(term.start))
    if surname.function or following[1].lower() in MAILBOX:
        return False
    if surname.ordinary and not surname.listed and following[1].endswith("s"):
        return False  # a plural names a trade: `Loans`, `Cycles`
    before = terms.passage.before(term.start, 32)
    reads_as_a_person = (
        _DEALT_WITH_BEFORE.search(before)
        or _ACTS_AFTER.match(terms.text, following.end())
        or (surname.family and not regex.search(r"(?i)\b(?:an?|the|my|your|our|in|at) $", before))
    )
    return bool(reads_as_a_person) and not is_compound(term.text) and not is_slip(term.key)


def _is_half_of_a_pair(terms: Terms, term: Term) -> bool:
    """Whether a possible first name and a word that is in no dictionary stand together, both capitalised."""
    following = regex.match(r"(?: \p{Lu}\.?)? (\p{Lu}\p{L}{2,})\b", terms.text, pos=term.end)
    if not following or not (term.text.istitle() or term.word.given) or (term.word.ordinary and not term.word.given):
        return False
    other = look_up(following[1], terms.passage.language_at(term.start))
    return (other.namelike or (other.unknown and following[1].istitle())) and not other.ordinary and not other.place


def names_a_thing(terms: Terms, term: Term) -> bool:
    """Whether the capitalised phrase goes on to show itself a brand or a firm: `Ana Ruiz boots`, `Ruiz Labs`."""
    rest = regex.match(r"(?: \p{Lu}\p{L}{1,20})??,? (\p{L}{2,20})\b", terms.text, pos=term.end)
    further = regex.match(r" \p{L}{2,20} (\p{L}{2,20})\b", terms.text, pos=term.end)
    if (
        term.word.ordinary
        and not term.word.namelike
        and (noun := regex.match(r" (\p{Lu}\p{Ll}+)", terms.text, pos=term.end))
    ):
        # Two everyday words, as in `Smart Lock`.
        entry = look_up(noun[1])
        if entry.ordinary and not (entry.listed or entry.namelike or entry.function):
            return True
    if (rest and "," not in rest[0] and rest[1].lower() in GOODS) or (
        further and further[1].lower() in GOODS and not look_up(further[0].split()[0]).ordinary
    ):
        return True
    return bool(
        rest
        and rest[1][0].isupper()
        and rest[1].lower() in ORGANISATION
        and ("," not in rest[0] or rest[1].lower() in ("inc", "llc", "ltd"))
    )
