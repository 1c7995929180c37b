"""How long to train, on what mixture and how fast."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

DEFAULT = Path(__file__).with_name("recipe.toml")
OTHER_SETS = "*"


@dataclass(frozen=True)
class Stage:
    steps: int
    rate: list[float]
    """The learning rate at the stage's start and end."""
    request_share: float
    """Where only a request's turn is labelled, how much of one of its clauses must be marked."""
    shares: dict[str, float]
    """Each set's share of the tokens. The sets that the recipe does not name divide "*" by their sizes."""
    role_weight: float = 1.0
    skip_turns: float = 0.0
    """The chance that a turn is left out of a window whose roles are hidden."""
    stance_weight: float = 0.0


@dataclass(frozen=True)
class StanceStage:
    """Of the stance reader, which is trained after the adapter and leaves it as it is."""

    seed: int
    steps: int
    rate: float
    batch_tokens: int
    calls: dict[str, int]
    """The most calls to take from each set."""
    assumed: dict[str, dict[str, str]] = field(default_factory=dict)
    """By set and role, the tag that its details as good as always have."""


@dataclass(frozen=True)
class Recipe:
    seed: int
    rank: int
    batch_tokens: int
    warm_up_steps: int
    stages: list[Stage]
    absent: dict[str, list[str]]
    """By set, the types that it does not label but as good as never holds."""
    stance: list[StanceStage] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path) -> "Recipe":
        try:
            fields = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            stages = [Stage(**stage) for stage in fields.pop("stages", [])]
            stance = [StanceStage(**stage) for stage in fields.pop("stance", [])]
            return cls(stages=stages, stance=stance, **fields)
        except (TypeError, ValueError) as problem:
            raise ValueError(f"{path} is not a recipe: {problem}") from None

    def share_key(self, set_name: str) -> str:
        named = [*(list(stage.shares) for stage in self.stages), *(list(stage.calls) for stage in self.stance)]
        return set_name if any(set_name in sets for sets in named) else OTHER_SETS
