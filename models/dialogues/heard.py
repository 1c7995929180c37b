"""Speaks labelled calls at 8 kHz, and prints them as callmem transcribes them: python -m models.dialogues.heard

Needs what `models.whisper.recordings` needs. Piper adds random variation, so each run is heard a little differently.
"""

import argparse
import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import av  # type: ignore[import-not-found, unused-ignore]
import numpy as np

from models.dialogues.alignment import relabel
from models.whisper.recordings import VOICE_RATE, Sound, silence, speak, voice

LINE_RATE = 8000


def transcribe(sound: Sound, callmem: str) -> str:
    with TemporaryDirectory() as folder:
        path = Path(folder, "call.wav")
        with av.open(str(path), "w") as file:
            stream = file.add_stream("pcm_mulaw", LINE_RATE, layout="mono")
            frame = av.AudioFrame.from_ndarray(sound[None], "fltp", "mono")
            frame.sample_rate = VOICE_RATE
            file.mux([*stream.encode(frame), *stream.encode(None)])
        printed = subprocess.run([callmem, "transcribe", "--json", path], check=True, capture_output=True).stdout
    return " ".join(turn["text"] for turn in json.loads(printed)["turns"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.dialogues.heard", description=__doc__)
    parser.add_argument("calls", type=Path, help="a .jsonl file that models.dialogues wrote")
    parser.add_argument("--callmem", default="callmem", help="the program to transcribe with")
    arguments = parser.parse_args()
    voices = [voice("ljspeech"), voice("john")]
    for index, line in enumerate(arguments.calls.read_text(encoding="utf-8").splitlines()):
        call = json.loads(line)
        said = [speak(voices[(index + (turn["role"] == "agent")) % 2], turn["text"]) for turn in call["turns"]]
        sound = np.concatenate([part for turn in said for part in (turn, silence(0.3))])
        if heard := relabel(call, transcribe(sound, arguments.callmem)):
            print(json.dumps(heard, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    main()
