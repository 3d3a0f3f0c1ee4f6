"""Writes winmail.dat files, laid out as MS-OXTNEF says, into the folder that is named."""

import struct
import sys
import zlib
from pathlib import Path

MESSAGE, ATTACHMENT = 1, 2
LONG, OBJECT, STRING, UNICODE, BINARY = 0x03, 0x0D, 0x1E, 0x1F, 0x102
MESSAGE_INTERFACE = bytes.fromhex("0703020000000000c000000000000046")


def attribute(level: int, tag: int, data: bytes) -> bytes:
    checksum = struct.pack("<H", sum(data) & 0xFFFF)
    return struct.pack("<BII", level, tag, len(data)) + data + checksum


def value(kind: int, tag: int, data: bytes) -> bytes:
    return struct.pack("<HHII", kind, tag, 1, len(data)) + data + bytes(-len(data) % 4)


def unicode(tag: int, text: str) -> bytes:
    return value(UNICODE, tag, f"{text}\0".encode("utf-16-le"))


def listed(properties: list[bytes]) -> bytes:
    return struct.pack("<I", len(properties)) + b"".join(properties)


def attachment(title: bytes, data: bytes, properties: list[bytes]) -> bytes:
    return (
        attribute(ATTACHMENT, 0x69002, struct.pack("<HiHHI", 1, -1, 0, 0, 0))
        + attribute(ATTACHMENT, 0x18010, title + b"\0")
        + (attribute(ATTACHMENT, 0x6800F, data) if data else b"")
        + (attribute(ATTACHMENT, 0x69005, listed(properties)) if properties else b"")
    )


def message(code_page: int, properties: list[bytes], attachments: list[bytes]) -> bytes:
    return (
        struct.pack("<IH", 0x223E9F78, 1)
        + attribute(MESSAGE, 0x89006, struct.pack("<I", 0x10000))
        + attribute(MESSAGE, 0x69007, struct.pack("<II", code_page, 0))
        + attribute(MESSAGE, 0x69003, listed(properties))
        + b"".join(attachments)
    )


def compressed(rtf: bytes) -> bytes:
    """Runs of eight literal bytes, and the reference that ends the stream (MS-OXRTFCP)."""
    rtf += b" " * (-len(rtf) % 8)
    data = b"".join(b"\0" + rtf[at : at + 8] for at in range(0, len(rtf), 8))
    data += b"\1" + struct.pack(">H", (207 + len(rtf)) % 4096 << 4)
    crc = zlib.crc32(data, 0xFFFFFFFF) ^ 0xFFFFFFFF
    return struct.pack("<II4sI", len(data) + 12, len(rtf), b"LZFu", crc) + data


def with_unicode_names() -> bytes:
    html = '<meta charset="windows-1252"><p>Här är <b>beställningen</b>.</p>'
    order = attachment(
        b"BESTAL~1.CSV",
        "Trall lärk 28x120;110\n".encode(),
        [unicode(0x3707, "Beställning till förskolan.csv"), unicode(0x370E, "text/csv")],
    )
    forwarded = message(1252, [unicode(0x1000, "Leverans på fredag.")], [])
    mail = attachment(b"Leverans", b"", [value(OBJECT, 0x3701, MESSAGE_INTERFACE + forwarded)])
    body = [struct.pack("<HHI", LONG, 0x3FDE, 1252), value(BINARY, 0x1013, html.encode("cp1252"))]
    return message(1252, body, [order, mail])


def with_japanese_code_page() -> bytes:
    greeting = "".join(f"\\'{byte:02x}" for byte in "注文書を送ります。".encode("cp932"))
    rtf = (
        r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset128 MS Gothic;}}"
        r"{\*\generator Sample;}{\f1 " + greeting + r"}\par H\'e4lsningar \u30000?\u20013?{\v unseen}\par}"
    )
    name = value(STRING, 0x3707, "注文書の一覧表.txt\0".encode("cp932"))
    files = [
        attachment("注文書~1.TXT".encode("cp932"), "合板を20枚\n".encode(), [name]),
        attachment("地図.txt".encode("cp932"), "駅の北口\n".encode(), []),
    ]
    return message(932, [value(BINARY, 0x1009, compressed(rtf.encode()))], files)


if __name__ == "__main__":
    Path(sys.argv[1], "archive-unicode.tnef").write_bytes(with_unicode_names())
    Path(sys.argv[1], "archive-japanese.tnef").write_bytes(with_japanese_code_page())
