"""These need PyTorch, which only those who train install."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from models.trainer import export, labelled, recipe, stance
from models.trainer.reader import ADAPTER, Reader
from models.trainer.tokens import CLOSE, OPEN, marker

torch = pytest.importorskip("torch")

from models.trainer import stance_network  # noqa: E402
from models.trainer.train import Run  # noqa: E402

SETS = labelled.find_sets([Path(__file__).parents[1] / "default" / "exchanges"])
STAGE = recipe.Stage(steps=2, rate=[3e-3, 3e-3], request_share=1, shares={"*": 1})


def trained(checkpoint, steps):
    default = recipe.Recipe.read(recipe.DEFAULT)
    run = Run(replace(default, batch_tokens=40, warm_up_steps=1, stages=[replace(STAGE, steps=steps)]), checkpoint)
    run.train(SETS, threads=1)
    return run


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path):
    halfway = trained(tmp_path / "broken.pt", 2).adapter()
    resumed, unbroken = (trained(tmp_path / name, 4).adapter() for name in ("broken.pt", "unbroken.pt"))
    assert all(np.array_equal(resumed[name], unbroken[name]) for name in unbroken)
    assert not any(np.array_equal(halfway[name], unbroken[name]) for name in unbroken)


def test_the_exported_graph_computes_what_was_trained(tmp_path):
    run = trained(tmp_path / "run.pt", 4)
    export.write_graphs(run.adapter(), tmp_path)
    (turn,) = Reader(tmp_path).read([labelled.Turn("agent", "Dr. Osei will ring at 4:15 on Monday.")])

    tokens = [marker(OPEN), *turn.tokens, marker(CLOSE)]
    ids, styles = torch.tensor([(token.id, token.style("agent")) for token in tokens]).T
    expected = run.network.eval()(ids, styles, [len(tokens)]).detach().numpy()[1:-1]
    assert np.abs(turn.logits - expected).mean() < 0.03 * np.abs(expected).mean()


def test_the_stance_graph_computes_what_was_trained_and_a_finished_reader_is_kept(tmp_path):
    calls = tmp_path / "calls.txt"
    calls.write_text("C: I'm on [phone.update: 555-0101] now.\nA: We're on [phone.other: 555-0199]. C: Thanks.")
    plan = recipe.StanceStage(seed=1, steps=30, rate=0.02, batch_tokens=100, calls={"calls": 2})
    adapter = load_file(Path(__file__).parents[1] / "default" / ADAPTER)
    adapter = {name: tensor for name, tensor in adapter.items() if not name.startswith("stance.")}
    reader = stance_network.train(adapter, {"calls": calls}, [plan], tmp_path / "run.pt")
    assert len(list(tmp_path.glob("run.stance-*.pt"))) == 1
    export.write_graphs(adapter | reader, tmp_path)

    network = stance_network.StanceNetwork().eval()
    network.load_state_dict({name.removeprefix("stance."): torch.from_numpy(each) for name, each in reader.items()})
    for call in labelled.read(calls):
        served = Reader(tmp_path).read(call.turns)[0]
        (encoded,) = stance_network.encode(adapter, [call])
        logits = network(torch.from_numpy(encoded.taps).float()[None])[0, : len(served.tokens)].detach()
        expected = torch.cat([logits[:, columns].softmax(1) for columns in stance.COLUMNS], 1).numpy()
        assert np.abs(served.stances - expected).max() < 0.05
        assert stance.decode(served, call.spans[0]) == call.spans[0].stance
