"""What earlier releases offered is still offered. tests/e2e/frozen.rs opens what they stored."""

import json
import shutil
from pathlib import Path

import pytest

from models.trainer.dataset import Dataset

from . import surface
from .program import Callmem

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/surface.txt"))


def test_no_command_flag_setting_route_tool_field_or_migration_has_gone(tmp_path: Path) -> None:
    frozen = {line for release in RELEASES for line in (release / "surface.txt").read_text().splitlines()}
    assert "callmem ingest --customer" in frozen
    assert sorted(frozen - surface.of(Callmem(tmp_path))) == []


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_the_trainer_reads_a_dataset_and_refuses_a_later_one(release: Path, tmp_path: Path) -> None:
    dataset = Dataset.find([release / "dataset"])
    assert dataset and [span.type for call in dataset.calls for span in call.spans] == ["money"]

    later = Path(shutil.copytree(release / "dataset", tmp_path / "dataset"))
    (later / "dataset.json").write_text(json.dumps({"format": 1000}))
    with pytest.raises(ValueError, match="format 1000.*later callmem"):
        Dataset.find([later])
