"""The encoder that a pack is built on: any of the BERT family, from the model hub or a folder."""

import json
import re
import shutil
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

from models.graphs import Weights, checksum, pin

from .tokens import WINDOW, Vocabulary

DEFAULT = "sentence-transformers/all-MiniLM-L6-v2"
_DEFAULT_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
CONFIG, WEIGHTS, TOKENIZER = "config.json", "model.safetensors", "tokenizer.json"
FAMILY = ("bert", "distilbert", "roberta", "xlm-roberta", "camembert")

# A layer's linear maps, each with the base's matrices that are stacked to make it.
LINEARS = {
    "attend": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "mix": ("attention.output.dense",),
    "widen": ("intermediate.dense",),
    "narrow": ("output.dense",),
}
NORMS = {"mix_norm": "attention.output.LayerNorm", "narrow_norm": "output.LayerNorm"}
WORDS, POSITIONS, SEGMENTS = (f"embeddings.{table}_embeddings.weight" for table in ("word", "position", "token_type"))

_PREFIX = re.compile(r"^.*?(?=embeddings\.|encoder\.layer\.|pooler\.)")
_ALIASES = {
    "transformer.layer.": "encoder.layer.",
    "q_lin": "self.query",
    "k_lin": "self.key",
    "v_lin": "self.value",
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
    ".gamma": ".weight",
    ".beta": ".bias",
}


def standard_name(tensor: str) -> str:
    """As a bare BERT names it. Checkpoints add their model's prefix, and DistilBERT and old ones use other words."""
    for alias, standard in _ALIASES.items():
        tensor = tensor.replace(alias, standard)
    return _PREFIX.sub("", tensor, count=1)


@dataclass(frozen=True)
class Base:
    name: str
    """A repository of the hub, or a folder."""
    revision: str | None
    """None for a folder."""
    config: dict[str, Any]

    @classmethod
    def load(cls, name: str = DEFAULT, revision: str | None = None) -> "Base":
        """Refuses what `graph.py` cannot build before it fetches any weights."""
        revision = None if Path(name).is_dir() else revision or (_DEFAULT_REVISION if name == DEFAULT else "main")
        base = cls(name, revision, json.loads(_fetch(name, revision, CONFIG).read_text(encoding="utf-8")))
        if problem := base._unfit_config() or base._unfit_weights():
            raise ValueError(f"{name} cannot be a base: {problem}")
        return base

    @classmethod
    def of_pack(cls, folder: Path, manifest: dict[str, Any]) -> "Base":
        weights = manifest["weights"]
        return cls.load(weights["repo"], weights["revision"]) if "repo" in weights else cls.load(str(folder))

    @cached_property
    def weights(self) -> Weights:
        return Weights(_fetch(self.name, self.revision, WEIGHTS), rename=standard_name)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(_fetch(self.name, self.revision, TOKENIZER))

    @property
    def hidden(self) -> int:
        return self.weights.shape(WORDS)[1]

    @property
    def heads(self) -> int:
        return self.config.get("num_attention_heads", self.config.get("n_heads", 0))

    @property
    def layers(self) -> int:
        return self.config.get("num_hidden_layers", self.config.get("n_layers", 0))

    @property
    def norm_epsilon(self) -> float:
        return self.config.get("layer_norm_eps", 1e-12)

    @property
    def first_position(self) -> int:
        """RoBERTa and its kin count positions from just after their padding's id."""
        return 0 if self.config["model_type"] in ("bert", "distilbert") else self.config.get("pad_token_id", 1) + 1

    @property
    def taps(self) -> tuple[int, ...]:
        """The stance reader sees a token's state after so many layers."""
        return 0, self.layers // 2, self.layers

    def pins(self) -> dict[str, dict[str, str]]:
        """How a manifest names the base's files. Those of a folder have no `repo`, and lie beside the manifest."""

        def named(file: str) -> dict[str, str]:
            if self.revision is None:
                return {"name": file, "sha256": checksum(Path(self.name, file))}
            return asdict(pin(self.name, file, self.revision))

        return {"weights": named(WEIGHTS), "tokenizer": named(TOKENIZER)}

    def copy_unless_fetchable(self, pack: Path) -> None:
        if self.revision is None and not pack.samefile(self.name):
            for file in (CONFIG, WEIGHTS, TOKENIZER):
                shutil.copyfile(Path(self.name, file), pack / file)

    def _unfit_config(self) -> str | None:
        if (kind := self.config.get("model_type")) not in FAMILY:
            return f"its model_type is {kind!r}; choose one of {', '.join(FAMILY)}"
        if (activation := self.config.get("hidden_act", self.config.get("activation", "gelu"))) != "gelu":
            return f"its activation is {activation!r}; choose one with 'gelu'"
        if (positions := self.config.get("position_embedding_type", "absolute")) != "absolute":
            return f"its positions are {positions!r}; choose one with 'absolute'"
        return None if self.heads and self.layers else f"its {CONFIG} does not count its layers and attention heads"

    def _unfit_weights(self) -> str | None:
        parts = [*(part for parts in LINEARS.values() for part in parts), *NORMS.values()]
        modules = ["embeddings.LayerNorm", *(f"encoder.layer.{n}.{part}" for n in range(self.layers) for part in parts)]
        needed = [WORDS, POSITIONS, *(f"{module}.{part}" for module in modules for part in ("weight", "bias"))]
        if missing := next((name for name in needed if name not in self.weights), None):
            return f"its {WEIGHTS} has no {missing}"
        if self.weights.shape(POSITIONS)[0] < self.first_position + WINDOW:
            return f"it reads fewer than {WINDOW} tokens"
        if self.weights.shape(WORDS)[0] < self.vocabulary.size:
            return f"its {TOKENIZER} has more tokens than its weights"
        return None


def _fetch(name: str, revision: str | None, file: str) -> Path:
    if revision is None:
        if not Path(name, file).is_file():
            raise ValueError(f"{name} has no {file}; a base needs {CONFIG}, {WEIGHTS} and {TOKENIZER}")
        return Path(name, file)
    try:
        return Path(hf_hub_download(name, file, revision=revision))
    except (EntryNotFoundError, HfHubHTTPError, ValueError):
        raise ValueError(f"{name} is not a folder, and the model hub did not give its {file}") from None
