"""Postal addresses: find a part that only an address has, then take the parts around it."""

import regex

from goldcase.redaction.lexicon import look_up
from goldcase.redaction.passage import DIGIT, Passage, Span, remembered
from goldcase.redaction.vocabulary import MONTHS, NEVER_NAMES, WEEKDAYS

US_STATES = (
    "AL|AK|AZ|AR|CA|CO|CT|DE|DC|FL|GA|HI|ID|IL|IN|IA|KS|KY|LA|ME|MD|MA|MI|MN|MS|MO|MT|NE|NV|NH|NJ|NM|NY|NC|ND|OH|OK|OR|PA|PR|RI|SC"
    "|SD|TN|TX|UT|VT|VA|WA|WV|WI|WY"
)
_STATE_NAMES = (
    "Alabama|Alaska|Arizona|Arkansas|California|Colorado|Connecticut|Delaware|Florida|Georgia|Hawaii|Idaho|Illinois|Indiana|Iowa"
    "|Kansas|Kentucky|Louisiana|Maine|Maryland|Massachusetts|Michigan|Minnesota|Mississippi|Missouri|Montana|Nebraska|Nevada"
    "|New Hampshire|New Jersey|New Mexico|New York|(?:North|South) (?:Carolina|Dakota)|Ohio|Oklahoma|Oregon|"
    "Pennsylvania|Rhode Island"
    "|Tennessee|Texas|Utah|Vermont|(?:West )?Virginia|Washington|Wisconsin|Wyoming"
)
_STREET = (
    "street|st|str|road|rd|avenue|ave|av|boulevard|blvd|lane|ln|parkway|pkwy|highway|hwy|freeway|fwy|terrace|crescent|"
    "plaza|nagar|salai|marg|colony|(?<=(?:st|nd|rd|th) )cross"
)
# These end a street's name too, but have everyday meanings.
_MAYBE_STREET = (
    "drive|dr|way|court|ct|place|pl|square|sq|circle|cir|close|row|walk|trail|loop|alley|park|gardens?|grove|hills?|heights|mews|quay|wharf"
    "|pike|turnpike|crossing|center|centre|ridge|view|vista|point|pass|path|run|bay|green|gate|bridge|brook|creek|cove|dam|estate|falls|ferry"
    "|field|flat|ford|forest|forge|fork|fort|glen|harbou?r|haven|hollow|island|isle|junction|key|knoll|lake|landing|light|lock|lodge|mall"
    "|manor|meadow|mill|mission|mount|mountain|neck|orchard|oval|pine|plain|port|prairie|ranch|rapid|rest|river|route|shoal|shore|spring|spur"
    "|station|stream|summit|trace|track|tunnel|union|valley|viaduct|village|ville|well|burg|bypass|camp|canyon|cape|causeway|cliff|club|common"
    "|corner|course|crest|crossroad|curve|dale|divide|expressway|extension|gateway|inlet|land|loaf|motorway|overpass|passage|radial|ramp"
    "|skyway|stravenue|throughway|trafficway|underpass|wall|branch|bluff|parade|rise|broadway"
    "|brow|brae|croft|mead|vale|wynd|esplanade|promenade"
)
_STREET_FIRST = (
    r"rue|avenue|av\.?|avda\.?|avenida|boulevard|bd\.?|chemin|allée|impasse|quai|place|route|calle|c/|carrer|carretera|camino|paseo|plaza"
    r"|rua|praça|travessa|via|viale|piazza|corso|strada|vicolo|ul\.|ulica|al\.|jalan|jl\."
)
_STREET_ENDING = (
    r"stra(?:ß|ss)e|str\.|weg|gasse|allee|platz|damm|ufer|ring|straat|laan|plein|gracht|dreef|gatan?|vägen|vej|veien|vegen|gade|stræde"
    r"|katu|tie|kuja|braut|vegur|stræti|utca|út|u\.|rkp\.|tér|ulica|cesta|põik|caddesi|sokak"
)
_UNIT = r"apt|apartment|suite|ste|flat|unit|floor|room|bldg|building|wohnung|appartement|piso"
_NUMBER = r"\d{1,6}(?:[a-zA-Z]|[/-]\d{1,4}[a-zA-Z]?)?"
_NAME = r"(?:\p{Lu}[\p{L}'’.-]{0,24}|\d{1,3}(?:st|nd|rd|th))"
_ANY = r"(?:\p{L}[\p{L}'’.-]{0,24}|\d{1,3} ?(?:st|nd|rd|th))"
_WRAP = r"(?: {1,2}| ?\n[> ]{0,8})"
_BUILDING = (
    "Cottages?|House|Farm|Farmhouse|Lodge|Barn|Forge|Mill|Manor|Hall|Grange|Rectory|Vicarage|Granary|Stables|Smithy|Croft"
    "|Bungalow|Villas?|Mansions|Towers?|Court|Chapel|Dairy|Oast|Gatehouse|Schoolhouse"
)
_TITLED = r"\p{Lu}[\p{L}'’-]{1,24}+"
_HOUSE_NAME = rf"(?:{_TITLED} ){{1,3}}(?:{_BUILDING})\b"
_NEXT_PART = r"(?:, {1,2}|,? ?\n[> \t]{0,16})"
_PARTS = [
    rf"(?P<street>(?:(?i:no)\.? ?)?{_NUMBER},?(?:{_WRAP}{_ANY}){{1,4}}?{_WRAP}(?i:{_STREET}))\b",
    rf"(?P<corner>(?i:(?:the )?corner of) [^\n]{{3,50}}? (?:and|&) (?:\p{{Ll}}{{2,3}}\.? )?{_NAME})",
    rf"(?P<maybe>{_NUMBER},?(?: {_ANY}){{1,4}} (?i:(?:{_MAYBE_STREET})s?))\b",
    rf"(?P<romance>(?:{_NUMBER}(?: bis)?,? )?(?i:{_STREET_FIRST})(?: (?:de|du|des|del|della|di|da|do|dos|la|las|los|le"
    rf"|of|the)){{0,2}}"
    rf" (?:[dl]['’])?{_ANY}(?: (?:de |del |la )?{_NAME}){{0,3}}(?:,? (?:n[º°o.]{{1,2}} ?)?{_NUMBER}\b)?)",
    rf"(?P<compound>(?:{_NAME} ){{0,2}}?\p{{L}}[\p{{L}}-]{{1,30}}? ?(?i:{_STREET_ENDING}) ?{_NUMBER}\b)",
    rf"(?P<sure>(?i:p\.? ?o\.? ?box|post office box|postfach|apartado|boîte postale) ?#?\d{{1,8}}\b|(?i:psc|unit) "
    rf"\d{{3,5}},? (?i:box) \d{{3,5}}"
    rf"|(?:(?:USS|USNS|USNV|USCGC) \p{{L}}{{2,20}}\s{{1,4}})?(?i:[adf]po a[aep]) \d{{5}}"
    rf"|(?:{_NAME},? {{1,2}}){{1,3}}(?:{US_STATES}|{_STATE_NAMES})[.,]? {{1,3}}\d{{5}}(?:-\d{{4}})?\b"
    rf"|(?:{_NAME},? ){{0,2}}(?:[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{{2}}|[ABCEGHJ-NPRSTVXY]\d[A-Z] "
    r"\d[A-Z]\d)\b"
    rf"|(?:D|CH|A|F|FIN|SE|DK|NL)-\d{{4,5}} {_NAME}|(?i:apt|apartment|suite|ste)\.? ?#?\d{{1,5}}[a-zA-Z]?\b)",
    rf"(?P<plain>\d{{1,4}}[a-zA-Z]?,?(?: {_TITLED}){{1,3}})"
    rf"(?=(?:{_NEXT_PART}| in )(?P<next>{_TITLED}(?: {_TITLED})?)|)",
    r"(?P<plain_typed>\d{1,4}[a-z]?(?: \p{Ll}{2,24}){1,3})(?=, (?P<next>\p{Ll}{3,24}))",
    rf"(?P<street_first>(?:Am|Im|An de[mr]|Auf de[mr]|In de[nr]|Zu[mr]|Unter den|Hinter de[mr])(?: {_TITLED}){{1,2}} "
    rf"\d{{1,3}}[a-z]?)(?={_NEXT_PART}(?:\d{{4,5}} )?(?P<next>{_TITLED}))",
    rf"(?P<named>{_HOUSE_NAME})(?={_NEXT_PART}(?P<next>(?:\d{{1,4}}[a-z]? )?{_TITLED}(?: {_TITLED})?))",
    r"(?P<unnumbered>\p{L}{3,24} (?i:street|road|avenue|boulevard|nagar|salai|colony))\b",
    r"(?P<locality>(?:no )?\d{2,6}(?: \p{Ll}{1,20}){1,5}(?=(?: \d+){0,3} ?$))",
    rf"(?P<postal>(?<=\bin ){_NAME}(?: {_NAME}){{0,2}},? (?:\d{{4,5}}|\d{{3}} \d\d)\b(?![.,:/-]\d))",
    rf"(?P<house>(?:\d{{1,5}} )?{_NAME}(?: \p{{L}}{{2,20}}){{0,2}} \d{{1,4}}\b(?=[,. ]|$))",
    rf"(?P<typed>(?:\p{{Ll}}{{2,20}},? ){{1,2}}(?i:{US_STATES}|{_STATE_NAMES}),? \d{{5}}\b)",
    rf"(?P<town>(?<=^[> ]{{0,8}}|, )\d{{4,5}}(?: [A-Z]{{2}})? {_NAME}(?: {_NAME}){{0,2}}(?=,| *$))",
    r"(?i:(?:zip|postal|post) ?code|zip|plz|code postal|código postal)\b(?:[ :*#]|is){1,6}(?P<code>\d{3,6}(?:[ "
    r"-]\d{2,4})?|(?i:[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}))\b",
    r"(?P<cue>(?i:(?<!(?:mail|ip|mac|web|memory|base|ipv\d|network|return) )(?:address|adresse|anschrift"
    r"|dirección)(?:\w{0,2}(?: \p{L}{1,12}){0,5}?(?: is| to| as| ist| est| es| of))?"
    r"|(?:live|lives|living|lived|located|reside|resides|residing|resident|situated|wohne|habite|vivo) (?:at|on|in|of"
    r"|au|en)"
    r"|(?:ship|shipped|deliver|delivered|send|sent|moved|moving|mail|mailed)(?: it| them| this)? to|meet (?:me|us) "
    r"at)\b[\s:*>?-]{1,12})",
]
_ANCHORS = {
    next(iter(pattern.groupindex)): pattern
    for pattern in (regex.compile(rf"\b(?<![.$/-]){part}", regex.MULTILINE) for part in _PARTS)
}
_WITHOUT_DIGITS = ("corner", "named", "unnumbered", "cue")
# A quick sign without which a slow pattern cannot match.
_NEEDS = {
    "compound": regex.compile(rf"\d(?<=(?i:{_STREET_ENDING}) ?\d)"),
    "named": regex.compile(rf" (?:{_BUILDING})"),
    "unnumbered": regex.compile(r"(?i) (?:street|road|avenue|boulevard|nagar|salai|colony)"),
    "corner": regex.compile(r"(?i)corner of"),
    "house": regex.compile(r" \d{1,4}\b"),
    "postal": regex.compile(r" \d{3}"),
    "typed": regex.compile(r" \d{5}\b"),
}
_PIECE = regex.compile(
    r"(?P<gap>[ ]{0,3}[,•·-]?[ ]{0,3}(?:\n[> \t]{0,16})?,? "
    r"?)(?P<word>#?[\p{L}\d][\p{L}\p{M}\d'’/-]{0,40}+)(?P<dot>\.(?!\w))?"
)
_ABBREVIATION = regex.compile(rf"(?i){_STREET}|dr|ct|pl|sq|{_UNIT}|no|nr|u|ul|rkp|fl|mt|ft|\p{{L}}|\d{{1,3}}")
_ADDRESS_WORD = regex.compile(
    rf"(?i){_STREET}|(?:{_MAYBE_STREET})s?|{_UNIT}|{_STATE_NAMES}|box|po|zip|code|north|south|east|west|new|city|town|main|cross|republic|united|states|nan"
)
_STOP = regex.compile(
    r"(?i)tel|telephone|phone|ph|fax|mobile|mob|cell|office|direct|e-?mail|web|www|https?|attn|thanks?|regards|best|cheers|please|sent|from"
    r"|subject|date|hi|hello|dear|ok|okay|yes|no|order|sincerely|i|voice|telefon|tél|merci|danke|gracias|mit|cordialement|saludos"
)
_LIVES_ON = regex.compile(r"(?i)(?:\b(?:is|live|lives|located) (?:on|at)|address[^\n.]{0,20}(?:is|:)) $")
_HOME_BEFORE = regex.compile(
    r"(?i)\b(?:(?:my|our|his|her|their) (?:\w{2,10} )?(?:flat|house|home|place|apartment|door|building|office)"
    r"(?:,| is| at| is at|:)|outside|(?:i['’]?m|i am|we['’]re|we are|staying) at|wohne) $"
)
_PLACE_BEFORE = regex.compile(
    r"(?i)(?:\b(?:at|to|near|opposite|(?:flat|apt|apartment|unit) \w{1,4},) |(?:^|\n)[> \t]*)$"
)
_ROAD_WORDS = frozenset("side end bank edge yard fold top head chase approach down cross".split())
_SENT_TO = regex.compile(rf"(?<=\b(?:to|at) )(?:{_TITLED},? ){{1,5}}\Z")
_HOUSE_BEFORE = regex.compile(
    rf"(?<![\w'’-])(?:(?:{_HOUSE_NAME}|(?:{_TITLED} ){{1,3}}(?=\p{{Lu}})(?i:{_STREET}|close|drive|way))"
    rf"(?: |{_NEXT_PART})(?:{_TITLED}(?: {_TITLED}){{0,2}}(?: |{_NEXT_PART})){{0,3}}"
    rf"|The(?: {_TITLED}){{1,2}}{_NEXT_PART})\Z"
)
# What may stand between a street and its postcode: no sentence, and no more than four lines.
_UP_TO_POSTCODE = regex.compile(
    r"(?:(?:[ ,()>.]{0,6}\n?[ ,>]{0,6})(?:[\p{L}∆'’-]{1,30}+|\d{1,4}+\b)){1,12}?[ ,)\n>]{1,8}"
    r"(?!0\d{4} \d{3})\d{5}\b(?![.,]\d|-\d\d?\b)"
)
_POSTCODE_WORD = regex.compile(
    r"(?i)\b(?:(?:zip|postal|post) ?code|your zip|plz|postleitzahl|c[oó]d(?:e|igo) postal)\b"
)
_BARE_POSTCODE = regex.compile(
    r"(?im)(?<![\w#./,:-])(?:\d{5}(?:-\d{4})?|[a-z]{1,2}\d[a-z\d]? \d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d"
    r"|(?<=^(?:it is |it's )?)\d{4,6}(?=\W{0,3}$))(?![\w/-]|[.,:]\d)"
)
MOST_PIECES = 18


def claim_addresses(passage: Passage) -> None:
    text, done = passage.text, 0
    for kind, match in () if passage.is_taken else _anchors(text):
        start, end = match.span(kind)
        if start < done or not passage.is_free(start, end) or not _is_anchor(kind, match):
            continue
        if kind == "cue":
            start, end = end, _grow(passage, end)
            if not _follows_cue(text[start:end], match[0]):
                continue
        elif kind != "code":
            grown = _grow(passage, end)
            if kind == "maybe" and not _is_street_name(match[kind], text[end:grown]):
                continue
            if kind == "house" and not (
                regex.search(r"\b\d{5}\b|(?i:\b(?:apt|suite)\b)", text[end:grown])
                or _LIVES_ON.search(passage.before(start, 30))
            ):
                continue
            start, end = _grow_back(passage, start, done), grown
        passage.claim_rest(Span(start, end, "ADDRESS", "address", 0.8))
        done = end


@remembered
def _anchors(text: str) -> list[tuple[str, regex.Match[str]]]:
    ruled_out = {kind for kind, need in _NEEDS.items() if not need.search(text)}
    found = [
        (kind, match)
        for kind in (_ANCHORS if DIGIT.search(text) else _WITHOUT_DIGITS)
        if kind not in ruled_out
        for match in _ANCHORS[kind].finditer(text, overlapped=True)
    ]
    return sorted(found, key=lambda anchor: anchor[1].start(anchor[0]))


def widen_repeats(passage: Passage) -> None:
    """A street or postcode known from elsewhere in the ticket takes the number and the town beside it here too."""
    for span in passage.spans:
        if span.kind == "ADDRESS" and span.recognizer == "repeated value" and not span.value.isalpha():
            passage.widen(span, _grow_back(passage, span.start, 0), _grow(passage, span.end))


def claim_postcode_answers(bodies: list[Passage]) -> None:
    """Once someone has asked for a postcode, a number on its own needs no label to be one."""
    asked = False
    for passage in bodies:
        asked = asked or bool(_POSTCODE_WORD.search(passage.text))
        for match in _BARE_POSTCODE.finditer(passage.text) if asked else ():
            if passage.is_free(*match.span()):
                passage.claim_rest(Span(match.start(), match.end(), "ADDRESS", "postcode as an answer", 0.6))


def _follows_cue(found: str, cue: str) -> bool:
    words = regex.findall(r"\p{L}{3,}", found)
    if regex.search(r"(?<![\w.])\d{1,6}[a-z]?\b(?![.:]\d)", found):
        return bool(words) and len(found.split()) > 1
    return "address is" in cue.lower() and len(words) > 1 and any(look_up(word).place for word in words)


def _is_anchor(kind: str, match: regex.Match[str]) -> bool:
    found = match[kind]
    words = regex.findall(r"\p{L}{2,}", found)
    if kind in ("street", "maybe"):
        inner = [
            word
            for word in words[:-1]
            if word.lower() not in ("first", "third", "back", "front", "top", "well", "side", "mt")
        ]
        return not any(
            (word.islower() and look_up(word).function and word not in ("st", "nd", "rd", "th"))
            or word.lower() in WEEKDAYS
            for word in inner
        ) and not regex.search(r"\p{L}{4}\. ", found)
    if kind in ("plain", "plain_typed", "street_first", "named"):
        return _is_backed(kind, match, words)
    if kind == "corner":
        return bool(regex.search(rf"\d|(?i:\b(?:{_STREET})\b)", match.string[match.start() : match.end() + 20]))
    if kind == "unnumbered":
        name = look_up(words[0])
        return (
            not name.function
            and words[0].lower() != "wall"
            and (
                (found.istitle() and not name.ordinary)
                or (found.islower() and (name.place or not name.ordinary))
                or name.namelike
            )
        )
    if kind == "locality":
        line = match.string[max(0, match.start() - 60) : match.start()].rsplit("\n")[-1]
        return (
            line == line.lower()
            and not regex.match(r"(?:19|20)\d\d ", found)
            and any(look_up(word).place for word in words)
            and not any(look_up(word).function and word not in ("no", "us") for word in words)
        )
    if kind in ("postal", "house"):
        if not words:
            return False
        name = look_up(words[0])
        return (
            (name.place or not name.ordinary)
            and not regex.search(r"\b(?:19|20)\d\d$", found)
            and not any(word.islower() and look_up(word).function for word in words)
            and (kind == "house" or not name.likeness or name.place)
        )
    if kind == "romance":
        lower_case_name = not regex.search(r" \p{Lu}|['’]\p{Lu}", found)
        english = regex.search(r"(?i)\b(?:via|place|route|plaza|al|av|bd)\b", found)
        if english and not (english[0].istitle() or regex.search(r" (?:de|du|des) ", found)):
            return False
        return bool(regex.search(r"\d", found)) and not (
            lower_case_name and (english or (not found[0].isdigit() and not found[-1].isdigit()))
        )
    if kind == "compound":
        street = regex.sub(r" ?\d.*", "", found).split()[-1].rstrip(".")
        ending = regex.fullmatch(rf"(?i){_STREET_ENDING}|str|u|rkp", street)
        if ending:
            return street.lower() not in ("ring", "tie") and words[0][0].isupper() and len(words) > 1
        return (
            not look_up(street).ordinary
            and not look_up(street).given
            and (street[0].isupper() or not street.endswith(("ring", "tie")))
        )
    if kind == "town":
        town = look_up(words[-1])
        return (
            words[0].lower() not in MONTHS
            and not regex.match(r"(?:19|20)\d\d\b", found)
            and (len(found.split()[0]) == 5 or not town.ordinary)
            and not words[-1].isupper()
        )
    if kind == "typed":
        return (
            not look_up(words[-1]).function
            and not any(look_up(word).function for word in words[:-1])
            and words[-1] not in ("id", "ms", "co")
        )
    return True


def _is_backed(kind: str, match: regex.Match[str], words: list[str]) -> bool:
    """With no street word, `114 Cotham Brow` could be `2 Oak Trays`: it takes two more signs of an address."""
    words = words[-1:] if kind == "street_first" else words
    before = match.string[max(0, match.start() - 40) : match.start()]
    after = (match["next"] or "").split()
    if (
        not words
        or regex.match(r"(?:19|20)\d\d\b|0", match[kind])
        or any(
            word.lower() in NEVER_NAMES | MONTHS or (word.isupper() and len(word) < 4 and word != "THE")
            for word in words
        )
    ):
        return False
    if any(look_up(word).function for word in words if word.lower() not in {"the", *_ROAD_WORDS}):
        return False
    if after and _STOP.fullmatch(after[0]):
        after = []
    at_home = bool(_HOME_BEFORE.search(before))
    placed = at_home or bool(_PLACE_BEFORE.search(before))
    town = any(look_up(word).place for word in after) or (
        len(after) > 1 and bool(regex.fullmatch(rf"(?i){_STREET}|{_MAYBE_STREET}", after[-1]))
    )
    rare_town = bool(after) and not look_up(after[-1]).ordinary
    rare_name = words[0] == "The" or any(not look_up(word).ordinary for word in words)
    if kind == "plain_typed":
        return town and (at_home or (placed and rare_name))
    if kind == "street_first":
        return at_home or town or bool(regex.match(r"\W+\d{4}", match.string, pos=match.end()))
    if kind == "named":
        if not after or after[0].lower() in WEEKDAYS | MONTHS or _is_person(match[kind]):
            return False
        return (
            town
            or (rare_town and not _is_person(match["next"]))
            or (placed and (len(after) == 1 or after[0][0].isdigit()))
        )
    if at_home:
        return bool(after) or rare_name
    if town:
        return placed or words[0] == "The" or any(look_up(word).unknown for word in words)
    if placed and after and len(words) > 1 and words[-1].lower() in _ROAD_WORDS:
        return True
    return (
        placed
        and rare_name
        and (
            rare_town
            or (bool(after) and before.endswith(" ") and ", " in match.string[match.end() : match.start("next")])
        )
    )


def _is_person(found: str) -> bool:
    """`Ann Hall` and `Ann Lane` are left to the name finder, which will then know `Ann` elsewhere."""
    first, *rest = map(look_up, regex.split(r",|\n", found)[0].split())
    return first.given and first.namelike and all(word.listed or word.namelike or word.unknown for word in rest)


def _is_street_name(found: str, rest: str) -> bool:
    """`12 Oak Grove` is a street and `2 hard drives` is not. Without capitals, a name or postcode must back it."""
    number, *words = found.split()
    if regex.search(r"\b\d{5}\b|(?i:\b(?:apt|suite)\b)", rest):
        return True
    if all(word[0].isupper() or word[0].isdigit() for word in words):
        return not regex.fullmatch(r"(?:19|20)\d\d,?", number) or words[-1].lower() in ("drive", "dr", "way", "court")
    named = any(word.isalpha() and look_up(word).namelike for word in words[:-1])
    return found.islower() and (
        named or (len(number) >= 3 and words[-1] in ("drive", "dr", "court", "ct", "circle", "way", "place"))
    )


def _grow(passage: Passage, end: int) -> int:
    """Take the words that follow while they read as part of an address, a line at a time."""
    text = passage.text
    if (
        (bridge := _UP_TO_POSTCODE.match(text, end))
        and passage.is_free(end, bridge.end())
        and not regex.search(r"\b\d{5}\b", text[max(0, end - 11) : end])
    ):
        words = regex.findall(r"\p{L}+", regex.sub(rf"(?i), (?:{US_STATES}) \d{{5}}$", "", bridge[0]))
        if not any(
            (_STOP.fullmatch(word) and not word.isupper())
            or (len(word) > 2 and look_up(word).function)
            or word in ("is", "to", "my", "at")
            for word in words
        ):
            end = bridge.end()
    line = text[text.rfind("\n", max(0, end - 200), end) + 1 : end + 30][-230:]
    uncased = not regex.search(r"\p{Lu}\p{Ll}", line)
    position = end + (
        text[end : end + 1] == "."
        and bool(_ABBREVIATION.fullmatch(regex.split(r"\W", text[max(0, end - 12) : end])[-1]))
    )
    line_start = None
    for _ in range(MOST_PIECES):
        piece = _PIECE.match(text, position)
        if not piece or not _belongs(passage, piece, uncased=uncased):
            break
        word = piece["word"]
        if "\n" in piece["gap"]:
            if (
                uncased
                and line.islower()
                and not regex.match(r"[^\n]{0,40}(?:\b\d{5}\b|\bapt\b|\bsuite\b)", text, pos=piece.start("word"))
            ):
                break
            line_start = end
        end, position = piece.end("word"), piece.end()
        if piece["dot"] and not _ABBREVIATION.fullmatch(word):
            return end
    # A further line counts only if the address fills it, or runs up to a number: otherwise a sentence has begun.
    if (
        line_start is not None
        and regex.match(r"[ ,]*\p{Ll}+ \p{Ll}|:", text, pos=end)
        and not regex.search(r"\d", text[line_start:end])
    ):
        return line_start
    return end


def _belongs(passage: Passage, piece: regex.Match[str], *, uncased: bool) -> bool:
    word, text = piece["word"], passage.text
    if (
        not passage.is_free(*piece.span("word"))
        or _STOP.fullmatch(word)
        or text[piece.end("word") : piece.end("word") + 1] in (":", "@")
    ):
        return False
    if regex.search(r"\d", word):
        starts_line = "\n" in piece["gap"] or "  " in piece["gap"] or "|" in piece["gap"]
        phone = regex.match(
            r"\d{3}[ ./-]\d{3}[ .-]\d{4}|\d{7}|\d{3}-\d{4}" + (r"|(?:\d[ .-]?){8}" if starts_line else ""),
            text,
            pos=piece.start("word"),
        )
        return (bool(regex.fullmatch(r"\d{5}-?\d{4}", word)) and not starts_line) or not phone
    if _ADDRESS_WORD.fullmatch(word) or regex.fullmatch(US_STATES, word):
        return word[0].isupper() or uncased or not look_up(word).function
    entry = look_up(word)
    if word[0].isupper() and not uncased:
        if regex.search(r"\d{5}(?:-\d{4})?$", passage.before(piece.start(), 10)) and not regex.search(
            r"[,\n] ?\d{5}$|^\d{5}$", passage.before(piece.start(), 7)
        ):
            return entry.place or word in ("USA", "US", "UK", "United") or (entry.unknown and "\n" not in piece["gap"])
        return (
            not entry.function
            or len(word) == 1
            or (
                bool(regex.match(r" \p{Lu}", text, pos=piece.end()))
                and "\n" not in piece["gap"]
                and text[piece.start() - 1] != "."
            )
        )
    leads_on = regex.match(r"(?:\.? \p{L}{1,20}){0,3}?,? (?:\d{5}\b|(?i:apt|suite)\b)", text, pos=piece.end("word"))
    if uncased:
        return (
            (bool(leads_on) and (not entry.function or len(word) <= 2))
            or not entry.ordinary
            or entry.place
            or word in ("us", "uk", "th")
            or (not entry.function and (entry.likeness or 0) > 0.03)
        )
    joins = word in ("de", "la", "del", "am", "an", "der", "sur", "upon", "of", "the", "du") and regex.match(
        r" (?:the |la )?\p{Lu}", text, pos=piece.end()
    )
    return bool(joins) or ((bool(leads_on) or ("\n" not in piece["gap"] and entry.unknown)) and not entry.function)


def _grow_back(passage: Passage, start: int, limit: int) -> int:
    """Take what comes before: a house's number or name, a flat in it, or the street before a unit or a town."""
    start = _number_before(passage, start, limit)
    low = max(limit, start - 120)
    house = _HOUSE_BEFORE.search(passage.text[low:start])
    if not house and passage.text[start : start + 1].isupper():
        # With no number, the house's name may be anything.
        house = _SENT_TO.search(passage.text[low:start])
    if not house or not passage.is_free(low + house.start(), start):
        return start
    if _is_person(house[0]):
        after_name = regex.search(r"[,\n][\s>]*", house[0])
        return low + house.start() + after_name.end() if after_name else start
    return _number_before(passage, low + house.start(), limit)


def _number_before(passage: Passage, start: int, limit: int) -> int:
    low = max(limit, start - 90)
    for numbered in regex.finditer(
        rf"(?<![\w.$/:+)-]|\d[ -](?=\d{{4}}\s*\n))(?:(?i:{_UNIT})\.? ?#?\w{{1,5}},? |\d{{1,6}},? ){{1,3}}(?:(?:{_NAME}"
        rf"|(?<=\p{{L}} |\d )\p{{Ll}}{{1,14}}\.?|\d{{1,4}}\.?),? ?(?<=[ ,]|(?=\n)\S)){{0,6}}(?:\n[> \t]{{0,16}})?\Z"
        rf"|(?<!\S)(?:{_NAME} ){{1,3}}\d{{1,4}}[a-z]?\.?,?(?: {{1,2}}| ?\n[> \t]{{0,16}})\Z",
        passage.text[low:start],
        overlapped=True,
    ):
        if passage.is_free(low + numbered.start(), start) and not any(
            look_up(word).function and len(word) > 1 for word in regex.findall(r"\b\p{Ll}+\b", numbered[0])
        ):
            return low + numbered.start()
    return start
