"""Outlook's files, written from Microsoft's specifications: [MS-CFB], [MS-OXMSG] and [MS-OXTNEF]."""

import struct
from datetime import UTC, datetime

END, FREE = 0xFFFFFFFE, 0xFFFFFFFF


def winmail(text):
    body = text.encode("cp1252") + b"\0"
    return struct.pack("<IHBII", 0x223E9F78, 1, 1, 0x0002800C, len(body)) + body + struct.pack("<H", sum(body) % 65536)


def msg(properties, recipient):
    return _compound_file(_streams(properties, 32) | {"__recip_version1.0_#00000000": _streams(recipient, 8)})


def _streams(properties, header_size):
    streams, table = {}, bytes(header_size)
    for number, value in properties.items():
        if isinstance(value, datetime):
            code, payload = 0x40, int((value - datetime(1601, 1, 1, tzinfo=UTC)).total_seconds()) * 10**7
        elif isinstance(value, int):
            code, payload = 0x03, value
        else:
            code, content = (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)
            streams[f"__substg1.0_{number:04X}{code:04X}"], payload = content, len(content)
        table += struct.pack("<HHIQ", code, number, 6, payload)
    return streams | {"__properties_version1.0": table}


def _chain(table, count):
    start = len(table)
    table += [*range(start + 1, start + count), END]
    return start


def _padded(content, size):
    return content + bytes(-len(content) % size)


def _compound_file(tree):
    """Only small streams, which all live in the mini stream."""
    entries, small_table, small = [["Root Entry", 5, FREE, FREE, 0, 0]], [], bytearray()

    def add(children):
        first = FREE
        for name, content in children.items():
            if isinstance(content, dict):
                entry = [name, 1, first, add(content), 0, 0]
            else:
                entry = [name, 2, first, FREE, _chain(small_table, -(-len(content) // 64)), len(content)]
                small.extend(_padded(content, 64))
            entries.append(entry)
            first = len(entries) - 1
        return first

    entries[0][3] = add(tree)
    table = [0xFFFFFFFD]
    entries[0][4:] = _chain(table, -(-len(small) // 512)), len(small)
    directory = b"".join(
        struct.pack("<64sHBBIII36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, role, 1, FREE, right, child, *place)
        for name, role, right, child, *place in entries
    )
    small_start, directory_start = _chain(table, 1), _chain(table, -(-len(directory) // 512))
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x8I", 0x3E, 3, 0xFFFE, 9, 6, 1, directory_start, 0, 4096, small_start, 1, END, 0
    )

    def numbers(values, count):
        return struct.pack(f"<{count}I", *values, *[FREE] * (count - len(values)))

    sectors = [numbers(table, 128), _padded(bytes(small), 512), numbers(small_table, 128), _padded(directory, 512)]
    return header + numbers([0], 109) + b"".join(sectors)
