"""The word error rate."""

import re

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
FILLERS = {"uh", "um", "mm", "hmm"}


def error_rate(pairs: list[tuple[str, str]]) -> float | None:
    """Over pairs of what was said and what was heard. None if nothing was said."""
    total = sum(len(words(said)) for said, _ in pairs)
    return sum(edit_distance(words(said), words(heard)) for said, heard in pairs) / total if total else None


def words(text: str) -> list[str]:
    """Without case, punctuation or fillers, and with each digit as a word."""
    found = re.findall(r"\d|[a-z']+", text.lower())
    return [DIGITS[int(word)] if word.isdigit() else word for word in found if word not in FILLERS]


def edit_distance(said: list[str], heard: list[str]) -> int:
    above = list(range(len(heard) + 1))
    for word in said:
        row = [above[0] + 1]
        for at, other in enumerate(heard):
            row.append(min(above[at] + (word != other), above[at + 1] + 1, row[at] + 1))
        above = row
    return above[-1]
