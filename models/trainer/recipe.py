"""How long to train, on what mixture and how fast."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from . import base
from .labelled import Conversation

DEFAULT = Path(__file__).parents[1] / "default" / "recipe.toml"
OTHER_SETS = "*"
SHORT_PASSES = 4
SHORT_STEPS = (160, 4000)


@dataclass(frozen=True)
class StanceRecipe:
    """Of the stance reader, which is trained after the adapter and leaves it as it is."""

    steps: int
    rate: float
    batch_tokens: int
    calls: dict[str, int]
    """The most calls to take from each set."""
    assumed: dict[str, dict[str, str]] = field(default_factory=dict)
    """By set and role, the tag that its details as good as always have."""


@dataclass(frozen=True)
class Recipe:
    steps: int
    rate: float
    """The learning rate's peak, from which it falls to nothing."""
    batch_tokens: int
    rank: int
    base: str = base.DEFAULT
    seed: int = 1
    dropout: float = 0.0
    shares: dict[str, float] = field(default_factory=lambda: {OTHER_SETS: 1.0})
    """Each set's share of the tokens. The sets that the recipe does not name divide "*" by their sizes."""
    absent: dict[str, list[str]] = field(default_factory=dict)
    """By set, the types that it does not label but as good as never holds."""
    stance: StanceRecipe | None = None

    @classmethod
    def read(cls, path: Path) -> "Recipe":
        try:
            fields = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            stance = StanceRecipe(**fields.pop("stance")) if "stance" in fields else None
            return cls(stance=stance, **fields)
        except (TypeError, ValueError) as problem:
            raise ValueError(f"{path} is not a recipe: {problem}") from None

    @classmethod
    def short(cls, calls: list[Conversation]) -> "Recipe":
        """A few passes over a dataset, in batches that grow with it."""
        tokens = SHORT_PASSES * sum(len(turn.text) // 4 + 1 for call in calls for turn in call.turns)
        batch_tokens = min(2000, max(400, tokens // 1000))
        least, most = SHORT_STEPS
        return cls(steps=min(most, max(least, tokens // batch_tokens)), rate=1.5e-3, batch_tokens=batch_tokens, rank=16)

    def share_key(self, set_name: str) -> str:
        return set_name if set_name in self.shares else OTHER_SETS
