"""Where weights lie: which file of the model hub, and at which bytes of it."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import hf_hub_download
from onnx import StringStringEntryProto, TensorProto

ELEMENT_TYPES = {"F32": TensorProto.FLOAT, "F16": TensorProto.FLOAT16, "BF16": TensorProto.BFLOAT16}


@dataclass(frozen=True)
class HubFile:
    """One exact file of the model hub. `dataclasses.asdict` gives the JSON that the Rust `HubFile` reads."""

    repo: str
    revision: str
    name: str
    sha256: str

    def download(self) -> Path:
        return Path(hf_hub_download(self.repo, self.name, revision=self.revision))


def pin(repo: str, name: str, revision: str = "main") -> HubFile:
    """Downloads a file and records the commit and checksum that it has now."""
    path = Path(hf_hub_download(repo, name, revision=revision))
    commit = path.parents[len(Path(name).parts) - 1].name  # The cache's layout is snapshots/COMMIT/NAME.
    return HubFile(repo, commit, name, checksum(path))


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Weights:
    """The tensors of a safetensors file, which a graph knows as `location`, with their names put through `rename`."""

    def __init__(self, path: Path, location: str = "model.safetensors", rename: Callable[[str], str] = str) -> None:
        self.path = path
        self.location = location
        with path.open("rb") as file:
            header_size = int.from_bytes(file.read(8), "little")
            if header_size + 8 > path.stat().st_size:
                raise ValueError(f"{path} is not a safetensors file")
            self._header = {rename(name): it for name, it in json.loads(file.read(header_size)).items()}
        self._data_start = 8 + header_size

    def __contains__(self, name: str) -> bool:
        return name in self._header

    def shape(self, name: str) -> list[int]:
        return list(self._header[name]["shape"])

    def reference(self, name: str) -> TensorProto:
        """An initialiser whose bytes stay in the file."""
        entry = self._header[name]
        start, end = entry["data_offsets"]
        place = {"location": self.location, "offset": self._data_start + start, "length": end - start}
        return TensorProto(
            name=f"{self.location}:{name}",
            dims=entry["shape"],
            data_type=ELEMENT_TYPES[entry["dtype"]],
            data_location=TensorProto.EXTERNAL,
            external_data=[StringStringEntryProto(key=key, value=str(value)) for key, value in place.items()],
        )
