"""Small closed lists of words that tell a name from its surroundings."""

TITLES = frozenset(
    "mr mrs ms miss mx dr prof professor sir madam dame lord lady rev fr sen senator rep gov governor judge capt sgt "
    "lt col herr herrn frau mme mlle monsieur madame sr sra srta senor senora senorita señor señora doña "
    "dott dipl ing".split()
)
SURE_TITLES = frozenset("mr mrs ms mx dr prof herr herrn frau mme mlle monsieur madame sra srta senor senora".split())
SUFFIXES = frozenset("jr sr ii iii phd md esq mba msc bsc cpa".split())
PARTICLES = frozenset("van von der den de del della di da dos du la le bin ibn al el ter ten zu st mc mac".split())
MONTHS = frozenset(
    "january february march april may june july august september october november december "
    "jan feb mar apr jun jul aug sep sept oct nov dec".split()
)
WEEKDAYS = frozenset(
    "monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat".split()
)
NEVER_NAMES = (
    WEEKDAYS
    | TITLES - {"lord", "judge"}
    | SUFFIXES
    | MONTHS - {"april", "may", "june", "august", "jan", "jun", "mar"}
    | frozenset(
        "am pm cc bcc re fw fwd aw wg ps fyi asap btw imho imo lol ok okay hi hello hey hai hallo hola bonjour dear "
        "thanks "
        "thank thx thanx regards rgds cheers best sincerely please pls plz sent subject date from to via mailto http "
        "https "
        "www com org net edu email mail tel fax ph phone ext wrote writes all everyone everybody guys folks there mam "
        "maam "
        "gmt utc est edt cst cdt pst pdt cet cest uhr iphone ipad android gmail yahoo hotmail outlook null nan none "
        "behalf auftrag traceback betreff kopie thema objet asunto użytkownik пользователь uživatel god satan christ "
        "saludos gracias merci cordialement danke mfg yes no yeah yep yup nope bye".split()
    )
)
ORGANISATION = frozenset(
    "inc ltd llc llp plc corp corporation company co gmbh ag kg sa sarl sas sl bv nv ab oy pty pvt limited group "
    "holdings "
    "partners associates university universität université universidad institute institut instituto college school "
    "laboratory laboratories labs lab bank hospital clinic foundation agency technologies technology systems solutions "
    "industries consulting services enterprises international "
    "communications networks studio studios association".split()
)
# Words that make a display name a mailbox or a team, not a person.
MAILBOX = ORGANISATION - {"sa", "co", "ab", "ag", "sl", "oy"} | frozenset(
    "support team help helpdesk service care customer customers sales billing info admin administrator noreply reply "
    "notifications notification newsletter list lists users user mailer daemon postmaster office desk shop store "
    "orders "
    "returns contact accounts accounting department dept staff announcements recipients undisclosed mailing bounces "
    "request hello feedback privacy legal security kundenservice kontakt "
    "soporte community forum news discuss devel".split()
)
JOB_WORDS = frozenset(
    "manager director engineer engineering president officer analyst assistant associate specialist consultant counsel "
    "coordinator developer scientist researcher student candidate professor lecturer founder owner head lead chief ceo "
    "cto cfo coo vp senior sr executive representative administrator secretary architect designer supervisor agent "
    "attorney partner technician intern fellow buyer accountant advisor editor teacher nurse geschäftsführer leiter "
    "leiterin directeur directrice responsable gerente ingeniero".split()
)
# Goods that are sold under a designer's name.
GOODS = frozenset(
    "jeans jean shirt shirts boots boot jacket jackets shoes sneakers dress bag handbag purse watch perfume coat "
    "sweater "
    "socks sunglasses belt wallet hoodie pants brand collection chair table lamp sofa".split()
)
# Colours that are also first names.
COLOURS = frozenset("amber jade ruby olive violet scarlet ivory hazel rose coral ebony sienna pearl ginger".split())
# Surnames that more often open a request about someone: `Ring Ilse`. `Bill` and `Mark` are as often first names.
REQUEST_VERBS = frozenset(
    "ring page call text phone ping tell ask pay check message contact let meet see charge".split()
)
FREE_MAIL = frozenset(
    "gmail googlemail yahoo hotmail outlook live msn aol icloud me mac gmx web proton protonmail mail email yandex qq "
    "163 126 orange free wanadoo t-online comcast verizon att example zoho fastmail".split()
)
