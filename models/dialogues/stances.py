"""Builds calls whose details are labelled with their stances, from the rule `stance_scene`."""

import re
from collections.abc import Iterator
from functools import cache
from random import Random
from typing import Any, NamedTuple

from models.dialogues import grammar
from models.dialogues.calls import TEXT, transcribe
from models.dialogues.labels import CLOSE, OPEN, TAG
from models.dialogues.values import Values
from models.trainer.tasks import CHANNELS, SECRETS, STANCE_TYPES

SETS = ("stances", "more_stances", "hard_stances")
"""Each has the rules of its own folder, of those before it, and of `text`."""
WRITTEN = "written"
_WRITTEN_SHARE = 0.3
_SHARES = {
    "phone": 15, "address": 17, "email": 11, "reference": 7, "person_name": 9, "preference": 19, "personal_detail": 8,
}  # fmt: skip
_SORTS = {
    "phone": {"plain": 6, "mobile": 2, "home": 1, "work": 1},
    "address": {"plain": 9, "billing": 2, "shipping": 2, "home": 1, "work": 1},
    "email": {"plain": 10, "work": 2, "billing": 1},
    "reference": {"plain": 2, "account": 3, "order": 3, "policy": 2, "claim": 2, "ticket": 2, "booking": 2},
    "preference": dict.fromkeys(CHANNELS, 1),
}
_VALUES = ("phone", "address", "email", "reference", "person_name")


class Subject(NamedTuple):
    kind: str
    sort: str
    """A value's qualifier, a preference's channel, or "plain"."""

    @classmethod
    def draw(cls, kind: str, random: Random, unlike: str = "") -> "Subject":
        sorts = {sort: share for sort, share in _SORTS.get(kind, {"plain": 1}).items() if sort != unlike}
        return cls(kind, random.choices(list(sorts), list(sorts.values()))[0])


@cache
def rules_for(set_name: str, subject: Subject) -> grammar.Rules:
    """The set's rules, with those whose `if` names the subject added to the rest."""
    rules: grammar.Rules = {}
    for heading, wordings in _all_rules(set_name):
        name, _, conditions = heading.partition(" if ")
        if not conditions or {subject.kind, ".".join(subject)} & set(conditions.split()):
            rules[name] = rules.get(name, []) + wordings
    return rules


@cache
def _all_rules(set_name: str) -> list[tuple[str, list[str]]]:
    return [
        rule
        for name in (TEXT.name, *SETS[: SETS.index(set_name) + 1])
        for rule in grammar.load(TEXT.with_name(name)).items()
    ]


class Scene:
    """Expands rules about one subject, and turns the tags that stand for its sort into real ones."""

    def __init__(self, set_name: str, subject: Subject, random: Random, values: Values) -> None:
        self._set_name, self._subject, self._random, self._values = set_name, subject, random, values
        self._expander = grammar.Expander(rules_for(set_name, subject), random, self._slot)
        self._others: dict[str, Scene] = {}

    def expand(self, wording: str) -> str:
        script, sort = self._expander.expand(wording), self._subject.sort
        meanings = {"named": "", "qualified": sort if TAG["named"] in script else "", "yes": sort, "no": f"no_{sort}"}
        return script.translate({ord(TAG[tag]): TAG.get(meaning, "") for tag, meaning in meanings.items()})

    def _slot(self, slot: str) -> str:
        first, _, rest = slot.partition(" ")
        if first in ("sibling", "another"):
            if first not in self._others:
                self._others[first] = Scene(self._set_name, self._other_subject(first), self._random, self._values)
            return self._others[first].expand(f"<{rest}>")
        if first == "near":
            return self._misheard(rest)
        if first in ("phone", "address", "email", "ref", "whole_name", "given"):
            tags = "".join(TAG[tag] for tag in rest.split())
            return f"{OPEN['stance']}{tags}{self._expander.expand(f'<{first}>')}{CLOSE}"
        return self._values(slot)

    def _other_subject(self, relation: str) -> Subject:
        kind, sort = self._subject
        if relation == "sibling":
            return Subject.draw(kind, self._random, unlike=sort)
        return Subject.draw(self._random.choice([other for other in _VALUES if other != kind]), self._random)

    def _misheard(self, value: str) -> str:
        """With one digit changed, or if it has none, another value."""
        if not (digits := list(re.finditer(r"\d", value))):
            return self._expander.expand("<v>")
        digit = self._random.choice(digits)
        return f"{value[: digit.start()]}{(int(digit[0]) + self._random.randint(1, 9)) % 10}{value[digit.end() :]}"


def generate(set_name: str, seed: int, count: int) -> Iterator[dict[str, Any]]:
    """Yields `count` calls. Each depends only on the seed and its own position."""
    for index in range(count):
        name = f"{set_name}-{seed}-{index}"
        random = Random(name)
        values = Values(random)
        # One scene to a type, or a later scene would change what an earlier one means.
        drawn = random.choices(list(_SHARES), list(_SHARES.values()), k=random.choice((1, 1, 1, 2, 3)))
        kinds = [WRITTEN] if random.random() < _WRITTEN_SHARE else dict.fromkeys(drawn)
        scenes = [Scene(set_name, Subject.draw(kind, random), random, values) for kind in kinds]
        parts = [
            scene.expand(part)
            for at, scene in enumerate(scenes)
            for part in ("<between>" if at else "<before>", "<stance_scene>")
        ]
        call = transcribe(" ".join([*parts, scenes[-1].expand("<after>")]), random)
        yield {"id": name, "labelled": [*STANCE_TYPES, *SECRETS], "turns": call["turns"], "spans": call["spans"]}
