"""Presidio recognizers for values that have a shape or follow a label. Earlier ones win where two overlap."""

import regex
from presidio_analyzer import PatternRecognizer
from presidio_analyzer.predefined_recognizers import (
    CryptoRecognizer,
    EsNieRecognizer,
    EsNifRecognizer,
    IbanRecognizer,
    ItFiscalCodeRecognizer,
    UkNinoRecognizer,
)

from goldcase.redaction import shapes
from goldcase.redaction.facts import DATE, MONTH
from goldcase.redaction.matching import Check, Recognizer, Stage


def _confirmed_by(*validators: PatternRecognizer) -> Check:
    def check(match: regex.Match[str]) -> bool:
        return any(validator.analyze(match[0], validator.supported_entities) for validator in validators)

    return check


_IS = (
    r"""(?:[ \t*_"'`|]{0,12}(?:[:=#-]|=>|,(?: which)?|\b(?:is|was|of|ist|lautet|est|es|(?:has been |was |is )?(?:set"""
    r"""|changed|reset) to)\b)){0,3}"""
)
_GAP = r"""[ \t*_"'`|(“]{0,24}(?:(?<=[:?][ \t*]{0,4})\n[>\s*-]{0,12}|(?<=[a-z] ?)\n[> ]{0,12})?#?"""
_NUMBER_WORD = r"(?:[ \t_-]?(?:numbers?|num|no|nr|nbr|id|ids|code|ref|reference|nummer|numéro|número|n[°º])\b\.?){0,2}"
_ID = r"(?=[a-z./_-]{0,12}\d)[a-z\d](?:[a-z\d]|[./_-](?=[a-z\d])){2,60}+(?: \d{3,6}\b(?![./,:-]\d)){0,6}"
_MORE_IDS = rf"(?:(?:, | and | or | & |, and )#?(?P<value>(?=[\w-]{{5}}){_ID})){{0,12}}"
_SECRET = (
    r"""(?P<value>(?<=")[^"\n]{3,80}(?=")|(?<=')[^'\n]{3,80}(?=')|(?<=`)[^`\n]{3,80}(?=`)|(?<=>)[^\s<]{3,200}(?=</)"""
    r"""|[^\s"'`]\S{2,200}?(?=(?:[.,;)]|\*\*){0,2}(?:\s|$|["'`](?!\w))))"""
)
_ATTACHED = "|".join(rf"\.{ending}" for ending in shapes.ATTACHED_TYPES)
_PASSWORD = r"pass(?:word|wort|phrase|code|wd)|pwd?|kennwort|mot de passe|contraseña|clave"
_PIN = r"pin|otp|2fa|mfa|cvv2?|cvc2?|passcode|geheimzahl|personal identification number"
_CODE_OF = (
    r"verification|security|one[ -]time|login|sms|access|auth\w{0,10}|reset|backup|recovery|activation|unlock|door|gate"
    r"|alarm|entry|(?:key ?)?safe|(?:pad)?lock(?: ?box|er)?|keypad|garage|buzzer|intercom"
)
_SAME_SENTENCE = r"(?:[^.!?\n]|[.!?](?=\S)|(?<=:\W{0,3})\n{1,2}|(?<=\p{Ll} ?)\n(?=[> ]{0,8}\p{Ll}))"
_WHOLE_WORD = r"""(?<![^\s"'`(“*=:>|])(?P<value>[^\s"'`(“*|]\S{5,63}?)(?=[.,;:)"'`”*|]{0,4}(?:\s|$))"""
_PLATE = (
    r"[A-Z]{2}\d\d ?[A-Z]{3}|[A-Z]\d{1,3} [A-Z]{3}|[A-Z]{2}-\d{3}-[A-Z]{2}|\d{4}[ -]?[B-DF-HJ-NP-TV-Z]{3}"
    r"|[A-ZÄÖÜ]{1,3}-[A-Z]{1,2}[ -]\d{1,4}[EH]?|\d[A-Z]{3}\d{3}"
)
_VEHICLE = (
    "car|van|vehicle|lorry|truck|taxi|motorbike|motorcycle|scooter|parked|parking|plate|auto|wagen|fahrzeug|pkw|lkw"
    "|voiture|véhicule|camion|coche|vehículo|furgoneta|camión"
)


def _beside(label: str, value: str) -> str:
    """The value anywhere in the sentence after the label, or before it as in `4821 is my PIN`."""
    label = rf"(?<![a-z])(?:{label})s?(?![a-z])"
    tie = r"\W{1,4}(?:is|was|as|for|ist|als|est|comme|es|como) (?:\w{1,12} ){0,3}"
    return rf"(?={value})(?:(?<={label}{_SAME_SENTENCE}{{1,80}}){value}|{value}(?={tie}{label}))".replace(
        "(?P<value>", "(?:", 1
    )


def _labelled(name: str, kind: str, labels: str) -> Recognizer:
    # The hints are the letters that open each label, up to the first that is optional.
    openings = (
        regex.match(r"(?:[\w/](?!\?))*", label) for label in regex.sub(r"\(\?[^()]*\)\??", "~", labels).split("|")
    )
    hint = "|".join(opening[0] for opening in openings if opening)
    pattern = rf"\b(?:{labels})(?P<said>{_NUMBER_WORD}{_IS}){_GAP}(?<![a-z])(?P<value>{_ID}){_MORE_IDS}"
    return Recognizer(name, kind, pattern, 0.85, check=shapes.is_labelled_identifier, hint=hint, digits=1)


SECRETS = Stage(
    Recognizer(
        "private key",
        "SECRET",
        r"-----BEGIN [A-Z ]{0,30}KEY[A-Z ]{0,8}-----\s*(?P<value>[^-]{20,8000})",
        1,
        hint="-----begin",
    ),
    Recognizer(
        "api key",
        "SECRET",
        r"(?<![\w-])(?-i:(?:[sprw]k|whsec|gh[pousr]|github_pat|glpat|xox[abprs]|shp(?:at|ss)|hf|npm)[_-][\w-]{12,200}"
        r"|A[KS]IA[A-Z\d]{16}|AIza[\w-]{30,40}|eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]++)?|SG\.[\w.-]{20,100})",
        1,
        hint="k_|k-|whsec|gh|github_pat|glpat|xox|shp|hf|npm|akia|asia|aiza|eyj|sg.",
    ),
    Recognizer("link password", "SECRET", r"://(?P<value>[^\s/:@]{1,60}:[^\s/@]{1,100})@", 1, hint="://"),
)
CONTACTS = Stage(
    Recognizer(
        "shell prompt",
        "USERNAME",
        r"(?<![\w.-])(?P<value>[a-z_][\w.-]{0,31}@[a-z][\w.-]{0,62}?)(?=:[~/]|:[\w-]{1,30}[$#]| [~\w/.-]{1,40}\][$#]"
        r"|[$#] )",
        0.9,
        hint="@",
    ),
    Recognizer(
        "email",
        "EMAIL",
        r"(?<![\w.+%-])\w[\w.+%'!=-]{0,80}@(?:[\w-]{1,63}\.){1,8}\p{L}{2,24}(?![\w-])",
        1,
        hint="@",
    ),
    Recognizer(
        "spelt-out email",
        "EMAIL",
        r"(?<![\w.+-])(?P<local>\w[\w.+-]{0,60}(?:(?: dot | ?[\[({<]dot[\])}>] ?)\w{1,30}){0,3})"
        r"(?P<at> (?:at|en|arroba|@) | ?[\[({<_-] ?(?:at|@) ?[\])}>_-] ?| @|@ ?|@\n[> ]{0,12})"
        r"(?P<host>(?:[\w-]{1,40}(?:\.| (?:dot|punto|punkt|point|\.) | ?[\[({<] ?(?:dot|\.) ?[\])}>] ?)){1,5})"
        r"(?:com|org|net|edu|gov|mil|info|biz|example|test|[a-z]{2})(?![\w/(-])",
        0.8,
        check=shapes.is_spelt_out_email,
        hint="|".join(["@", " at", " en ", " arroba ", *(f"{bracket}at" for bracket in "[({<_-")]),
    ),
    Recognizer(
        "archive email",
        "EMAIL",
        r"(?<![\w@|.])[\w@|.+-]{1,60} (?:@ending from|using|@end\|ng \|rom) [\w@|-]{1,40}[.@][\w@|.-]{1,40}(?<![.])",
        0.8,
        check=lambda match: "@" in match[0] or match[0].endswith((".com", ".org", ".edu", ".net")),
        hint="@end| using ",
    ),
    Recognizer(
        "email without punctuation",
        "EMAIL",
        r"\b\w{2,40}(?: \d{1,6})? ?(?:at )?@?(?:gmail|yahoo|hotmail|outlook|aol|icloud) ?(?:dot )?com\b",
        0.7,
        hint="mail|yahoo|outlook|aol|icloud",
    ),
)
ACCOUNTS = Stage(
    Recognizer(
        "password",
        "SECRET",
        rf"(?<![a-z])(?:{_PASSWORD}|(?<=_)pass|pass(?=[:=])|(?:api|secret|access|licen[sc]e|product|activation|recovery"
        r"|wi-?fi|wpa2?|network|encryption|private)[ _-]?key|(?:client[ _-])?secret"
        r"|(?:api|access|auth|refresh|session)?[ _-]?token|bearer|authorization: basic"
        r"|(?:security|secret) answer|(?:memorable|secret) word|maiden name)(?![a-z])"
        r"(?: (?:for|to|on) (?:\S{1,40} ){0,3}\S{1,40}(?= is | was |:(?![/\d]))| \([\w ]{1,20}\))?+"
        rf"(?P<said>>(?=[^\s<]+</)|{_IS}| to){_GAP}(?<=\W|_){_SECRET}",
        0.9,
        check=shapes.is_secret,
        hint="pass|pw|kennwort|contrase|clave|key|secret|token|bearer|basic|answer|memorable|maiden",
    ),
    Recognizer(
        "strong password",
        "SECRET",
        rf"(?=\S{{0,63}}[!#$%^&*@?+~]){_WHOLE_WORD}",
        0.6,
        check=shapes.is_strong_password,
        hint="!|#|$|%|^|&|*|@|?|+|~",
        digits=1,
    ),
    Recognizer(
        "one-time code",
        "SECRET",
        rf"\b(?:{_PIN}|tan|(?:{_CODE_OF}|the|my|your|this|a|digit) ?code|bestätigungscode|code de vérification"
        r"|código de verificación)(?:\)| \(\w{3,4}\))?"
        rf"{_NUMBER_WORD}(?: (?:[a-z]{{1,10}} ){{0,3}}(?:sent|got|received|texted|me|is|was)\b)?{_IS}{_GAP}"
        r"(?P<value>\d{3}[ -]\d{3}|\d{3,10})\b(?![./,]\d)",
        0.9,
        check=lambda match: len(match["value"]) > 3 or "code" not in match[0].lower() or "sec" in match[0].lower(),
        hint="pin|otp|fa|tan|cv|code|código|geheim|identification",
        digits=3,
    ),
    Recognizer(
        "code shaped like a date",
        "SECRET",
        rf"\b(?:{_PIN}|(?:{_CODE_OF}) ?code|combination){_IS}{_GAP}(?P<value>\d\d?(?:[./-]\d{{1,4}}){{2,4}})\b",
        0.8,
        hint="pin|otp|fa|cv|code|geheim|identification|combination",
        digits=3,
    ),
    Recognizer(
        "birth date",
        "BIRTH_DATE",
        r"\b(?:born|birth(?:day| ?date)?|d\.?o\.?b\.?|geboren|geb\.|geburts(?:datum|tag)|née? le|naissance|nacid[oa]"
        r"|nacimiento|nací)(?![a-z])"
        rf"[^\d\n.]{{0,30}}?\n?[> ]{{0,8}}(?<!\w)(?P<value>{DATE}|\d{{8}}\b|\d\d? \d\d? \d{{4}}|(?:19|20)\d\d\b"
        rf"|\d\d?/\d\d?\b|\d\d?\.? {MONTH} \d\d\b)",
        0.9,
        hint="born|birth|dob|d.o.b|geb|né|naissance|nac",
        digits=1,
    ),
    Recognizer(
        "home folder",
        "USERNAME",
        r"(?:/home\d?/|(?-i:/Users/)|\\{1,2}(?:Users|Documents and Settings)\\{1,2}|/media/(?=\w+/)|/~"
        r"|(?<=\s)~(?=[a-z]{3,20}/))"
        r"(?P<value>(?<=\\)[\w.-]{1,30}(?: [\w.-]{1,30}){1,2}(?=\\)|\w[\w.-]{0,40}(?<!\.))",
        0.9,
        check=lambda match: match["value"].lower() not in shapes.SHARED_ACCOUNTS,
        hint="/home|users|documents and|/media/|~",
    ),
    Recognizer(
        "username",
        "USERNAME",
        r"\b(?:user[ _-]?(?:name|id)|user(?=:)|(?:log|sign)(?:ged|ging|ed|ing)? ?[io]n as|log[ -]?in(?: name| id)?"
        r"|credentials|screen ?name|handle|nick(?:name)?(?=:)"
        r"|gamertag|skype(?: id| name)?"
        r"|twitter|instagram|telegram|wechat|discord|benutzername|identifiant|usuario)\b(?: on "
        rf"file)?(?P<said>{_IS}){_GAP}"
        r"(?P<value>@?\w[\w.#-]{1,40}(?<![.-]))",
        0.8,
        check=shapes.is_username,
        hint="user|log|sign|credentials|screen|handle|nick|gamer|skype|twitter|insta|telegram|wechat|discord|benutzer|identifiant|usuario",
    ),
    Recognizer(
        "handle",
        "USERNAME",
        r"(?<![^\s(,;:])@(?P<value>[a-z][\w.]{2,30}(?<!\.))(?![\w@(/-])",
        0.6,
        check=shapes.is_handle,
        hint="@",
    ),
    Recognizer(
        "attachment",
        "FILE",
        r"(?:<< ?(?:File: )?|attached file: |^[> ]{0,9} - |\b(?:attachments?|filename|name|anhang|pièce jointe"
        r"|adjunto): ?\"?|\[image: |[\"“])"
        rf"(?P<value>\w[^\n<>\"/\\:]{{0,100}}?)(?:{_ATTACHED})\b"
        rf"|(?<![\w.&~+-])(?P<value>\w[\w.&~+-]{{0,100}}?(?: \(\d\))?)(?:{_ATTACHED})\b(?![(/])",
        0.7,
        check=shapes.is_outside_links,
        hint=_ATTACHED.replace("\\", ""),
    ),
    Recognizer(
        "iban",
        "BANK",
        r"\b[a-z]{2}\d\d(?: ?[a-z\d]{4}){2,7}(?: ?(?-i:[A-Z\d]{1,3}))?\b",
        1,
        check=_confirmed_by(IbanRecognizer()),
        digits=2,
    ),
    Recognizer(
        "mistyped iban", "BANK", r"\b(?-i:[A-Z]{2}\d\d ?[A-Z\d]{4}(?: ?\d{4}){2,6}(?: ?\d{1,3})?)\b", 0.7, digits=10
    ),
    Recognizer(
        "bank code",
        "BANK",
        r"\b(?:bic|swift)(?:[ /]?(?:code|bic))?\W{1,6}(?:is )?(?P<value>(?-i:[A-Z]{6}[A-Z\d]{2}(?:[A-Z\d]{3})?))\b",
        0.8,
        hint="bic|swift",
    ),
    Recognizer(
        "sort code",
        "BANK",
        rf"\b(?:sort code|bsb){_IS}{_GAP}(?P<value>\d\d[ -]?\d[ -]?\d[ -]?\d\d)\b",
        0.9,
        hint="sort code|bsb",
        digits=6,
    ),
    Recognizer(
        "card",
        "CARD",
        r"(?<![\w.+-])[2-6]\d{3}(?P<mark>[ .-]|\n)(?:\d{4}[ .\n-][> ]{0,6}\d{4}[ .\n-][> "
        r"]{0,6}\d{3,4}(?:(?P=mark)\d{3}\b)?|\d{6}(?P=mark)\d{4,5})(?![\w-])",
        0.9,
        digits=14,
    ),
    Recognizer(
        "card's last digits",
        "CARD",
        r"(?:\b(?:ending|ends|endet|endend|terminant|terminada|termina|acaba)(?: (?:in|with|auf|mit|par|en))?|\blast "
        r"(?:4|four)(?: digits)?"
        r"(?: (?:of|on) (?:\w{1,12} ){0,3}\w{1,12}?(?= is| are|:| \d))?(?: is| are)?|(?<![a-z*•])(?:[x*•]{2,12}+[ "
        r"-]?){1,4}+|\b(?:visa|mastercard|amex|card))"
        r"[ :#.(-]{0,4}(?P<value>\d{4})\b(?![./,-]\d| \d{3})",
        0.8,
        check=shapes.is_last_four,
        form="last4",
        digits=4,
    ),
    Recognizer(
        "card expiry",
        "CARD",
        r"\bexp(?:iry|ires|iration)?\.?(?: date)?\W{1,5}(?P<value>[01]\d ?/ ?(?:20)?[2-4]\d)\b(?!/)",
        0.7,
        hint="exp",
        digits=4,
    ),
    Recognizer(
        "mac address",
        "DEVICE",
        r"(?<![\w:-])[\da-f]{2}(?P<mark>[:-])(?:[\da-f]{2}(?P=mark)){4,6}[\da-f]{2}(?![\w-])",
        0.9,
        hint=":|-",
    ),
    Recognizer(
        "ipv6",
        "IP",
        r"(?<![\w:])(?:[\da-f]{1,4}::?){2,7}[\da-f]{1,4}(?![\w:])",
        0.9,
        check=shapes.is_ipv6,
        hint=":",
        digits=1,
    ),
    Recognizer("ipv4", "IP", r"(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)", 0.9, check=shapes.is_ipv4, digits=4),
    Recognizer("uuid", "ID", r"\b[\da-f]{8}-(?:[\da-f]{4}-){3}[\da-f]{12}\b", 0.9, hint="-"),
    Recognizer(
        "coordinates", "ADDRESS", r"(?<![\d.,] ?)-?\d\d?\.\d{4,8}, ?-?1?\d\d?\.\d{4,8}(?!\d|, ?-?\d)", 0.6, digits=10
    ),
)
LABELLED = Stage(
    _labelled(
        "government id",
        "GOVERNMENT_ID",
        r"ssn|social security|social insurance|national (?:id|insurance|identity)|nino|passport|driver'?s?'? "
        r"licen[sc]e|driving licen[sc]e"
        r"|licen[sc]e|tax|tin|ein|vat|nhs|medicare|medicaid|dni|nie|nif|cpf|aadhaar|pan|steuer(?:-?id|nummer)|personalausweis|ausweis"
        r"|sécurité sociale|passeport|pasaporte|id card",
    ),
    _labelled(
        "bank account", "BANK", r"iban|routing|aba|bank account|checking account|savings account|kontonummer|blz"
    ),
    _labelled(
        "tracking number",
        "TRACKING",
        r"tracking|shipment|parcel|waybill|awb|consignment|sendungs?|sendungsnummer|suivi|colis|seguimiento",
    ),
    _labelled(
        "order number",
        "ORDER",
        r"orders?|purchase|po(?! box)|bestellung|bestellnummer|auftrag(?:snummer)?|commande|pedido",
    ),
    _labelled(
        "account number",
        "ACCOUNT",
        r"accounts?|acct|a/c|customer|client|member(?:ship)?|subscriber|subscription|loyalty|policy|loan|employee|patient|student"
        r"|kunden(?:nummer|konto)?|konto|compte|cuenta|cliente",
    ),
    Recognizer(
        "number plate",
        "DEVICE",
        r"\b(?:(?:licen[sc]e|number|registration) ?plate|(?P<vague>reg\b\.?|rego|registration|plates?|plaque|placa)"
        rf"|vr[mn]|kennzeichen|nummernschild|immatricul(?:ation|ée?)|matr[ií]cula){_NUMBER_WORD}{_IS}{_GAP}"
        r"(?<![a-z])(?P<value>[a-z]{2}\d\d ?[a-z]{3}"
        r"|(?=[\w -]{0,9}\d)(?-i:[A-ZÄÖÜ\d]{1,8}(?:[ -][A-Z\d]{1,4}){0,3}))\b(?![-/]\w)",
        0.85,
        check=shapes.is_plate,
        hint="plate|reg|plaque|placa|vrm|vrn|kennzeichen|nummernschild|matri|matrí",
        digits=1,
    ),
    Recognizer(
        "number plate by shape",
        "DEVICE",
        rf"(?<![\w-])(?=(?-i:{_PLATE})\b)(?:(?<=\b(?:{_VEHICLE})s?\b[\s\S]{{1,200}})"
        rf"|(?=[\s\S]{{1,80}}\b(?:{_VEHICLE})s?\b))(?-i:{_PLATE})(?![\w-])",
        0.6,
        hint=_VEHICLE,
        digits=1,
    ),
    _labelled("device id", "DEVICE", r"serial|s/n|sn|imei|udid|device(?= ?id)|vin|plate|seriennummer"),
    _labelled(
        "reference",
        "ID",
        r"invoices?|receipt|ticket|case|claim|booking|reservation|confirmation|transaction|reference|ref|rma|voucher"
        r"|gift card|beneficiary"
        r"|record|contract|certificate|complaint|application|identifier|id|pnr|rechnung(?:snummer)?|facture|factura|dossier",
    ),
    Recognizer(
        "social security number", "GOVERNMENT_ID", r"(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])", 0.8, hint="-", digits=9
    ),
    Recognizer(
        "national id",
        "GOVERNMENT_ID",
        r"\b(?-i:[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]|[XYZ]?\d{7,8}-?[A-Z]|[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z])\b",
        0.9,
        check=_confirmed_by(UkNinoRecognizer(), EsNifRecognizer(), EsNieRecognizer(), ItFiscalCodeRecognizer()),
        digits=6,
    ),
    Recognizer(
        "wallet", "BANK", r"\b(?:bc1|[13])[a-z\d]{25,59}\b", 0.9, check=_confirmed_by(CryptoRecognizer()), digits=1
    ),
    Recognizer(
        "parcel number",
        "TRACKING",
        r"\b(?-i:1Z ?(?:[A-Z\d] ?){15}[A-Z\d]|[A-Z]{2}\d{9}[A-Z]{2}|9[2-5]\d\d(?: ?\d{4}){4}(?: ?\d\d)?)\b",
        0.9,
        digits=1,
    ),
    # These come after the facts and the labelled numbers, which a sentence about a password may also hold.
    Recognizer(
        "password in the sentence",
        "SECRET",
        _beside(rf"{_PASSWORD}|(?:my|the) pass(?= is| was)|credential|log[ -]?in detail|zugangsdaten", _WHOLE_WORD),
        0.7,
        check=shapes.is_like_a_password,
        hint="pass|pw|kennwort|contrase|clave|credential|detail|zugang",
    ),
    Recognizer(
        "code in the sentence",
        "SECRET",
        _beside(
            rf"{_PIN}|(?:{_CODE_OF}) ?code|(?:lock|safe) combination|{_PASSWORD}",
            r"(?<![\w#.,/:-])(?P<value>(?=[a-z-]{0,9}\d)[a-z\d]{1,12}+(?:-[a-z\d]{1,8}+){0,5}+)(?!\w|[.,/:]\d)",
        ),
        0.7,
        check=shapes.is_like_a_code,
        hint="pin|otp|2fa|mfa|cv|code|geheim|identification|combination|pass|pw|kennwort|contrase|clave",
        digits=1,
    ),
)
PHONES = Stage(
    Recognizer(
        "phone",
        "PHONE",
        r"(?<![\w$€£#]|\d[.,:/-])(?P<number>(?:\(?\+ ?)?\(?\d{1,15}+\)?(?:(?:[ ./-]| - |  |(?<=[)-]) ?\n[> ]{0,8}"
        r"|(?<=\))|(?=\())\(?\d{1,10}+\)?(?![:%]\d|/\d\d?/\d)){0,7})"
        r"(?:,? ?(?:x|ext\.?|extension) ?\d{1,6})?(?<!\)(?<!\(\d+\)))(?![\w@]|[.,]\d)",
        0.7,
        check=shapes.is_phone,
        digits=6,
    ),
    Recognizer(
        "phone among other numbers",
        "PHONE",
        r"(?<![\w.,/-])(?:0[1-9]\d{1,3} \d{3,4} ?\d{3,4}|[2-9]\d\d(?P<mark>[.-])\d{3}(?P=mark)\d{4})(?= {1,2}[(+]?\d)",
        0.6,
        digits=9,
    ),
    Recognizer(
        "extension",
        "PHONE",
        r"\b(?:ext\.?|extension|x(?=\d[\d-]{2,4}\d\b)) ?:? ?(?P<value>\d-?\d{2,5})\b|^[> ]{0,9}(?P<value>\d-\d{4})[ "
        r"\t]*$",
        0.6,
        digits=3,
    ),
)
UNLABELLED = Stage(
    Recognizer(
        "long card number",
        "CARD",
        r"(?<![\w.-])[1-6]\d{13,18}(?![\w-]|\.\d)",
        0.6,
        check=shapes.is_not_round,
        digits=14,
    ),
    Recognizer(
        "numbered reference", "ID", r"(?<![\w&#])#(?P<value>[a-z]{0,4}-?\d{4,}+[\w-]{0,20})", 0.6, hint="#", digits=4
    ),
    Recognizer(
        "mailbox",
        "EMAIL",
        r"(?<![\w.+/-])[a-z][\w.+-]{1,60}@[a-z][\w.-]{1,60}(?<![.-])",
        0.5,
        check=shapes.is_mailbox,
        hint="@",
    ),
    Recognizer(
        "identifier",
        "ID",
        r"(?<![\w+=-]|\d[.,])(?=[\w+-]{0,64}\d)[a-z\d](?:[a-z\d]|[+_-](?=[a-z\d]))++={0,2}(?![.,]\d)",
        0.5,
        check=shapes.is_identifier,
        digits=1,
    ),
    Recognizer(
        "number as an answer",
        "ID",
        r"(?:\A\s{0,4}|(?<=\p{Ll}\n))(?P<value>\d{4,6})(?=\.?[ \t]*$)"
        r"|(?<=\A[^$]{0,80})(?<![\w.,/-])(?P<value>\d{5})(?![\w/-]|[.,]\d)(?=[\s\S]{0,80}\Z)",
        0.4,
        check=shapes.is_not_round,
        digits=4,
    ),
)
