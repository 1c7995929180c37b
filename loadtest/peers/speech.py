"""`callmem transcribe` beside faster-whisper, with the same model in int8 and greedy decoding."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from faster_whisper import BatchedInferencePipeline, WhisperModel, decode_audio

from .environment import apart, run
from .table import Row
from .word_errors import error_rate

MODEL = "openai/whisper-base"
WARM_UP = Path(__file__).resolve().parents[2] / "models/whisper/good-morning.mp3"
LEAST_RATIO = 1.5
MOST_EXTRA_ERRORS = 0.01


@dataclass(frozen=True)
class Hearing:
    seconds: float
    error_rate: float | None

    def errors(self) -> str:
        return "unknown" if self.error_rate is None else f"{self.error_rate:.3f}"


def timed(transcribe: Callable[[Sequence[Path]], list[str]], paths: Sequence[Path]) -> Hearing:
    transcribe([WARM_UP])  # The first run may download and optimise models.
    began = time.perf_counter()
    texts = transcribe(paths)
    seconds = time.perf_counter() - began
    references = (path.with_suffix(".txt") for path in paths)
    pairs = [(file.read_text(), text) for file, text in zip(references, texts, strict=True) if file.exists()]
    return Hearing(seconds, error_rate(pairs))


def by_callmem(binary: Path, scratch: Path, paths: Sequence[Path]) -> list[str]:
    command: list[str | Path] = [binary, "--data", scratch / "data", "--json", "transcribe", *paths]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    return [" ".join(turn["text"] for turn in json.loads(line)["turns"]) for line in lines]


def by_faster_whisper(folder: Path, paths: Sequence[Path]) -> dict[str, Hearing]:
    model = WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=len(os.sched_getaffinity(0)))
    ways = {
        "plain": partial(model.transcribe, vad_filter=False),
        "plain with its voice filter": partial(model.transcribe, vad_filter=True),
        "batched": partial(BatchedInferencePipeline(model).transcribe, batch_size=8),
    }

    def transcribe(way: str, paths: Sequence[Path]) -> list[str]:
        # One temperature, or it would decode a doubtful window again.
        results = (ways[way](str(path), language="en", beam_size=1, temperature=0) for path in paths)
        return [" ".join(segment.text for segment in segments) for segments, _ in results]

    return {way: timed(partial(transcribe, way), paths) for way in ways}


def converted(cache: Path) -> Path:
    folder = cache / "faster-whisper-base"
    if not (folder / "tokenizer.json").exists():
        converter = Path(sys.executable).with_name("ct2-transformers-converter")
        options = ["--quantization", "int8", "--copy_files", "preprocessor_config.json", "tokenizer.json"]
        run(converter, "--model", MODEL, "--output_dir", folder, "--force", *options)
    return folder


def compare(paths: Sequence[Path], binary: Path, cache: Path, scratch: Path) -> Row:
    sound = sum(len(decode_audio(str(path), sampling_rate=8000)) / 8000 for path in paths)
    (ways,) = apart(partial(by_faster_whisper, converted(cache), paths))
    ours = timed(partial(by_callmem, binary, scratch), paths)
    fastest, theirs = min(ways.items(), key=lambda way: way[1].seconds)
    ratio = theirs.seconds / ours.seconds
    each = (f"{way}, {it.seconds:.1f} s and {it.errors()}" for way, it in ways.items())
    return Row(
        work=f"Transcribing {sound:.0f} s of calls",
        against=f"faster-whisper, {fastest}",
        ours=f"{ours.seconds:.1f} s",
        theirs=f"{theirs.seconds:.1f} s",
        ratio=f"{ratio:.2f} times the speed",
        target=f"At least {LEAST_RATIO}, with at most {MOST_EXTRA_ERRORS} more errors",
        quality=f"Word error rate {ours.errors()} against {theirs.errors()}",
        holds=ratio >= LEAST_RATIO and (ours.error_rate or 0) <= (theirs.error_rate or 0) + MOST_EXTRA_ERRORS,
        note=f"faster-whisper's time and word error rate: {'; '.join(each)}.",
    )
