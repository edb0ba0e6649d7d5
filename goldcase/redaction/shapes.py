"""The checks that tell a personal value from an innocent one of the same shape."""

import ipaddress

import phonenumbers
import regex

from goldcase.redaction.lexicon import is_slip, look_up
from goldcase.redaction.vocabulary import FREE_MAIL

Match = regex.Match[str]

ATTACHED_TYPES = (
    "pdf docx doc xlsx xls pptx ppt odt ods rtf csv jpeg jpg png gif heic tiff tif bmp webp zip rar 7z mov mp3 mp4 wav "
    "eml msg vcf wpd"
).split()
SHARED_ACCOUNTS = frozenset(
    {"root", "user", "username", "public", "shared", "default", "admin", "ubuntu", "pi", "guest"}
)
PHONE_REGIONS = ("US", "GB", "DE", "FR", "ES", "IN", "IT", "NL", "AU", "BR", "MX")

_PHONE_LABEL = (
    r"(?:tel|tél|tlf|tfno|ph|fax|fx|cell|mob|cel|móvil|handy|portable|pager|whatsapp|voice|direct|office|home|work"
    r"|desk)"
)
_PHONE_BEFORE = regex.compile(
    rf"(?i)(?:(?:\b{_PHONE_LABEL}\b|phone|mobile|tele[fp]\w+|teléfono|téléphone|facsimile|\b(?:call|ring|text|reach|contact|dial|rufen|appele|llam)\w{{0,4}}\b)"
    r"[^\d\n]{0,25}\n?|(?:^|\s)[tmpfocwh] ?[:.)])[\s>]{0,12}$"
)
_PHONE_AFTER = regex.compile(rf"(?i)[ (\[-]{{0,3}}(?:{_PHONE_LABEL}|phone|mobile)\b")
_PHONE_LAYOUT = regex.compile(
    r"\(?\+.*|(?:1[ .-]?)?(?:\(\d{3}\)[\s>-]*|\d{3}[ ./-]{1,3})\d{3}[ .-]{0,3}\d{4,5}|\(?00?[1-9]\d{0,4}\)?[ "
    r"./-]+\d{2,}(?:[ ./-]+\d+)*"
    r"|0[1-9]\d{8,10}|[2-9]\d\d-\d{4}|\(\d{2,5}\) ?\d{3,5}[ -]?\d{3,5}",
    regex.DOTALL,
)
_ROW_OF_NUMBERS = regex.compile(r"[\d(+)](?:[\d().+/-]| {1,2}(?! ))*+")
_VERSION_BEFORE = regex.compile(r"(?i)(?:version|release|firmware|build|\bv|\brev|[a-z][_-])[ .:]{0,2}\Z")
_NETWORK_BEFORE = regex.compile(r"(?i)\b(?:ip|addr|address|host|server|ping|dns|gateway|inet)\b")
_STANDS_FOR_A_SECRET = regex.compile(r"http|\$[({]|[\[<][\p{L}_ /-]*(?:\d?[\]>]|$)|/[\w.-]+/|/\p{L}+$")
_TECHNICAL = regex.compile(
    r"(?i)(?:ios|ipados|macos|android|windows|win|iphone|ipad|pixel|galaxy|chrome|firefox|safari|office|outlook|oauth|sha"
    r"|aes|utf|base|wpa|tls|rs|usb|gpio|http|step|page|v)-?\d[\d.]*\w{0,4}|1password|\d+(?:-\d+)?-?(?:\p{L}{4,}|st|nd|rd|th|[ap]m|x|v)"
)
_YEAR = regex.compile(r"(?:19|20)\d\d")


def _before(match: Match, width: int = 45) -> str:
    return match.string[max(0, match.start() - width) : match.start()]


def _digits(text: str) -> str:
    return regex.sub(r"\D", "", text)


def is_not_round(match: Match) -> bool:
    return not match[0].strip().endswith("000") and not _YEAR.fullmatch(match[0].strip())


def is_labelled_identifier(match: Match) -> bool:
    value, announced = (
        match.captures("value")[0],
        bool(regex.search(r"(?i)[:#]|n[uúor°º]|id|code|ref", match["said"] + match[0][-len(match["value"]) - 1])),
    )
    if regex.fullmatch(r"(?i)\d+(?:st|nd|rd|th|x|k|[a-z-]{5,})|\d+\.\d+(?:\.\d+)*", value) and len(_digits(value)) < 7:
        return False
    if (
        "\n" in match[0]
        and not announced
        and (rest := regex.match(r" (\p{L}+)", match.string, pos=match.end()))
        and not look_up(rest[1]).function
    ):
        return False  # a new line that opens with a house number
    if announced:
        return len(_digits(value)) >= 3 or len(value) >= 5
    return len(_digits(value)) >= 4 and not _YEAR.fullmatch(value) and not (value.isdigit() and value.endswith("000"))


def is_secret(match: Match) -> bool:
    value, said = match["value"], match["said"].strip(" *_\"'`|,")
    if _STANDS_FOR_A_SECRET.match(value) or not regex.search(r"\w", value):
        return False
    quoted = match.string[match.start("value") - 1] in "\"'“`"
    if not regex.fullmatch(r"\p{L}\p{Ll}*(?:['’/-]\p{L}+)*[!?:]*|\p{Lu}+", value):
        return (bool(said) or quoted or len(value) >= 6) and not regex.fullmatch(r"\d{1,3}", value)
    word = look_up(regex.split(r"\W", value)[0])
    ends_line = regex.match(r"[.,]?[ \t]*(?:\n|$)", match.string, pos=match.end())
    if said.endswith((":", "=")):
        return quoted or not word.ordinary or bool(ends_line and not word.function)
    if not said and match[0].startswith("password ") and value.isalpha():
        return quoted or (value.istitle() and word.zipf < 3.5) or (word.unknown and not is_slip(value.lower()))
    describes = regex.search(
        r"(?i)(?:ed|ing|ly|ble|wrong|invalid|incorrect|correct|right|fine|same|weak|short|long|reset|lost|gone|stolen|bad|new|old|valid|ok|okay|good|safe|secure|blank|empty|different)[!?]*$",
        value,
    )
    return bool(said) and (
        quoted or word.zipf < 2.5 or bool(ends_line and "to" not in said and not word.function and not describes)
    )


def is_strong_password(match: Match) -> bool:
    """Both cases, a digit and a symbol inside, as no word, address or line of code has them."""
    value = match["value"]
    return (
        8 <= len(value) <= 32
        and all(regex.search(kind, value) for kind in (r"[A-Z]", r"[a-z]", r"\d", r".[!#$%^&*@?+~]+[^!?]"))
        and not regex.search(r"[/\\=]|\w\(|::|->|\.\p{L}{2}|^\p{L}+\W{1,3}[\d-]+\W*$|^\W*[\d.]+\p{L}{1,4}\W", value)
        and len(regex.findall(r"\p{L}+|\d+|\W", value)) > 3
        and is_outside_links(match)
    )


def is_like_a_password(match: Match) -> bool:
    value = match["value"].rstrip("!?")
    return bool(
        regex.search(r"\p{L}", value)
        and regex.search(r"\d|[#$%^&*@+~]|[!?]\w", value)
        and not (_TECHNICAL.fullmatch(value) or _STANDS_FOR_A_SECRET.match(value))
        and not regex.search(r"://|^www\.|^\p{Lu}{1,4}-\d+$|\w=|\*\*", value)
    )


def is_like_a_code(match: Match) -> bool:
    value = match["value"]
    if value.isdigit():
        return len(value) >= 4 and is_not_round(match)
    if regex.fullmatch(r"[\d-]+", value):
        return len(value) >= 6
    return len(value) >= 6 and not _TECHNICAL.fullmatch(value) and not regex.fullmatch(r"\p{Lu}{1,4}-\d+", value)


def is_plate(match: Match) -> bool:
    """After a word with other meanings, such as `reg`, it takes both letters and digits."""
    value = match["value"]
    return not match["vague"] or bool(len(value) > 4 and regex.search(r"\p{L}", value) and _digits(value))


def is_username(match: Match) -> bool:
    value, said = match["value"], match["said"].strip(" *_\"'`|,")
    if value.lower() in SHARED_ACCOUNTS or not regex.search(r"\p{L}|\d{4}", value):
        return False
    if not value.isalpha():
        return bool(said or regex.search(r"[\d@]|\w[._]\w", value)) and not all(
            look_up(part).ordinary for part in value.split("-")
        )
    word = look_up(value)
    return bool(said) and (
        not word.ordinary or (said.endswith(":") and "name" in match[0].lower() and not word.function)
    )


def is_handle(match: Match) -> bool:
    word = look_up(match["value"])
    return not word.ordinary and not word.namelike and match["value"] not in ("param", "classmethod", "staticmethod")


def is_outside_links(match: Match) -> bool:
    return not regex.search(r"(?:://|www\.)\S*\Z", _before(match, 300))


def is_mailbox(match: Match) -> bool:
    local = match[0].split("@")[0]
    # Lotus Notes writes `Ilse Varnock@FIRM`, which is a name.
    return "." in match[0] or not local[0].isupper()


def is_spelt_out_email(match: Match) -> bool:
    host, local = match["host"].lower(), match["local"]
    if host.startswith("www.") or ("\n" in match[0] and "@" not in match[0]):
        return False
    if match["at"].strip().lower() not in ("at", "en") or regex.split(r"\W", host)[0] in FREE_MAIL - {
        "example",
        "free",
        "me",
    }:
        return True
    if " " in host:
        return bool(regex.search(r"(?i)(?:com|org|net|edu|gov|uk|de|fr|es|io|example)$", match[0]))
    enclosed = _before(match, 7).endswith(("<", "mailto:", "("))
    return enclosed or (
        not ((local.isalpha() and look_up(local).ordinary) or local.isdigit())
        and not regex.search(r"\.(?:cc|py|so|sh|js|rb|go|rs)$", match[0])
    )


def is_last_four(match: Match) -> bool:
    """A year after `ending` or a row of Xs is a date, unless a card or account is being spoken of."""
    if not _YEAR.fullmatch(match["value"]):
        return True
    return bool(
        regex.search(r"(?i)card|visa|amex|account|karte|carte|tarjeta|last|\*", _before(match, 25) + match[0])
    ) and "/" not in _before(match, 1)


def is_ipv4(match: Match) -> bool:
    parts = [int(part) for part in match[0].split(".")]
    if max(parts) > 255 or parts[0] in (0, 127, 255) or (_VERSION_BEFORE.search(_before(match, 12)) and parts[0] < 100):
        return False
    # Four small numbers are a version, unless the text speaks of a network.
    return parts[0] >= 10 or max(parts) > 40 or bool(_NETWORK_BEFORE.search(_before(match, 16)))


def is_ipv6(match: Match) -> bool:
    try:
        ipaddress.IPv6Address(match[0])
    except ValueError:
        return False
    return len(match[0]) > 8 and bool(_digits(match[0]))


def is_phone(match: Match) -> bool:
    number = match["number"]
    digits = _digits(number)
    if not 6 <= len(digits) <= 17 or regex.fullmatch(r"\(?\+?\d+\.\d+\)?|00\d\..*", number):
        return False
    if _PHONE_BEFORE.search(_before(match)) or _PHONE_AFTER.match(match.string, match.end()):
        return True
    if match.pos and _ROW_OF_NUMBERS.fullmatch(match.string, match.pos - 1, match.start()):
        # The end of a longer row of numbers: too many of those are valid in some country.
        return 10 <= len(digits) <= 13 and bool(_PHONE_LAYOUT.fullmatch(number))
    groups = regex.findall(r"\d+", number)
    if (
        len(digits) < 7
        or len(set(digits)) < 3
        or ("." in number and " " in number and not regex.match(r"[(+0]\S*[^.\s] |\(|\+", number))
    ):
        return False
    if _PHONE_LAYOUT.fullmatch(number):
        return True
    if (
        len(digits) < 9
        or any(len(group) < 2 for group in groups[1:])
        or number.endswith("000")
        or all(map(_YEAR.fullmatch, groups))
    ):
        return False
    return any(_is_valid_in(digits, region) for region in (PHONE_REGIONS if len(groups) > 1 else ("US",)))


def _is_valid_in(digits: str, region: str) -> bool:
    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(digits, region))
    except phonenumbers.NumberParseException:
        return False


def is_identifier(match: Match) -> bool:
    """Long numbers and random strings, but not the short codes that name products, or a program's symbols."""
    value = match[0]
    if len(value) < 7:
        return False
    digits = _digits(value)
    if regex.fullmatch(r"20[0-3]\d[01]\d[0-3]\d|(?=.*[a-f])[\da-f]{7,8}", value):
        return False  # a date, or a short hash or memory address in a log
    if len(digits) == len(value):
        return not value.endswith("000") and len(set(value)) > 1 and int(value[:30]) & (int(value[:30]) - 1) != 0
    if regex.fullmatch(r"(?i)\d+e[+-]?\d+|\d{1,5}-\d{1,4}|\d+(?:x\d+)+|(?:\d{1,2}-)+\d{1,2}", value):
        return False
    if regex.search(r"(?:19|20)\d\d-[01]\d-[0-3]\d", value):
        return False
    parts = regex.split(r"[+_-]", value)
    if (regex.search(r"\d{6}", value) and not value.endswith("000")) or len(digits) >= 7:
        return True
    if regex.fullmatch(r"[A-Z]{2,4}-\d{5}", value):
        return True
    longest = max(parts, key=len)
    turns = len(regex.findall(r"(?i)[a-z](?=\d)|\d(?=[a-z])", longest))
    words = [word for word in regex.findall(r"[A-Z]?[a-z]{4,}|[A-Z]{4,}", longest) if look_up(word).ordinary]
    return not words and (
        (len(longest) >= 8 and turns >= 4)
        or (len(longest) >= 10 and turns >= 2 and longest.isupper())
        or (len(longest) >= 20 and turns >= 2)
    )
