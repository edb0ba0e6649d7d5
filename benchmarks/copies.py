"""Recall and false alarms of `goldcase overlap`, on real text with copies planted at random."""

import csv
import html
import re
import textwrap
from collections import Counter, defaultdict
from random import Random

import orjson

from benchmarks.measuring import fresh, measure
from goldcase import files
from goldcase.schemas.settings import Company, Source
from goldcase.sources import reader

PROMPT = "You are a careful support agent. Follow the policy, be brief, and never promise what you cannot do. " * 20
REPLY = "Thank you for writing. We are looking into it."
FOOTER = "Harbour Lane Trading is registered in England. Please think of the trees before you print this, and recycle."
_HISTORY = re.compile(r"(?im)^\s*(?:>|-{2,}|_{5,}|From:|To:|In article|.*(?:wrote|writes):)")


def _chat(*turns, system="Answer the customer."):
    said = [{"role": role, "content": text} for turn in turns for role, text in (("user", turn), ("assistant", REPLY))]
    return {"messages": [{"role": "system", "content": system}, *said]}


def _edited(text, random):
    """One word in twelve is dropped, mistyped or replaced."""
    words = text.split()
    for place in random.sample(range(len(words)), max(1, len(words) // 12)):
        word = words[place]
        words[place] = random.choice(["", word[1::-1] + word[2:], random.choice(["really", "the", "please", "thing"])])
    return _chat(" ".join(filter(None, words)))


def _masked(text, random):
    """Addresses, numbers and capitalised words inside a sentence, which is more than a redactor would take."""
    mask = random.choice(["<PERSON>", "[REDACTED]", "XXXX", "{{name}}"])
    return _chat(re.sub(r"\S+@\S+|\d{3,}|(?<=[a-z,] )[A-Z][a-z]+(?: [A-Z][a-z]+)*", mask, text))


def _split(text, random):
    words = text.split()
    first, second = sorted(random.sample(range(1, len(words)), 2))
    return _chat(*(" ".join(part) for part in (words[:first], words[first:second], words[second:])))


def _cut(text, random):
    return _chat(text[: max(80, int(len(text) * random.uniform(0.5, 0.9)))])


KINDS = {
    "exact": lambda text, _: _chat(text),
    "rewrapped": lambda text, random: _chat(textwrap.fill(text, random.randint(30, 90))),
    "html": lambda text, _: _chat('<div dir="ltr">' + html.escape(text).replace("\n", "<br>") + "</div>"),
    "in a long prompt": lambda text, _: {"prompt": f"{PROMPT}\nCustomer: {text}\n\nAgent:", "completion": REPLY},
    "quoted": lambda text, _: _chat("Any news?\n\n" + textwrap.indent(textwrap.fill(text, 72), "> ")),
    "masked": _masked,
    "edited": _edited,
    "cut short": _cut,
    "split over turns": _split,
}


def _sources(data):
    def openings(*names):
        found = reader.read_paths([str(data / name) for name in names], Source(path=""), Company(), [])
        return [_HISTORY.split(ticket["messages"][0]["body"])[0] for ticket in found]

    def column(name, heading):
        with (data / name).open(newline="") as file:
            return [row[heading] for row in csv.DictReader(file)]

    return {
        "CFPB": column("exports/cfpb-complaints.csv", "Consumer complaint narrative"),
        "USRP list": openings("mail/usrp-users-2020.mbox"),
        "Enron and newsgroups": openings("redaction/enron-names.jsonl", "redaction/newsgroup-names.jsonl"),
        "Banking77": column("intents/banking77-test.csv", "text"),
    }


def _distinct(texts):
    """Reposts and form letters are neither copies nor others, so a text goes if an earlier one has a third of it."""
    holders, kept = defaultdict(list), []
    for text in texts:
        words = re.findall(r"\w+", text.lower())
        phrases = set(zip(*(words[start:] for start in range(4)), strict=False))
        shared = Counter(number for phrase in phrases for number in holders[phrase])
        if len(words) >= 8 and all(3 * count < min(len(phrases), kept[one][1]) for one, count in shared.items()):
            for phrase in phrases:
                holders[phrase].append(len(kept))
            kept.append((text.strip(), len(phrases)))
    return [text for text, _ in kept]


def _planted(texts, random):
    """A third are copied, a third are only tickets, and a third only corpus. Some of each share a footer."""
    tickets, rows = [], []
    for number, text in enumerate(random.sample(texts, len(texts))):
        signed = f"{text}\n\n{FOOTER}" if random.random() < 0.2 else text
        kind = list(KINDS)[number // 3 % len(KINDS)] if number % 3 == 0 else None
        if number % 3 == 2:
            rows.append(_chat(signed))
            continue
        tickets.append({"id": f"t{number}", "kind": kind, "messages": [{"role": "customer", "body": signed}]})
        rows += [KINDS[kind](text, random)] if kind else []
    return tickets, random.sample(rows, len(rows))


def run(options):
    results, total = {}, Counter()
    for name, texts in _sources(options.data).items():
        folder = fresh(f"copies/{name}")
        tickets, rows = _planted(_distinct(texts), Random(options.seed))
        files.write_lines(folder / "tickets.jsonl", (ticket | {"created_at": "2026-01-01"} for ticket in tickets))
        files.write_lines(folder / "corpus.jsonl", rows)
        measure("goldcase", "overlap", "tickets.jsonl", "--against", "corpus.jsonl", "-o", "out.jsonl", cwd=folder)
        flagged = {orjson.loads(line)["id"] for line in (folder / "out.jsonl").read_bytes().splitlines()}
        counts = Counter((bool(ticket["kind"]), ticket["id"] in flagged) for ticket in tickets)
        missed = Counter(ticket["kind"] for ticket in tickets if ticket["kind"] and ticket["id"] not in flagged)
        results[name], total = _figures(counts) | {"missed": missed}, total + counts
    return results | {"all": _figures(total)}


def _figures(counts):
    copies, others = (counts[is_copy, True] + counts[is_copy, False] for is_copy in (True, False))
    return {
        "copies": copies,
        "recall": round(counts[True, True] / copies, 4),
        "others": others,
        "false alarms": round(counts[False, True] / others, 4),
    }
