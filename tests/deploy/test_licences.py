"""The licence texts that go in the tarball."""

import sys

from .programs import ROOT, run


def test_the_texts_are_those_of_the_crates_in_the_binary() -> None:
    host = run("rustc", "--print", "host-tuple").strip()
    metadata = run("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={host}", cwd=ROOT)
    texts = run(sys.executable, ROOT / "deploy/licences.py", input=metadata)
    named = {line.partition(" ")[0] for line in texts.splitlines()}
    assert {"tokio", "ring", "symphonia", "whatlang"} <= named
    assert not {"proptest", "serde_derive", "cc", "callmem-store"} & named
    assert "Copyright (c) Tokio Contributors" in texts and "Mozilla Public License" in texts
