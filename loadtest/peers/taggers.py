"""The peers that mark spans. Each is timed once it is loaded and warm, on passages of whole turns with no overlap."""

import multiprocessing
import os
import sys
import time
from bisect import bisect_right
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path
from threading import Barrier

from models.trainer.labelled import Span

from .environment import apart

BERT = "dslim/bert-base-NER"
BERT_TYPES = {"PER": "person_name", "LOC": "place", "ORG": "organization"}
PRESIDIO_TYPES = {
    "PERSON": "person_name",
    "LOCATION": "place",
    "PHONE_NUMBER": "phone",
    "EMAIL_ADDRESS": "email",
    "CREDIT_CARD": "payment_card",
}
# About as long as one of callmem's windows.
PASSAGE_CHARS = 500
BATCH = 8


@dataclass
class Passage:
    first_turn: int
    turns: list[str]

    @property
    def text(self) -> str:
        return "\n".join(self.turns)

    def span(self, kind: str, start: int, end: int) -> Span:
        """In the turn where it starts."""
        starts = [0, *accumulate(len(turn) + 1 for turn in self.turns)]
        at = bisect_right(starts, start) - 1
        return Span(turn=self.first_turn + at, type=kind, start=start - starts[at], end=end - starts[at])


@dataclass(frozen=True)
class Tagged:
    seconds: float
    spans: list[Span]


def passages_of(turns: list[str]) -> list[Passage]:
    passages: list[Passage] = []
    for at, turn in enumerate(turns):
        if not passages or len(passages[-1].text) + len(turn) >= PASSAGE_CHARS:
            passages.append(Passage(at, []))
        passages[-1].turns.append(turn)
    return passages


def by_bert(turns: list[str]) -> Tagged:
    return apart(partial(bert, passages_of(turns)))[0]


def by_presidio(turns: list[str], model: Path) -> Tagged:
    """It uses one core, so each core gets a process and a share of the passages."""
    passages, cores = passages_of(turns), len(os.sched_getaffinity(0))
    with multiprocessing.get_context("spawn").Manager() as manager:
        start = manager.Barrier(cores)
        shares = apart(*(partial(presidio, passages[core::cores], model, start) for core in range(cores)))
    return Tagged(max(share.seconds for share in shares), [span for share in shares for span in share.spans])


def bert(passages: list[Passage]) -> Tagged:
    import torch
    from transformers import pipeline

    torch.set_num_threads(len(os.sched_getaffinity(0)))
    tag = pipeline("token-classification", model=BERT, aggregation_strategy="first", device="cpu", batch_size=BATCH)
    tag([passage.text for passage in passages[:BATCH]])
    began = time.perf_counter()
    # By length, which spares it most padding.
    passages = sorted(passages, key=lambda passage: len(tag.tokenizer.tokenize(passage.text)))
    found = tag([passage.text for passage in passages])
    seconds = time.perf_counter() - began
    spans = [
        passage.span(BERT_TYPES[entity["entity_group"]], entity["start"], entity["end"])
        for passage, entities in zip(passages, found, strict=True)
        for entity in entities
        if entity["entity_group"] in BERT_TYPES
    ]
    return Tagged(seconds, spans)


def presidio(passages: list[Passage], model: Path, start: Barrier) -> Tagged:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    import tldextract
    from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine

    # Or the first e-mail address would have it download a list of domains.
    tldextract.tldextract.TLD_EXTRACTOR.suffix_list_urls = ()
    sys.path.append(str(model))
    tag = partial(BatchAnalyzerEngine(AnalyzerEngine()).analyze_iterator, language="en", batch_size=BATCH)
    tag([passage.text for passage in passages[:BATCH]])
    start.wait(timeout=600)
    began = time.perf_counter()
    found = tag([passage.text for passage in passages])
    seconds = time.perf_counter() - began
    spans = [
        passage.span(PRESIDIO_TYPES[result.entity_type], result.start, result.end)
        for passage, results in zip(passages, found, strict=True)
        for result in results
        if result.entity_type in PRESIDIO_TYPES
    ]
    return Tagged(seconds, spans)
