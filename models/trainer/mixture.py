"""Draws each step's examples from the sets, so that each has its share of the tokens. A step depends on no other."""

from collections import Counter
from random import Random

from .examples import Example, Examples
from .labelled import Conversation, Sets
from .recipe import Recipe
from .tasks import Heads
from .tokens import Vocabulary
from .variation import NAME_TYPES, PLAIN_WORD, WORDS, Names

LENGTH_SAMPLE = 40
WORD_SAMPLE = 5000


class _Pool:
    """Windows are placed more often where the pool's rarer types are said."""

    def __init__(self, calls: list[Conversation], absent: frozenset[str], examples: Examples) -> None:
        self._calls, self._absent, self._examples = calls, absent, examples
        counts = Counter(span.type for call in calls for span in call.spans if span.type in examples.heads.types)
        self._rarity = {kind: (counts.total() / len(counts) / count) ** 0.7 for kind, count in counts.items()}

    def draw(self, random: Random) -> Example:
        call = random.choice(self._calls)
        interest = [0.3] * len(call.turns)
        for span in call.spans:
            interest[span.turn] += self._rarity.get(span.type, 0)
        (anchor,) = random.choices(range(len(interest)), interest)
        return self._examples.cut(call, max(0, anchor - random.randrange(5)), self._absent, random)

    def mean_length(self) -> float:
        return sum(len(self.draw(Random(seed)).ids) for seed in range(LENGTH_SAMPLE)) / LENGTH_SAMPLE


class Mixture:
    def __init__(self, sets: Sets, recipe: Recipe, vocabulary: Vocabulary, heads: Heads) -> None:
        calls: Sets = {}
        for name, conversations in sets.items():
            key = recipe.share_key(name)
            if recipe.shares.get(key) and (
                usable := [call for call in conversations if call.turns and not call.held_out]
            ):
                calls.setdefault(key, []).extend(usable)
        if not calls:
            raise ValueError("there is nothing to train on; give more conversations, or the sets that the recipe names")
        examples = Examples(vocabulary, heads, _names(calls))
        self._recipe = recipe
        self._pools = [_Pool(pool, frozenset(recipe.absent.get(key, [])), examples) for key, pool in calls.items()]
        self._weights = [recipe.shares[key] / pool.mean_length() for key, pool in zip(calls, self._pools, strict=True)]

    def examples(self, step: int) -> list[Example]:
        random = Random(f"{self._recipe.seed} {step}")
        drawn, tokens = [], 0
        while tokens < self._recipe.batch_tokens:
            (pool,) = random.choices(self._pools, self._weights)
            drawn.append(pool.draw(random))
            tokens += len(drawn[-1].ids)
        return drawn


def _names(sets: Sets) -> Names:
    said: dict[str, set[str]] = {kind: set() for kind in NAME_TYPES}
    for call in (call for calls in sets.values() for call in calls):
        for span in (span for span in call.spans if span.type in said):
            said[span.type].add(call.turns[span.turn].text[span.start : span.end])
    # Only where a text has capitals is a word without one known to be no name.
    texts = (turn.text for calls in sets.values() for call in calls[:WORD_SAMPLE] for turn in call.turns)
    said[WORDS] = {word for text in texts if not text.islower() for word in PLAIN_WORD.findall(text)}
    return {kind: sorted(names) for kind, names in said.items()}
