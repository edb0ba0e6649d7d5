"""Presidio recognizers for values that have a shape or follow a label. Earlier ones win where two overlap."""

from collections.abc import Callable, Iterable
from typing import Any

import regex
from presidio_analyzer import EntityRecognizer, PatternRecognizer, RecognizerResult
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
from goldcase.redaction.passage import Passage, Span

Check = Callable[[regex.Match[str]], bool]


class Recognizer(EntityRecognizer):
    """A pattern whose `value` group, or else whole match, is personal if `check` agrees.

    Presidio's own PatternRecognizer has no groups, and compares every pair of its matches.
    """

    name: str

    def __init__(
        self,
        name: str,
        kind: str,
        pattern: str,
        score: float,
        *,
        check: Check | None = None,
        form: str = "",
        hint: str = "",
    ) -> None:
        super().__init__([kind], name=name)
        self.pattern = regex.compile(pattern, regex.IGNORECASE | regex.MULTILINE)
        self.score, self.check, self.form, self.hints = score, check, form, hint.split("|")

    def load(self) -> None:
        """There is no model to load."""

    def analyze(self, text: str, entities: list[str], nlp_artifacts: Any = None) -> list[RecognizerResult]:
        group = self.pattern.groupindex.get("value", 0)
        return [
            RecognizerResult(self.supported_entities[0], start, end, self.score)
            for match in self.pattern.finditer(text)
            if not self.check or self.check(match)
            for start, end in match.spans(group)
        ]


def apply(recognizers: Iterable[Recognizer], passage: Passage) -> None:
    lower = passage.text.lower()
    for recognizer in recognizers:
        if any(hint in lower for hint in recognizer.hints):
            for found in recognizer.analyze(passage.text, []):
                passage.claim(
                    Span(found.start, found.end, found.entity_type, recognizer.name, found.score, form=recognizer.form)
                )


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
    r"""(?P<value>(?<=")[^"\n]{3,80}(?=")|(?<=')[^'\n]{3,80}(?=')|[^\s"'`]{3,200}?(?=(?:[.,;)]|\*\*)?(?:[\s"'`]|$)))"""
)


def _labelled(name: str, kind: str, labels: str, hint: str = "") -> Recognizer:
    pattern = rf"\b(?:{labels})(?P<said>{_NUMBER_WORD}{_IS}){_GAP}(?<![a-z])(?P<value>{_ID}){_MORE_IDS}"
    return Recognizer(name, kind, pattern, 0.85, check=shapes.is_labelled_identifier, hint=hint)


SECRETS = [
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
    ),
    Recognizer("link password", "SECRET", r"://(?P<value>[^\s/:@]{1,60}:[^\s/@]{1,100})@", 1, hint="://"),
]
CONTACTS = [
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
]
ACCOUNTS = [
    Recognizer(
        "password",
        "SECRET",
        r"(?<![a-z])(?:pass(?:word|wort|phrase|code|wd)|pwd?|kennwort|mot de passe|contraseña|clave|(?:api|secret"
        r"|access|license|licence"
        r"|product|activation|recovery)[ _-]?key|(?:client[ _-])?secret|(?:api|access|auth|refresh|session)?[ "
        r"_-]?token|bearer"
        r"|security answer|maiden name)(?![a-z])(?: (?:for|to|on) (?:\w{1,15} ){0,3}\w{1,15}(?= is | was |:))?"
        rf"(?P<said>{_IS}| to){_GAP}(?<=\W|_){_SECRET}",
        0.9,
        check=shapes.is_secret,
        hint="pass|pw|kennwort|contrase|clave|key|secret|token|bearer|answer|maiden",
    ),
    Recognizer(
        "one-time code",
        "SECRET",
        r"\b(?:pin|otp|2fa|mfa|tan|cvv2?|cvc|(?:verification|security|one[ -]time|login|sms|access|auth\w{0,10}|reset"
        r"|backup|door|gate"
        r"|(?:the|my|your|this|a|digit)) ?code|bestätigungscode|code de vérification|código de verificación)"
        rf"{_NUMBER_WORD}(?: (?:[a-z]{{1,10}} ){{0,3}}(?:sent|got|received|texted|me|is|was)\b)?{_IS}{_GAP}"
        r"(?P<value>\d{3}[ -]\d{3}|\d{3,10})\b(?![./,]\d)",
        0.9,
        check=lambda match: len(match["value"]) > 3 or "code" not in match[0].lower() or "sec" in match[0].lower(),
        hint="pin|otp|fa|tan|cv|code|código",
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
        r"\b(?:user[ _-]?(?:name|id)|user(?=:)|log[ -]?in(?: name| id)?|screen ?name|handle|nick(?:name)?(?=:)"
        r"|gamertag|skype(?: id| name)?"
        r"|twitter|instagram|telegram|wechat|discord|benutzername|identifiant|usuario)\b(?: on "
        rf"file)?(?P<said>{_IS}){_GAP}"
        r"(?P<value>@?\w[\w.#-]{1,40}(?<![.-]))",
        0.8,
        check=shapes.is_username,
        hint="user|log|screen|handle|nick|gamer|skype|twitter|insta|telegram|wechat|discord|benutzer|identifiant|usuario",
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
        rf"(?P<value>\w[^\n<>\"/\\:]{{0,100}}?)\.{shapes.ATTACHED_TYPES}\b"
        rf"|(?<![\w.&~+-])(?P<value>\w[\w.&~+-]{{0,100}}?(?: \(\d\))?)\.{shapes.ATTACHED_TYPES}\b(?![(/])",
        0.7,
        check=shapes.is_outside_links,
    ),
    Recognizer(
        "iban",
        "BANK",
        r"\b[a-z]{2}\d\d(?: ?[a-z\d]{4}){2,7}(?: ?(?-i:[A-Z\d]{1,3}))?\b",
        1,
        check=_confirmed_by(IbanRecognizer()),
    ),
    Recognizer("mistyped iban", "BANK", r"\b(?-i:[A-Z]{2}\d\d ?[A-Z\d]{4}(?: ?\d{4}){2,6}(?: ?\d{1,3})?)\b", 0.7),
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
    ),
    Recognizer(
        "card",
        "CARD",
        r"(?<![\w.+-])[2-6]\d{3}(?P<mark>[ .-]|\n)(?:\d{4}[ .\n-][> ]{0,6}\d{4}[ .\n-][> "
        r"]{0,6}\d{3,4}(?:(?P=mark)\d{3}\b)?|\d{6}(?P=mark)\d{4,5})(?![\w-])",
        0.9,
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
    ),
    Recognizer(
        "card expiry",
        "CARD",
        r"\bexp(?:iry|ires|iration)?\.?(?: date)?\W{1,5}(?P<value>[01]\d ?/ ?(?:20)?[2-4]\d)\b(?!/)",
        0.7,
        hint="exp",
    ),
    Recognizer(
        "mac address",
        "DEVICE",
        r"(?<![\w:-])[\da-f]{2}(?P<mark>[:-])(?:[\da-f]{2}(?P=mark)){4,6}[\da-f]{2}(?![\w-])",
        0.9,
    ),
    Recognizer(
        "ipv6", "IP", r"(?<![\w:])(?:[\da-f]{1,4}::?){2,7}[\da-f]{1,4}(?![\w:])", 0.9, check=shapes.is_ipv6, hint=":"
    ),
    Recognizer("ipv4", "IP", r"(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)", 0.9, check=shapes.is_ipv4),
    Recognizer("uuid", "ID", r"\b[\da-f]{8}-(?:[\da-f]{4}-){3}[\da-f]{12}\b", 0.9, hint="-"),
    Recognizer("coordinates", "ADDRESS", r"(?<![\d.,] ?)-?\d\d?\.\d{4,8}, ?-?1?\d\d?\.\d{4,8}(?!\d|, ?-?\d)", 0.6),
]
LABELLED = [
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
        r"\b(?:(?:licen[sc]e|number|registration) plate|kennzeichen|immatriculation"
        rf"|matrícula){_NUMBER_WORD}{_IS}{_GAP}"
        r"(?P<value>(?=[\w -]{0,9}\d)(?-i:[A-Z\d]{1,8}(?:[ -][A-Z\d]{1,4}){0,3}))\b",
        0.85,
        hint="plate|kennzeichen|matri|matrí",
    ),
    _labelled("device id", "DEVICE", r"serial|s/n|sn|imei|udid|device(?= ?id)|vin|plate|seriennummer"),
    _labelled(
        "reference",
        "ID",
        r"invoices?|receipt|ticket|case|claim|booking|reservation|confirmation|transaction|reference|ref|rma|voucher"
        r"|gift card|beneficiary"
        r"|record|contract|certificate|complaint|application|identifier|id|pnr|rechnung(?:snummer)?|facture|factura|dossier",
    ),
    Recognizer("social security number", "GOVERNMENT_ID", r"(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])", 0.8, hint="-"),
    Recognizer(
        "national id",
        "GOVERNMENT_ID",
        r"\b(?-i:[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]|[XYZ]?\d{7,8}-?[A-Z]|[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z])\b",
        0.9,
        check=_confirmed_by(UkNinoRecognizer(), EsNifRecognizer(), EsNieRecognizer(), ItFiscalCodeRecognizer()),
    ),
    Recognizer("wallet", "BANK", r"\b(?:bc1|[13])[a-z\d]{25,59}\b", 0.9, check=_confirmed_by(CryptoRecognizer())),
    Recognizer(
        "parcel number",
        "TRACKING",
        r"\b(?-i:1Z ?(?:[A-Z\d] ?){15}[A-Z\d]|[A-Z]{2}\d{9}[A-Z]{2}|9[2-5]\d\d(?: ?\d{4}){4}(?: ?\d\d)?)\b",
        0.9,
    ),
]
PHONES = [
    Recognizer(
        "phone",
        "PHONE",
        r"(?<![\w$€£#]|\d[.,:/-])(?P<number>(?:\(?\+ ?)?\(?\d{1,15}+\)?(?:(?:[ ./-]| - |  |(?<=[)-]) ?\n[> ]{0,8}"
        r"|(?<=\))|(?=\())\(?\d{1,10}+\)?(?![:%]\d|/\d\d?/\d)){0,7})"
        r"(?:,? ?(?:x|ext\.?|extension) ?\d{1,6})?(?<!\)(?<!\(\d+\)))(?![\w@]|[.,]\d)",
        0.7,
        check=shapes.is_phone,
    ),
    Recognizer(
        "extension",
        "PHONE",
        r"\b(?:ext\.?|extension|x(?=\d[\d-]{2,4}\d\b)) ?:? ?(?P<value>\d-?\d{2,5})\b|^[> ]{0,9}(?P<value>\d-\d{4})[ "
        r"\t]*$",
        0.6,
    ),
]
UNLABELLED = [
    Recognizer("long card number", "CARD", r"(?<![\w.-])[1-6]\d{13,18}(?![\w-]|\.\d)", 0.6, check=shapes.is_not_round),
    Recognizer("numbered reference", "ID", r"(?<![\w&#])#(?P<value>[a-z]{0,4}-?\d{4,}+[\w-]{0,20})", 0.6, hint="#"),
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
    ),
    Recognizer(
        "number as an answer",
        "ID",
        r"(?:\A\s{0,4}|(?<=\p{Ll}\n))(?P<value>\d{4,6})(?=\.?[ \t]*$)"
        r"|(?<=\A[^$]{0,80})(?<![\w.,/-])(?P<value>\d{5})(?![\w/-]|[.,]\d)(?=[\s\S]{0,80}\Z)",
        0.4,
        check=shapes.is_not_round,
    ),
]
