"""What mail clients and writers put around a message, as patterns that both Python and polars accept."""

import re


def unbounded(pattern: str) -> str:
    """The pattern without its limits on length. It matches more, and in polars some thirty times as fast."""
    return re.sub(r"\{0,\d\d+\}", "*", pattern)


def _any(words: str) -> str:
    return "(?:" + "|".join(word.strip() for word in words.replace("\n", "").split("|")) + ")"


QUOTE = r"[ \t>|]{0,60}"
SENDER = _any("""from|von|de la|de|da|van|od|fra|från|lähettäjä|saatja|šalje|feladó|kimden|gönderen|nadawca|mittente
    |expeditorul|expéditeur|от|отправитель|від кого|від|送信元|差出人|发件人|寄件者|보낸 사람|sent by
    |sender|reply-to""")
RECIPIENT = _any("""to|cc|bcc|an|para|pour|à|a|aan|til|till|do|dw|komu|pre|prima|kime|bilgi|kopie \\(cc\\)|kopie|kopia
    |kópia|kopio|kopi|copie à|copie|copia|vastaanottaja|címzett|másolatot kap|másolat|destinatarul|adresat|către
    |кому|копия|копія|送信先|宛先|收件人|抄送|받는 사람|참조|attn|attention""")
OTHER_HEADER = _any("""sent|date|subject|gesendet|datum|dátum|betreff|envoyé|objet|sujet|enviado el|enviado|enviada em
    |fecha|asunto|assunto|data|dată|dato|inviato|oggetto|verzonden|onderwerp|sendt|skickat|emne|ämne|aihe|päivämäärä
    |päiväys|lähetetty|temat|wysłano|předmět|predmet|naslov|tárgy|tarih|konu|subiectul|subiect|дата|тема|отправлено
    |日付|件名|送信日時|제목|보낸 날짜|날짜|主题|发送时间|importance""")
COLON = r"\*?[ \t\xa0]?[:：]\*?"
WROTE = _any("""wrote|writes|schrieb|a écrit|escribió|escribi.|ha scritto|schreef|skrev|kirjoitti|napisał\\(a\\)
    |napisał|napsal\\(a\\)|napsal|napísal\\(a\\)|escreveu|yazdı|írta|a scris|написал\\(а\\)|написал|пишет|пише|写道
    |je napisao/la""")
FORWARD_WORDS = _any("""forwarded|weitergeleitete|reenviado|transféré|réexpédié|transmis|inoltrato|doorgestuurd
    |videresendt|vidarebefordrat|välitetty|edelleenlähetetty|przekaz|przesłana dalej|přepos|preposlan|prosli
    |encaminhad|reencaminhad|redirecționat|továbbított|iletil|переадрес|перенаправ|пересыл|переслан|пересила|転送""")
ORIGINAL_WORDS = _any("""original message|ursprüngliche nachricht|message d'origine|mensaje original|messaggio originale
    |oorspronkelijk bericht|mensagem original|oprindelig meddelelse|ursprungligt meddelande|original email""")

FORWARD_LINE = (
    rf"{QUOTE}(?:-{{2,}}[^\n]{{0,30}}{FORWARD_WORDS}[^\n]{{0,120}}"
    rf"|(?:[^\s]+ ){{0,2}}{FORWARD_WORDS}[^\n]{{0,20}}:[ \t\r]*$)"
)
ORIGINAL_LINE = rf"{QUOTE}-{{2,}} ?{ORIGINAL_WORDS}"
HEADER_BLOCK = rf"{QUOTE}\*?{SENDER}{COLON}[^\n]*\n(?:[^\n]*\n)?{QUOTE}\*?(?:{RECIPIENT}|{OTHER_HEADER}){COLON}"
SENDER_WITH_ADDRESS = rf"{QUOTE}\*?{SENDER}{COLON}[^\n@]{{0,80}}@"
DATED_OPENING = r"(?:on|am|le|el|il|op|den|em|dne|dnia|w dniu|d\.) [^\n]{0,30}\d"
ATTRIBUTION = (
    rf"{QUOTE}(?:{DATED_OPENING}[^\n]{{0,160}}\n?[^\n]{{0,120}}{WROTE}[^\n]{{0,100}}\n?[^\n:]{{0,60}}:"
    rf"|[^\n]{{0,100}}[@\d][^\n]{{0,100}}{WROTE}[^\n]{{0,100}}:|\d{{4}}[^\n]{{5,100}}@[^\n]{{3,60}}>:)[ \t\r]*$"
)
HISTORY_START = rf"(?:{FORWARD_LINE}|{ORIGINAL_LINE}|{HEADER_BLOCK}|{SENDER_WITH_ADDRESS}|{ATTRIBUTION})"

GREETING = _any("""hi there|hi|hello|hey|hiya|hai|dear|greetings|good morning|good afternoon|good evening|good day
    |morning|howdy|hallo|liebe[rs]?|sehr geehrte[rs]?|guten tag|guten morgen|moin|bonjour|bonsoir|salut|cher|chère
    |hola|estimad[oa]s?|querid[oa]|buenos días|buenas tardes|buenas|ciao|hej|hei|olá|beste|witam""")
SALUTATION = (
    rf"(?i:{GREETING}(?: (?:there|all|team|support|everyone|folks|sir|or|madam))*)(?:[ ,]+[A-Z][\w.'-]*){{0,4}}"
    r"[ ,:.!]*"
)
CLOSING = _any("""(?:with )?(?:best|kind|kindest|warm|warmest|many|all the|very best) (?:regards|wishes|thanks
    |best)
    |thanks?(?: you)?(?: (?:so|very) much| again| a lot| kindly)?(?: in advance| for [a-z ]{3,30}|,? (?:and
    |&) (?:best )?regards)?|regards|rgds|rgrds|best|br|cheers|sincerely(?: yours)?
    |yours(?: sincerely| truly| faithfully)?|thx|thanx|tks|tia|take care|love|respectfully|cordially|warmly|v/r
    |good luck|talk soon|see you|later|ciao|bye|hth|hope (?:this|that) helps
    |(?:mit )?(?:freundlichen?|viele|beste[n]?|liebe[n]?|herzliche[n]?|schöne) gr(?:ü|ue)(?:ß|ss)en?|gru(?:ß|ss)
    |grüße|mfg|vg|lg|danke|vielen dank|(?:bien )?cordialement|merci(?: beaucoup| d'avance)?|bien à vous
    |salutations|amicalement|(?:un )?(?:cordial )?saludos?(?: cordiales)?|(?:muchas )?gracias(?: de antemano)?
    |atentamente|atte|un abrazo|met vriendelijke groet(?:en)?|med vänlig hälsning|med venlig hilsen|mvh|pozdrawiam
    |cordiali saluti|obrigad[oa]""")
SIGNATURE_RULE = r"(?:-- ?|_{5,}|-{5,}|={5,})[ \t\r]*$"
DEVICE_LINE = (
    r"(?:sent from my |sent from (?:mail|outlook|yahoo)|get outlook for |von meinem |envoyé de mon |enviado desde mi )"
)
# Wording that marks a paragraph as a legal or list footer, and that a customer's request would not use.
FOOTER_WORDS = _any(r"""intended\s+(?:recipient|solely|only\s+for)
    |(?:meant|intended)\s+(?:only\s+)?for\s+the\s+(?:sole\s+)?(?:use|person|addressee|named|individual)
    |(?:e-?mail|message|communication|transmission)[^.]{0,80}(?:is|are|may\s+be|contains?
    |may\s+hold)\s[^.]{0,30}(?:confidential|privileged)
    |received\s+this\s+(?:e-?mail|message|communication|transmission)\s+(?:in\s+error|by\s+mistake)
    |confidentiality\s+notice|disclaimer:|mailman/listinfo|to\s+unsubscribe\b|before\s+(?:you\s+)?printing\s+this
    |registered\s+(?:office|in\s+england)|enthält\s+vertrauliche
    |peut\s+contenir\s+des\s+informations\s+confidentielles|información\s+(?:confidencial|privilegiada)""")

HIDDEN_OPEN = "[hidden text: "
