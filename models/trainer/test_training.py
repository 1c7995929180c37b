"""These need PyTorch, which only those who train install."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file
from tokenizers import ByteLevelBPETokenizer

from models.trainer import labelled, stance
from models.trainer.__main__ import make_pack, parse
from models.trainer.base import Base
from models.trainer.batch import inputs
from models.trainer.labelled import Turn
from models.trainer.reader import Reader, base_and_heads
from models.trainer.recipe import Recipe, StanceRecipe
from models.trainer.tasks import Heads
from models.trainer.windows import cut

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from models.trainer import export, stance_network  # noqa: E402
from models.trainer.network import Network, on_device  # noqa: E402
from models.trainer.train import Run  # noqa: E402

DEFAULT_PACK = Path(__file__).parents[1] / "default"
CPU = torch.device("cpu")
RECIPE = Recipe(steps=4, rate=3e-3, batch_tokens=40, rank=4, dropout=0.1)
TURNS = [Turn("agent", "Dr. Osei will ring at 4:15 on Monday."), Turn("customer", "I'd  rather use Zoomtel, thanks.")]


def small_model(folder, kind):
    """A checkpoint as the library of that family's makers saves it, with random weights."""
    torch.manual_seed(1)
    folder.mkdir()
    if kind == "roberta":
        tokenizer = ByteLevelBPETokenizer(trim_offsets=True)
        tokenizer.train_from_iterator([turn.text for turn in TURNS], special_tokens=["<s>", "<pad>", "</s>", "<mask>"])
    else:
        tokenizer = Base.load().vocabulary.tokenizer
    tokenizer.save(str(folder / "tokenizer.json"))
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "initializer_range": 0.1}
    config = transformers.AutoConfig.for_model(kind, vocab_size=tokenizer.get_vocab_size(), **sizes)
    model = transformers.AutoModelForMaskedLM.from_config(config).eval()
    model.save_pretrained(folder)
    return model


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta"])
def test_each_family_is_computed_as_its_makers_do_and_exported_faithfully(tmp_path, kind):
    model = small_model(tmp_path / "base", kind)
    base = Base.load(str(tmp_path / "base"))
    network = Network(base, Heads(), rank=2).eval()
    windows = [*cut(TURNS, base.vocabulary), *cut(TURNS[:1], base.vocabulary)]
    expected = torch.cat([model.base_model(torch.tensor([each.ids])).last_hidden_state[0] for each in windows])
    assert torch.allclose(network.states(on_device(inputs(windows), CPU))[-1], expected, atol=1e-4)

    export.write_graphs(base, network.adapter(), tmp_path)
    call, reader = labelled.Conversation("", TURNS, frozenset(), [], {}), Reader(tmp_path, base, Heads())
    export.check_int8(network, reader, [call])
    network.layers[0]["mix"].up.data.normal_(std=5)
    with pytest.raises(ValueError, match="differs from the trained network"):
        export.check_int8(network, reader, [call])


def test_int8_products_and_padded_attention_give_the_gradients_of_the_plain_ones(tmp_path):
    small_model(tmp_path / "base", "bert")
    base = Base.load(str(tmp_path / "base"))
    network = Network(base, Heads(), rank=2)
    batch = on_device(inputs([*cut(TURNS, base.vocabulary), *cut(TURNS[:1], base.vocabulary)]), CPU)
    for name, each in network.named_parameters():
        if name.endswith(".up"):
            each.data.normal_(std=0.1)

    def gradients():
        loss = network.states(batch)[-1].sin().sum()
        return torch.cat([each.flatten() for each in torch.autograd.grad(loss, list(network.layers.parameters()))])

    plain = gradients()
    for layer in network.layers:
        layer._attention = layer._padded_attention
    assert torch.allclose(gradients(), plain, atol=1e-3)
    network.train_in_int8()
    assert 0 < (gradients() - plain).norm() < 0.05 * plain.norm()


def test_a_dataset_gives_a_pack_for_its_tasks_alone_that_carries_its_folders_base(tmp_path):
    small_model(tmp_path / "base", "bert")
    rivals = ["Zoomtel", "Northnet", "Bell"]
    turns = [[{"role": "customer", "text": f"I may go to {rivals[n % 3]} soon."}] for n in range(60)]
    spans = [[{"turn": 0, "type": "topic", "start": 12, "end": 12 + len(rivals[n % 3])}] for n in range(60)]
    rows = ({"id": n, "turns": turns[n], "spans": spans[n], "labelled": ["topic"]} for n in range(60))
    (tmp_path / "train.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "dataset.json").write_text('{"id": "d1", "tasks": ["topic"], "turns": ["00ff"]}')
    pack = tmp_path / "my pack"
    make_pack(parse([str(tmp_path), "--base", str(tmp_path / "base"), "--out", str(pack), "--threads", "1"]))

    manifest = json.loads((pack / "pack.json").read_text())
    expected = {"name": "my-pack", "dataset": "d1", "turns": ["00ff"], "topics": [], "roles": False, "stance": None}
    assert manifest.items() >= expected.items()
    known = manifest["known_answers"]
    assert known["turns"][0]["text"] == "I may go to Bell soon."
    assert known["spans"][0] == {"turn": 0, "type": "topic", "start": 12, "end": 16}
    base, heads = base_and_heads(pack)
    assert (base.name, heads) == (str(pack), Heads(("topic",), roles=False))


def test_a_resumed_run_ends_as_an_unbroken_one_and_only_on_the_same_data(tmp_path, monkeypatch):
    small_model(tmp_path / "base", "bert")
    base, checkpoint = Base.load(str(tmp_path / "base")), tmp_path / "run.pt"
    sets = {"events": labelled.read(DEFAULT_PACK / "exchanges" / "events.txt")}
    teacher = Network(base, Heads(), rank=1).eval()
    broken, resumed, unbroken = (Run(RECIPE, base, Heads(), CPU, teacher) for _ in range(3))
    monkeypatch.setattr("models.trainer.train.REPORT_SECONDS", -1)
    broken.learn = lambda batch: Run.learn(broken, batch) if broken.step < 2 else 1 / 0
    with pytest.raises(ZeroDivisionError):
        broken.train(sets, checkpoint)
    resumed.train(sets, checkpoint)
    unbroken.train(sets)
    halfway, resumed, unbroken = (run.network.adapter() for run in (broken, resumed, unbroken))
    assert all(np.array_equal(resumed[name], unbroken[name]) for name in unbroken)
    assert not any(np.array_equal(halfway[name], unbroken[name]) for name in unbroken)
    with pytest.raises(ValueError, match="other data"):
        Run(RECIPE, base, Heads(), CPU).train({"events": sets["events"][1:]}, checkpoint)


def test_the_stance_graph_computes_what_was_trained(tmp_path):
    path = tmp_path / "calls.txt"
    path.write_text("C: I'm on [phone.update: 555-0101] now.\nA: We're on [phone.other: 555-0199]. C: Thanks.")
    calls, encoder = labelled.read(path), export.Trained.of_pack(DEFAULT_PACK).network
    plan = StanceRecipe(steps=40, rate=0.02, batch_tokens=100, calls={"calls": 2})
    weights = stance_network.train(encoder, {"calls": calls}, plan, seed=1)
    kept = stance_network.train(encoder, {"calls": calls}, replace(plan, steps=1, rate=0), seed=2, start=weights)
    assert all(np.array_equal(kept[name], weights[name]) for name in weights)
    export.write_graphs(encoder.base, encoder.adapter() | weights, tmp_path)
    reader = Reader(tmp_path, encoder.base, encoder.heads)

    network = stance_network.StanceNetwork(encoder.base).eval()
    network.load_state_dict({name.removeprefix("stance."): torch.from_numpy(each) for name, each in weights.items()})
    for call, encoded in zip(calls, stance_network.encode(encoder, calls), strict=True):
        served = reader.read(call.turns)[0]
        logits = network(encoded.taps.float()[None])[0, : len(served.tokens)].detach()
        expected = torch.cat([logits[:, columns].softmax(1) for columns in stance.COLUMNS], 1).numpy()
        assert np.abs(served.stances - expected).mean() < 0.01
        assert stance.decode(served, call.spans[0]) == call.spans[0].stance


def test_a_run_starts_from_a_packs_weights_if_it_has_their_rank():
    pack = export.Trained.of_pack(DEFAULT_PACK).network
    saved = load_file(DEFAULT_PACK / "adapter.safetensors")
    run = Run(replace(RECIPE, rank=len(saved["layers.0.mix.up"])), pack.base, pack.heads, CPU)
    run.start_from(pack)
    assert all(np.allclose(tensor, saved[name], atol=1e-3) for name, tensor in run.network.adapter().items())
    with pytest.raises(ValueError, match="the recipe's rank"):
        Run(RECIPE, pack.base, pack.heads, CPU).start_from(pack)
