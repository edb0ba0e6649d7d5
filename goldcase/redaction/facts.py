"""What a label depends on, and so must stay: amounts, dates, durations, quantities, versions and error codes."""

import regex

from goldcase.redaction.passage import Passage, remembered

MONTH = (
    r"(?:jan(?:uary|uar|vier)?|feb(?:ruary|ruar|rero)?|mar(?:ch|s|zo)?|apr(?:il)?|may|jun[ei]?|jul[yi]?|aug(?:ust)?"
    r"|sep(?:t|tember|tembre|tiembre)?|o[ck]t(?:ober|obre|ubre)?|nov(?:ember|embre|iembre)?|de[cz](?:ember)?"
    r"|märz|ma[iy]o?|février|avril|juin|juillet|août|décembre|enero|abril|junio|julio|agosto|diciembre)\b\.?"
)
_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_YEAR = r"(?:19|20)\d\d"
_ORDINAL = rf"{_DAY}(?:st|nd|rd|th|er|\.)?"
DATE = (
    rf"(?:{_YEAR}[-/.]{_DAY}[-/.]{_DAY}(?!\d)|{_DAY}(?P<mark>[-/.]){_DAY}(?P=mark)(?:{_YEAR}|\d\d)(?![-/.]?\d)"
    rf"|{_ORDINAL}[ -]?(?:of |de )?{MONTH}(?:,?[ -](?:de )?{_YEAR}\b|-\d\d\b)?"
    rf"|{MONTH} ?(?:{_YEAR}|(?:the )?{_ORDINAL}(?:,? {_YEAR})?)\b)"
)
_NUMBER = r"\d{1,12}(?:[,.' ]\d{3}(?!\d)){0,4}(?:[.,]\d{1,8})?"
_CURRENCY = r"(?:usd|eur|gbp|chf|cad|aud|inr|jpy|sek|rs\.?|dollars?|euros?|pounds?|rupees|cents?|bucks)"
_UNIT = (
    r"(?:(?:business |working |calendar )?(?:second|sec|minute|min|hour|hr|day|week|month|year)s?|tagen?|wochen?"
    r"|monaten?"
    r"|jours?|semaines?|mois|días?|semanas?|meses|[kmg]?hz|[kmgt]i?b(?:ps|its?)?|[kmg]sps|ms/s|bytes?|bits?|samples|ms|µs|ns"
    r"|db[mi]?|kg|lbs?|mm|cm|km|miles|[km]wh?|mmbtu|units|items|pieces|pcs|points|shares|rows|times|percent)\b"
)
_LABELLED_CODE = (
    r"(?:error|errno|err|exception|fault|status|exit|fehler|erreur|sku|model|part|parts needed|version|firmware|build"
    r"|revision|rev|release|commit|isbn|ean|upc|promo|coupon|discount|rfc|kb|cve)"
    r"(?:[ -]?(?:code|number|no\.?|nr\.?|id))?[ :#=(-]{0,3}(?:is |was )?(?=[\w.-]{0,20}\d)[\w][\w.-]{0,40}"
)
# Every fact has a digit or a colon near its start; looking for one first spares most words the long lists.
_FACT = regex.compile(
    rf"[$€£¥₹] ?{_NUMBER}|(?<![\w.+/-])(?=[^\d:]{{0,60}}+[\d:])(?:"
    rf"{DATE}(?:T[\d:.]{{5,18}}(?:Z|[+-]\d\d:?\d\d)?)?|{_CURRENCY} ?{_NUMBER}|{_NUMBER} ?(?:[€£$%](?!\w)|{_CURRENCY}\b)"
    rf"|\d{{1,12}}(?:,\d{{3}}){{0,4}}(?:\.\d{{1,8}})?(?: ?- ?\d{{1,3}})?[ -]?{_UNIT}"
    rf"|(?<!:)[0-2]?\d:[0-5]\d(?::[0-5]\d(?:[.,]\d{{1,9}})?)?(?![:\w]|\.\d)(?: ?[ap]m\b)?(?: [+-]\d{{4}}\b)?"
    rf"|{_LABELLED_CODE}|(?:brand|product|make|colou?r): ?\p{{L}}{{2,20}}(?:[ _]\p{{L}}{{2,20}})?(?=  |\n|$)"
    rf"|0x[\da-f]{{1,16}}\b|{_YEAR} ?[-/] ?{_YEAR}(?![-\d]| \d{{4}}))",
    regex.IGNORECASE,
)
_MAY_HOLD_A_FACT = regex.compile(r"[\d:]")


def keep_facts(passage: Passage) -> None:
    for span in _facts(passage.text):
        if passage.is_free(*span):
            passage.keep(*span)


@remembered
def _facts(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _FACT.finditer(text)] if _MAY_HOLD_A_FACT.search(text) else []
