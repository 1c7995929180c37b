"""What is printed."""

import platform
import re
from dataclasses import dataclass
from pathlib import Path

HEADINGS = ["Work", "Against", "callmem", "The other", "Ratio", "Target", "Quality", "Holds"]
INTEGER_INSTRUCTIONS = {"avx2": "AVX2", "avx512bw": "AVX-512", "avx_vnni": "VNNI", "avx512_vnni": "AVX-512 VNNI"}


@dataclass(frozen=True)
class Row:
    work: str
    against: str
    ours: str
    theirs: str
    ratio: str
    target: str
    quality: str
    holds: bool
    note: str = ""


def render(rows: list[Row]) -> str:
    lines = [HEADINGS, ["---"] * len(HEADINGS)]
    for row in rows:
        verdict = "yes" if row.holds else "**no**"
        lines.append([row.work, row.against, row.ours, row.theirs, row.ratio, row.target, row.quality, verdict])
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return "\n\n".join([table, *(row.note for row in rows if row.note), f"On two cores of: {processor()}."])


def processor() -> str:
    info = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", info)
    has = [title for flag, title in INTEGER_INSTRUCTIONS.items() if flag in info.split()]
    return ", ".join([name[1] if name else platform.machine(), *has])
