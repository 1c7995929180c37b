import re
from random import Random

import pytest

from models.dialogues import grammar, stances
from models.dialogues.alignment import relabel
from models.dialogues.calls import TEXT, generate
from models.dialogues.labels import TYPES, Span, unmark
from models.dialogues.values import Values
from models.trainer import markup
from models.trainer.numerals import in_words
from models.trainer.tasks import MODES, OTHER, STANCE_TAGS, TOPICS


@pytest.fixture(scope="module")
def calls():
    return list(generate(seed=7, count=1000))


def test_spans_are_trimmed_whole_words(calls):
    for call in calls:
        for span in call["spans"]:
            text, start, end = (
                call["turns"][span["turn"]]["text"],
                span["start"],
                span["end"],
            )
            assert 0 <= start < end <= len(text)
            assert text[start:end] == text[start:end].strip(" ,?")
            assert not (text[:start][-1:].isalnum() or text[end:][:1].isalnum()), text


def test_every_type_and_topic_occurs(calls):
    assert {span["type"] for call in calls for span in call["spans"]} == {
        *TYPES,
        "ignore",
    }
    assert {ask["topic"] for call in calls for ask in call["requests"]} == {
        *TOPICS,
        None,
    }


def test_requests_are_listed_by_turn_and_never_the_agents(calls):
    for call in calls:
        spanned = {(span["turn"], span["topic"]) for span in call["spans"] if "topic" in span}
        assert spanned == {(ask["turn"], ask["topic"]) for ask in call["requests"] if ask["topic"]}
        assert all(call["turns"][turn]["role"] != "agent" for turn, _ in spanned)


def test_the_seed_decides_the_output(calls):
    assert list(generate(seed=7, count=20)) == calls[:20]
    assert next(generate(seed=8, count=1))["turns"] != calls[0]["turns"]


def test_every_wording_expands_and_leaves_no_markup():
    rules, random = grammar.load(TEXT), Random(0)
    expander = grammar.Expander(rules, random, Values(random))
    for wordings in rules.values():
        for wording in sorted(set(wordings)) * 5:
            text, _ = unmark(expander.expand(wording))
            assert not re.search(r"[{}<>|\[\]*#]", text), wording


@pytest.mark.parametrize("name", stances.SETS)
def test_stance_calls_use_every_tag_and_give_a_detail_one_mode(name):
    calls = list(stances.generate(name, seed=7, count=1500))
    tagged = [span["stance"] for call in calls for span in call["spans"] if "stance" in span]
    assert {tag for tags in tagged for tag in tags} == set(STANCE_TAGS)
    assert all(sum(tag in (OTHER, *MODES) for tag in tags) == 1 for tags in tagged)
    assert not any(re.search(r"[{}<>|\[\]^\ue000-\ue0ff]", turn["text"]) for call in calls for turn in call["turns"])


def test_a_stance_lends_its_tags_to_the_details_inside_it(tmp_path):
    (tmp_path / "a.txt").write_text("# said\n[stance.update: [phone: 555^mobile] on [date: Monday]]")
    _, spans = unmark(grammar.load(tmp_path)["said"][0])
    assert spans == [Span(0, 3, "phone", ("update", "mobile")), Span(7, 13, "date")]


def test_nested_labels_keep_their_offsets(tmp_path):
    (tmp_path / "a.txt").write_text("# promise = commitment\nZoë,  [I'll ring [date: today]], bye")
    text, spans = unmark(grammar.load(tmp_path)["promise"][0])
    assert text == "Zoë, I'll ring today, bye"
    assert spans == [Span(5, 20, "commitment"), Span(15, 20, "date")]


def test_numbers_in_words():
    assert in_words(40) == "forty"
    assert in_words(2115) == "two thousand one hundred fifteen"


def test_labels_move_onto_what_was_heard_or_are_ignored_where_their_edges_are_lost():
    call = markup.parse("A: That's [money: forty dollars]. Your name? C: I am [person_name: Siobhán] actually.")
    heard = relabel(call, "That's $40. Your name? I am shove on act Julie.")
    assert [turn["text"] for turn in heard["turns"]] == ["That's $40. Your name?", "I am shove on act Julie."]
    spans = [
        (span["type"], heard["turns"][span["turn"]]["text"][span["start"] : span["end"]]) for span in heard["spans"]
    ]
    assert spans == [("money", "$40"), ("ignore", "shove on")]
    assert relabel(call, "Thanks for watching.") is None
