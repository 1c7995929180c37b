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

    def line(self) -> str:
        verdict = "yes" if self.holds else "**no**"
        return line([self.work, self.against, self.ours, self.theirs, self.ratio, self.target, self.quality, verdict])


def line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def render(rows: list[Row]) -> str:
    table = "\n".join([line(HEADINGS), line(["---"] * len(HEADINGS)), *(row.line() for row in rows)])
    return "\n\n".join([table, *(row.note for row in rows if row.note), f"On two cores of: {processor()}."])


def processor() -> str:
    info = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", info)
    has = [title for flag, title in INTEGER_INSTRUCTIONS.items() if flag in info.split()]
    return ", ".join([name[1] if name else platform.machine(), *has])
