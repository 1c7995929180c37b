"""Writes the embedder's graph and manifest into this folder: python -m models.embedder"""

from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from models.trainer.base import Base
from models.trainer.export import write_json
from models.trainer.graph import embedder_graph

KNOWN_TEXT = "My parcel was left in the rain, and I would like my money back."


def published_vector(base: Base, text: str) -> list[float]:
    """From the model's own float code, so that the check at load also tests our graph against it."""
    tokenizer = AutoTokenizer.from_pretrained(base.name, revision=base.revision)
    model = AutoModel.from_pretrained(base.name, revision=base.revision)
    mean = model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].mean(0)
    return [round(value, 4) for value in torch.nn.functional.normalize(mean, dim=0).tolist()]


if __name__ == "__main__":
    folder, base = Path(__file__).parent, Base.load()
    (folder / "graph.onnx").write_bytes(embedder_graph(base).SerializeToString())
    known = {"known_text": KNOWN_TEXT, "known_vector": published_vector(base, KNOWN_TEXT)}
    write_json(folder / "embedder.json", base.pins() | known)
