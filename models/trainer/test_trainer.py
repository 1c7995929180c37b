import gzip
import json
from itertools import accumulate
from pathlib import Path
from random import Random

import numpy as np
import pytest

from models.trainer import fidelity, gate, known, labelled, stance
from models.trainer.base import Base
from models.trainer.dataset import Dataset
from models.trainer.decode import Found, Levels, decode
from models.trainer.examples import Examples
from models.trainer.labelled import Span, Turn
from models.trainer.mixture import Mixture
from models.trainer.reader import Reader, base_and_heads
from models.trainer.recipe import Recipe
from models.trainer.scoring import TOPIC, Tally, matches, tally
from models.trainer.tasks import TOPICS, TYPES, Heads
from models.trainer.tokens import WINDOW
from models.trainer.tuning import tune
from models.trainer.windows import CONTEXT, stretches

DEFAULT_PACK = Path(__file__).parents[1] / "default"
ROW = {
    "id": "a",
    "turns": [{"role": "customer", "text": "Refund Ann Lee, order 77 please"}],
    "labelled": ["person_name", "reference", "request"],
    "spans": [
        {"turn": 0, "type": "person_name", "start": 7, "end": 14},
        {"turn": 0, "type": "ignore", "start": 22, "end": 24},
    ],
    "requests": [{"turn": 0, "topic": "refund"}],
}


@pytest.fixture(scope="module")
def vocabulary():
    return Base.load().vocabulary


def read(tmp_path, name, text):
    (tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return labelled.read(tmp_path / name)


def test_files_read_alike_however_they_were_saved(tmp_path):
    line = json.dumps(ROW)
    plain = read(tmp_path, "a.jsonl", line)
    assert plain[0].spans[0] == Span(0, "person_name", 7, 14)
    assert read(tmp_path, "b.jsonl.gz", line) == read(tmp_path, "c.jsonl", f"\ufeff{line}\r\n\r\n") == plain


def test_markup_nests_and_labels_the_types_that_its_file_uses(tmp_path):
    text = "; note\nA: Yes? C: So [request.refund: return my [money: €5]].\nC: [complaint: Awful]."
    first, _ = read(tmp_path, "a.txt", text)
    assert first.turns == [Turn("agent", "Yes?"), Turn("customer", "So return my €5.")]
    assert first.spans == [Span(1, "money", 13, 15), Span(1, "request", 3, 15, "refund")]
    assert first.labelled == {"money", "request", "complaint"}


def test_stance_tags_give_targets_only_where_they_say_something(tmp_path):
    line = "C: [preference.stated.no_text: Don't text [person_name.other: Ann]] on [phone: 555]."
    ((name, preference, phone),) = (each.spans for each in read(tmp_path, "a.txt", line))
    made = stance.targets(6, [(name, [2]), (preference, [0, 1, 2]), (phone, [4])])
    assert made.classes[:, stance.OWNER].tolist() == [0, 0, 1, 1, 1, 1]
    assert made.weights[:, stance.OWNER].tolist() == pytest.approx([1 / 3, 1 / 3, 1, 0.01, 0, 0.01])
    assert stance.GROUPS[stance.FIRST_CHANNEL][made.classes[0, stance.FIRST_CHANNEL]] == "no_text"
    assert not made.weights[:, stance.QUALIFIER].any()


def test_the_default_packs_known_answers_cover_every_task_and_stance_head():
    spans = json.loads((DEFAULT_PACK / "pack.json").read_text())["known_answers"]["spans"]
    assert {span["type"] for span in spans} == set(TYPES)
    stances = [span["stance"] for span in spans if "stance" in span]
    assert stances == [stance.as_record(span.stance) for span in known.CALL.spans if span.stance]


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        ("a.jsonl", "{", "Expecting"),
        ("a.jsonl", "{}", "no field 'turns'"),
        ("a.jsonl", json.dumps(ROW | {"turns": ["hello"]}), "wrong shape"),
        ("a.jsonl", json.dumps(ROW | {"labelled": ["colour"]}), "unknown type 'colour'"),
        ("a.jsonl", json.dumps(ROW | {"turns": [{"text": "Hi"}]}), "outside turn 0"),
        ("a.txt", "Hello", "must start with"),
        ("a.txt", "C: [money: $5", "still open"),
        ("a.txt", "C: [phone.borrowed: 555]", "unknown stance 'borrowed'"),
        ("a.txt", "C: $5]", "closes no label"),
        ("a.txt", "C: [request.pizza: One please]", "unknown topic 'pizza'"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, name, line, cause):
    with pytest.raises(ValueError, match=f"{name}, line 2: .*{cause}"):
        read(tmp_path, name, f"\n{line}")


def test_only_what_the_labels_know_has_a_target(tmp_path, vocabulary, monkeypatch):
    monkeypatch.setattr("models.trainer.examples.varied", lambda call, *_: call)
    (conversation,) = read(tmp_path, "a.jsonl", json.dumps(ROW))
    for seed in range(20):
        made = Examples(vocabulary, Heads(), {}).cut(conversation, 0, frozenset({"password"}), Random(seed))
        if vocabulary.mask.id in made.ids:
            continue

        def words(targets, kind, made=made):
            marked = np.flatnonzero(targets[:, TYPES.index(kind)])
            return vocabulary.tokenizer.decode([made.ids[at] for at in marked]).replace(",", "")

        assert (words(made.inside, "person_name"), words(made.begins, "person_name")) == ("ann lee", "ann")
        assert words(made.known, "reference") == "refund ann lee order please"
        assert words(made.known, "password") == "refund ann lee order 77 please"
        assert words(made.known, "money") == ""
        assert not made.known[:, TYPES.index("request")].any() and len(made.requests) == 1
        assert [TOPICS[topic] for _, topic in made.topics] == ["refund"]


def test_steps_are_seeded_keep_to_the_shares_and_leave_out_held_out_calls(tmp_path, vocabulary):
    sets = {}
    for name in ("red", "tan"):
        ids = {n: labelled.parse(ROW | {"id": n}).held_out for n in range(200)}
        rows = [ROW | {"id": n, "turns": [{"text": "sky" if held else name}], "spans": []} for n, held in ids.items()]
        sets[name] = [labelled.parse(row) for row in rows]
    plan = Recipe(steps=2, rate=1, batch_tokens=3000, rank=1, shares={"red": 0.75, "*": 0.25})

    def drawn(step):
        examples = Mixture(sets, plan, vocabulary, Heads()).examples(step)
        return [vocabulary.tokenizer.id_to_token(each.ids[1]) for each in examples]

    words = drawn(0)
    assert words == drawn(0) != drawn(1)
    assert "sky" not in words
    assert words.count("red") / words.count("tan") == pytest.approx(3, rel=0.2)


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("[]", "must give an id and a list of tasks"),
        ('{"id": "d", "tasks": []}', "must give an id and a list of tasks"),
        ('{"id": "d", "tasks": ["person_name", "rival"]}', "no example of rival"),
    ],
)
def test_a_bad_dataset_is_refused_with_its_cause(tmp_path, description, cause):
    (tmp_path / "train.jsonl").write_text(json.dumps(ROW))
    (tmp_path / "dataset.json").write_text(description)
    with pytest.raises(ValueError, match=cause):
        Dataset.find([tmp_path])


def test_the_int8_check_forgives_rounding_and_nothing_more():
    random = np.random.default_rng(1)
    trained = random.normal(-6, 4, (2000, 4)).astype(np.float32)
    assert fidelity.check(trained, trained + random.normal(0, 0.2, trained.shape), slice(0, 2)).changed == 0
    blind = trained.copy()
    blind[:300, 0] = np.minimum(blind[:300, 0], -2)
    for exported in (blind, trained[::-1], trained * np.nan):
        with pytest.raises(ValueError, match="differs from the trained network"):
            fidelity.check(trained, exported, slice(0, 2))


def test_windows_own_each_token_once_with_context_before():
    random = Random(1)
    for _ in range(200):
        ends = list(accumulate(random.choice([1, 5, 30, 400]) for _ in range(random.randrange(1, 20))))
        cut = list(stretches(ends))
        assert [at for _, owned in cut for at in owned] == list(range(ends[-1]))
        assert all(len(seen) + 2 <= WINDOW and seen.start == max(0, owned.start - CONTEXT) for seen, owned in cut)


def test_scoring_counts_a_label_once_and_skips_what_is_not_labelled(tmp_path):
    (conversation,) = read(tmp_path, "a.jsonl", json.dumps(ROW))
    found = [
        Found(Span(0, "person_name", 7, 14), 0.9),
        Found(Span(0, "person_name", 7, 12), 0.5),
        Found(Span(0, "reference", 22, 24), 0.9),
        Found(Span(0, "money", 0, 6), 0.9),
        Found(Span(0, "request", 0, 14, "refund"), 0.8),
    ]
    assert tally([(conversation, found)]) == {"person_name": Tally(1, [0.9], [0.5]), TOPIC: Tally(1, [0.8], [])}


@pytest.mark.parametrize(("labels", "found", "passes"), [(20, 18, True), (20, 17, False), (3, 3, False)])
def test_the_gate_needs_recall_on_enough_labels(labels, found, passes):
    assert gate.passes(Tally(labels, [1.0] * found)) == passes


def test_tuning_raises_a_threshold_only_to_shed_false_spans():
    untuned = Levels(edge=0.3, threshold=0.3, sure=0.3)
    assert tune(untuned, Tally(2, [0.9, 0.8])) == Levels(0.3, 0.3, 0.7)
    assert tune(untuned, Tally(2, [0.9, 0.8], [0.36, 0.75])) == Levels(0.3, 0.4, 0.8)


def test_the_default_pack_is_small_and_gives_its_known_answers():
    assert sum(file.stat().st_size for file in DEFAULT_PACK.glob("*.*")) < 5_000_000
    manifest = json.loads((DEFAULT_PACK / "pack.json").read_text())
    known = manifest["known_answers"]
    edges = {task["type"]: task["edge"] for task in manifest["tasks"]}
    turns = Reader(DEFAULT_PACK, *base_and_heads(DEFAULT_PACK)).read([Turn(**turn) for turn in known["turns"]])
    found = [each.span for index, turn in enumerate(turns) for each in decode(turn, index, edges)]
    assert known["spans"]
    assert all(any(matches(Span(**span), each) for each in found) for span in known["spans"])
