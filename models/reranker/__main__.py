"""Writes the reranker's graph and manifest into this folder: python -m models.reranker"""

from dataclasses import asdict
from pathlib import Path

from transformers import AutoModelForSequenceClassification, AutoTokenizer

from models.trainer.export import write_json

from .graph import TOKENIZER, WEIGHTS, reranker_graph

# The first two passages are the check at load. The tests use them all.
KNOWN_QUERY = "When will the technician come?"
KNOWN_PASSAGES = [
    "The technician will come on Friday between eight and noon.",
    "My parcel was left in the rain, and I would like my money back.",
    "agent: We can send an engineer next Tuesday, if that suits you.",
    "customer: The technician never came, although I stayed at home all day for him.",
    "Yes.",
    "Zoë's café reopens on 4 May; the fitter is booked for the 2nd (ref. AB-1234), costing €120.",
    "Visits are free in the first year. " * 12 + "After that a technician comes within three working days.",
]


def published_scores() -> list[float]:
    """From the model's own float code, so that our graph is checked against it."""
    tokenizer = AutoTokenizer.from_pretrained(WEIGHTS.repo, revision=WEIGHTS.revision)
    model = AutoModelForSequenceClassification.from_pretrained(WEIGHTS.repo, revision=WEIGHTS.revision)
    pairs = tokenizer([KNOWN_QUERY] * len(KNOWN_PASSAGES), KNOWN_PASSAGES, padding=True, return_tensors="pt")
    return [round(score, 3) for score in model(**pairs).logits[:, 0].tolist()]


if __name__ == "__main__":
    folder = Path(__file__).parent
    (folder / "graph.onnx").write_bytes(reranker_graph().SerializeToString())
    pins = {"weights": asdict(WEIGHTS), "tokenizer": asdict(TOKENIZER)}
    known = {"known_query": KNOWN_QUERY, "known_passages": KNOWN_PASSAGES, "known_scores": published_scores()}
    write_json(folder / "reranker.json", pins | known)
