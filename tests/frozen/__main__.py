"""Freezes what this version stores and offers, for later versions' tests: python -m tests.frozen

It writes a folder beside this file, named for the version of the binary in $CALLMEM_BIN or target/debug.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from . import events, installation, surface
from .program import Callmem

with TemporaryDirectory() as scratch:
    callmem = Callmem(Path(scratch))
    release = Path(__file__).parent / callmem.text("--version").split()[-1]
    if release.exists():
        sys.exit(f"{release} is frozen already; remove it only if that version has not been released")
    frozen = installation.make(callmem)
    release.mkdir()
    for name in frozen:
        shutil.move(callmem.folder / name, release / name)
    events.write(release / "events")
    (release / "surface.txt").write_text("".join(f"{line}\n" for line in sorted(surface.of(callmem))))
    print(release)
