"""What each LLM tier is sent, and what that does to recall, on labelled calls.

The LLMs are a stand-in on loopback that answers from the labels. Tokens are GPT-2's, and a request's are those of its
prompt, its data and its schema. Fails if residue passes a fifth of the transcripts' tokens, or if recall falls.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from .labelled import Call, join, read, score
from .stand_in import StandIn

ROOT = Path(__file__).resolve().parents[1]
LONG_CALL_TOKENS = 5000
MOST_RESIDUE = 0.2
TIERS = ["small", "budget", "frontier"]
SETUPS = [[], ["budget"], TIERS]


def extract(binary: Path, calls: list[Call], tiers: list[str], url: str) -> list[dict[str, Any]]:
    settings = {name: value for name, value in os.environ.items() if not name.startswith("CALLMEM_LLM_")}
    for tier in tiers:
        settings |= {f"CALLMEM_LLM_{tier.upper()}_URL": url, f"CALLMEM_LLM_{tier.upper()}_MODEL": tier}
    # Dated, so that relative dates are worth asking about.
    lines = [json.dumps({"id": it.id, "started_at": "2026-03-05T10:00:00Z", "turns": it.turns}) for it in calls]
    with tempfile.TemporaryDirectory() as empty:
        command: list[str | Path] = [binary, "--data", empty, "--json", "extract", "-"]
        done = subprocess.run(command, input="\n".join(lines), env=settings, capture_output=True, text=True)
    if done.returncode not in (0, 3):
        sys.exit(done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/callmem")
    arguments = parser.parse_args()

    tokenizer = Tokenizer.from_pretrained("openai-community/gpt2")

    def tokens(text: str) -> int:
        return len(tokenizer.encode(text).ids)

    def length(call: Call) -> int:
        return sum(tokens(turn["text"]) for turn in call.turns)

    short = read(arguments.labelled)
    faults = []
    print("| Calls | Tiers | Small | Budget | Frontier | No LLM | Partial | Recall | Precision |")
    print("| --- " * 9 + "|")
    for calls in (join(short, LONG_CALL_TOKENS, length), short):
        total, alone = sum(map(length, calls)), 0.0
        for tiers in SETUPS:
            with StandIn(calls) as llm:
                results = extract(arguments.binary, calls, tiers, llm.url)
            sent: Counter[str] = Counter()
            for tier, parts in llm.requests:
                sent[tier] += sum(map(tokens, parts))
            recall, precision = score(calls, [result["records"] for result in results])
            shares = [f"{sent[tier] / total:.1%}" if tier in tiers else "" for tier in TIERS]
            no_llm = sum(result["cost"]["llm_calls"] == 0 for result in results) / len(results)
            partial = sum(result["status"] == "partial" for result in results)
            cells = [f"{len(calls)} of {total // len(calls):,} tokens", ", ".join(tiers) or "none", *shares]
            cells += [f"{no_llm:.0%}", str(partial), f"{recall:.3f}", f"{precision:.3f}"]
            print(f"| {' | '.join(cells)} |", flush=True)

            alone = alone if tiers else recall
            if recall < alone:
                faults.append(f"with {tiers}, recall is below the encoder's")
            if calls is not short and sent["budget"] > MOST_RESIDUE * total:
                faults.append(f"with {tiers}, residue is over {MOST_RESIDUE:.0%}")
    sys.exit("; ".join(faults) or None)


if __name__ == "__main__":
    main()
