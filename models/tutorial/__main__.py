"""Writes the tutorial's made-up calls, each with its `rival_offer` spans marked."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from . import phrases

TASK = "rival_offer"
ROLES = ("agent", "customer")
T = TypeVar("T")


@dataclass
class Writer:
    """Every fourth rival, deal and stock phrase is kept for the reference set, which so has no offer of the others."""

    random: Random
    is_reference: bool

    def pick(self, choices: Sequence[T]) -> T:
        return self.random.choice([it for at, it in enumerate(choices) if (at % 4 == 3) == self.is_reference])

    def fill(self, phrase: str, rival: str) -> str:
        price = f"${self.random.randrange(12, 90)}"
        return phrase.format(rival=rival, deal=self.pick(phrases.DEALS).format(price=price), price=price)

    def remark(self, clause: str) -> tuple[str, int]:
        """A turn around the clause, and where the clause starts."""
        lead = self.random.choice(phrases.LEADS)
        clause = clause if lead.endswith((", ", "is ")) else clause[0].upper() + clause[1:]
        return lead + clause + self.random.choice(phrases.TAILS), len(lead)

    def call(self, name: str, has_offer: bool) -> dict[str, Any]:
        exchanges = [(self.pick(phrases.GREETINGS), self.pick(phrases.REASONS))]
        rival = self.pick(phrases.RIVALS)
        stage, offer = self.random.choice(phrases.OFFERS)
        offer = self.fill(offer, rival)
        clauses = [self.fill(self.random.choice(phrases.NEAR_MISSES), self.pick(phrases.RIVALS)) for _ in range(2)]
        clauses[0] = offer if has_offer else clauses[0]
        self.random.shuffle(clauses)
        spans = []
        for clause in clauses:
            text, start = self.remark(clause)
            if clause == offer:
                place = {"turn": 2 * len(exchanges) + 1, "start": start, "end": start + len(clause)}
                spans.append({"type": TASK, **place, "fields": {"rival": rival, "stage": stage}})
            exchanges.append((self.fill(self.pick(phrases.PROMPTS), rival), text))
        exchanges.append((self.pick(phrases.CLOSINGS), self.pick(phrases.GOODBYES)))
        turns = [{"role": role, "text": text} for pair in exchanges for role, text in zip(ROLES, pair, strict=True)]
        return {"id": name, "customer": f"caller-of-{name}", "turns": turns, "labelled": [TASK], "spans": spans}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.tutorial", description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="folder for the calls")
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)
    for name, count in [("first", 100), ("reference", 80), ("later", 20)]:
        writer = Writer(Random(name), is_reference=name == "reference")
        calls = [writer.call(f"{name}-{number + 1}", has_offer=number % 4 != 3) for number in range(count)]
        (out / f"{name}.jsonl").write_text("".join(json.dumps(call) + "\n" for call in calls), encoding="utf-8")


if __name__ == "__main__":
    main()
