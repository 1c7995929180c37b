"""Reads and expands the markup of `text/`, which the README describes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from models.dialogues.labels import CLOSE, OPEN, TAG

Rules = dict[str, list[str]]

_HEADING = re.compile(r"# (\w+(?: if [\w. ]+)?)(?: = ([\w.]+))?")
_WEIGHT = re.compile(r"(\d+)\* (.*)")
_BARE_BRACKET = re.compile(r"\[(?![\w.]+: )")
_LABEL = re.compile(r"\[([\w.]+): ")
_TAG = re.compile(r"\^(\w+)")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_SLOT = re.compile(r"<([^<>]+)>")


def load(folder: Path) -> Rules:
    """Reads every rule; sections of the same name add up, across files too."""
    rules: Rules = defaultdict(list)
    for path in sorted(folder.glob("*.txt")):
        name, label = "", None
        for line in path.read_text(encoding="utf-8").splitlines():
            if heading := _HEADING.fullmatch(line):
                name, label = heading.groups()
            elif line and not line.startswith(";"):
                weighted = _WEIGHT.fullmatch(line)
                weight, body = (int(weighted[1]), weighted[2]) if weighted else (1, line)
                rules[name] += [_mark(wording, label) for wording in _wordings(body)] * weight
    return dict(rules)


def _wordings(line: str) -> Iterator[str]:
    """Splits a line at the bars that are outside braces."""
    depth = start = 0
    for index, character in enumerate(line):
        depth += (character == "{") - (character == "}")
        if character == "|" and depth == 0:
            yield line[start:index]
            start = index + 1
    yield line[start:]


def _mark(wording: str, label: str | None) -> str:
    if label:
        if not _BARE_BRACKET.search(wording):
            clause = wording.rstrip("?!")
            wording = f"[{clause}]{wording[len(clause) :]}"
        wording = _BARE_BRACKET.sub(OPEN[label], wording)
    wording = _TAG.sub(lambda match: TAG[match[1]], wording)
    return _LABEL.sub(lambda match: _opening(match[1]), wording).replace("]", CLOSE)


def _opening(label: str) -> str:
    kind, *tags = [label] if label in OPEN else label.split(".")
    return OPEN[kind] + "".join(TAG[tag] for tag in tags)


class Expander:
    """Expands rules for one call. A slot that names no rule goes to `value`."""

    def __init__(self, rules: Rules, random: Random, value: Callable[[str], str]) -> None:
        self._rules = rules
        self._random = random
        self._value = value
        self._remembered: dict[str, str] = {}

    def expand(self, wording: str) -> str:
        while "{" in wording:
            wording, chosen = _CHOICE.subn(self._choose, wording)
            if not chosen:
                raise ValueError(f"unbalanced braces in {wording!r}")
        return _SLOT.sub(lambda slot: self._fill(slot[1]), wording)

    def _choose(self, choice: re.Match[str]) -> str:
        return self._random.choice(choice[1].split("|"))

    def _fill(self, slot: str) -> str:
        if slot.startswith("="):
            if slot not in self._remembered:
                self._remembered[slot] = self._fill(slot[1:].partition("/")[0])
            return self._remembered[slot]
        name, _, inner = slot.partition(" of ")
        if inner:
            return self._value(f"{name} {self._fill(inner)}")
        if slot in self._rules:
            return self.expand(self._random.choice(self._rules[slot]))
        return self._value(slot)
