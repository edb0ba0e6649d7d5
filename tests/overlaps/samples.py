from tests.helpers import goldcase, read_lines, write_lines

REQUEST = (
    "The walnut side table that I ordered from Odile in March turned up with a cracked leg, and the driver would not "
    "take "
    "it back. I have already bought another one elsewhere, so I would rather have my money than a replacement. Could "
    "you "
    "also tell me whether the broken one needs returning, since I have no way of carrying it to the post office?"
)


SHORT = "My kettle whistles even when the water is stone cold, why?"


def chat(*turns):
    return {
        "messages": [{"role": ("user", "assistant")[number % 2], "content": turn} for number, turn in enumerate(turns)]
    }


def overlaps(folder, tickets, rows, name="corpus.jsonl"):
    write_lines(folder / "t.jsonl", tickets)
    if isinstance(rows, str):
        (folder / name).write_text(rows)
    else:
        write_lines(folder / name, rows)
    goldcase(folder, "overlap", "t.jsonl", "--against", name, "-o", "out.jsonl")
    return {hit["id"]: hit["row"] for hit in read_lines(folder / "out.jsonl")}
