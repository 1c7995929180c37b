"""Writes the graphs and pins of each Whisper size into this folder: python -m models.whisper.export"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from transformers.models.whisper.tokenization_whisper import LANGUAGES

from models.graphs import HubFile, Weights, pin
from models.whisper import graphs

REVISIONS = {
    "tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "small": "973afd24965f72e36ca33b3055d56a652f456b4d",
}


def pinned(size: str, name: str) -> HubFile:
    return pin(f"openai/whisper-{size}", name, REVISIONS[size])


def settings(size: str, name: str) -> Any:
    return json.loads(pinned(size, name).download().read_text())


def checkpoint(size: str) -> graphs.Checkpoint:
    config, generation = settings(size, "config.json"), settings(size, "generation_config.json")
    return graphs.Checkpoint(
        weights=Weights(pinned(size, "model.safetensors").download()),
        layers=config["decoder_layers"],
        heads=config["decoder_attention_heads"],
        end_token=generation["eos_token_id"],
        no_speech_token=generation["no_timestamps_token_id"] - 1,
        language_tokens=sorted(generation["lang_to_id"].values()),
        suppressed_tokens=generation["suppress_tokens"],
        alignment_heads=[(layer, head) for layer, head in generation["alignment_heads"]],
    )


def export(size: str, folder: Path) -> None:
    model, generation = checkpoint(size), settings(size, "generation_config.json")
    manifest = {
        "weights": asdict(pinned(size, "model.safetensors")),
        "vocabulary": asdict(pinned(size, "vocab.json")),
        "layers": model.layers,
        "heads": model.heads,
        "prompt": [
            generation["decoder_start_token_id"],
            generation["lang_to_id"]["<|en|>"],
            generation["task_to_id"]["transcribe"],
            generation["no_timestamps_token_id"],
        ],
        "earlier_token": generation["prev_sot_token_id"],
        "end_token": model.end_token,
    }
    folder.mkdir(exist_ok=True)
    (folder / "model.json").write_text(json.dumps(manifest, indent=2) + "\n")
    (folder / "encoder.onnx").write_bytes(graphs.encoder(model).SerializeToString())
    (folder / "decoder.onnx").write_bytes(graphs.decoder(model).SerializeToString())


def languages(size: str) -> str:
    """Their names, one a line, in the order of their tokens."""
    ids = settings(size, "generation_config.json")["lang_to_id"]
    return "".join(f"{LANGUAGES[token.strip('<|>')].title()}\n" for token in sorted(ids, key=ids.get))


if __name__ == "__main__":
    (Path(__file__).parent / "languages.txt").write_text(languages("base"))
    for name in REVISIONS:
        export(name, Path(__file__).parent / name)
