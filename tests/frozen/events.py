"""One bus event of each kind in the schema."""

import re
from pathlib import Path

from tests.console.server import ROOT

# The tenant acme, a conversation key of 16 k's, revision 2 and part 7.
WORK = b"\x0a\x04acme\x12\x10" + b"k" * 16 + b"\x18\x02\x20\x07"


def write(folder: Path) -> None:
    """Each in a file that is named for its subject."""
    folder.mkdir()
    schema = (ROOT / "schemas/proto/callmem/v1/events.proto").read_text()
    for kind, number in re.findall(r"^ +Work (\w+) = (\d+);", schema, re.MULTILINE):
        key = int(number) << 3 | 2
        varint = [key] if key < 0x80 else [key & 0x7F | 0x80, key >> 7]
        (folder / f"{kind.replace('_', '.')}.pb").write_bytes(bytes([*varint, len(WORK)]) + WORK)
