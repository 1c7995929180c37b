"""The training loop. On a CPU, a run that is stopped carries on from its checkpoint to the same result."""

import hashlib
import logging
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor
from torch.utils.data import DataLoader

from .base import Base
from .batch import Arrays, labelled_inputs
from .labelled import Sets
from .loss import losses, stance_loss, teacher_loss
from .mixture import Mixture
from .network import Batch, Network, on_device
from .products import has_int8_instructions
from .recipe import Recipe
from .tasks import Heads

WARM_UP = 0.05
"""Of the steps."""
HEAD_SPEED = 2.0
STANCE_WEIGHT = 1.5
REPORT_SECONDS = 20

log = logging.getLogger(__name__)


def choose_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise ValueError("PyTorch sees no GPU; use --device cpu")
    if name == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    torch.set_float32_matmul_precision("high")
    # cuDNN plans its attention anew for each shape, and no two batches have the same.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device("cuda")


def rate_share(step: int, steps: int) -> float:
    return min((step + 1) / max(1, WARM_UP * steps), 1 - step / steps)


class _Batches:
    def __init__(self, mixture: Mixture) -> None:
        self._mixture = mixture

    def __getitem__(self, step: int) -> Arrays:
        return labelled_inputs(self._mixture.examples(step))


class Run:
    def __init__(
        self, recipe: Recipe, base: Base, heads: Heads, device: torch.device, teacher: Network | None = None
    ) -> None:
        if teacher and (teacher.heads != heads or not teacher.base.vocabulary.same_as(base.vocabulary)):
            raise ValueError("a teacher must have the tasks and the vocabulary of the pack that it teaches")
        torch.manual_seed(recipe.seed)
        self.recipe, self.device, self.step = recipe, device, 0
        self.network = Network(base, heads, recipe.rank, recipe.dropout).to(device)
        if device.type == "cpu" and has_int8_instructions():
            self.network.train_in_int8()
        self.teacher = teacher.to(device) if teacher else None
        named = list(self.network.named_parameters())
        groups = [
            {"params": [p for name, p in named if name.startswith("head") == is_head], "speed": speed}
            for is_head, speed in ((False, 1.0), (True, HEAD_SPEED))
        ]
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)

    def start_from(self, other: Network) -> None:
        own, given = self.network.state_dict(), other.state_dict()
        if other.heads != self.network.heads or any(given[name].shape != own[name].shape for name in own):
            raise ValueError("a pack to start from must have every built-in task, and the recipe's rank")
        self.network.load_state_dict(given)

    def train(self, sets: Sets, checkpoint: Path | None = None, workers: int = 0) -> None:
        """`workers` are the processes that prepare batches, which only a GPU outruns."""
        network, made_of = self.network, self._made_of(sets)
        if checkpoint and checkpoint.exists():
            self._resume(checkpoint, made_of)
        batches = _Batches(Mixture(sets, self.recipe, network.base.vocabulary, network.heads))
        steps = range(self.step, self.recipe.steps)
        loader = DataLoader(batches, batch_size=None, sampler=steps, num_workers=workers, collate_fn=dict)
        recent: dict[str, list[Tensor]] = defaultdict(list)
        reported = time.monotonic()
        for arrays in loader:
            for name, loss in self.learn(on_device(arrays, self.device)).items():
                recent[name].append(loss)
            if time.monotonic() > reported + REPORT_SECONDS or self.step == steps.stop:
                means = ", ".join(f"{name} {torch.stack(each).mean():.4f}" for name, each in recent.items())
                log.info("step %d of %d: %s", self.step, steps.stop, means)
                recent, reported = defaultdict(list), time.monotonic()
                if checkpoint:
                    self.save(checkpoint, made_of)

    def learn(self, batch: Batch) -> dict[str, Tensor]:
        """Takes one step, and gives each loss, a token."""
        torch.manual_seed(self.recipe.seed + self.step)
        network = self.network
        hidden = network.states(batch)[-1]
        logits = network.logits(hidden)
        by_task = losses(logits, batch, network.heads)
        if self.recipe.stance:
            guessed = network.head_stance(hidden)
            by_task["stance"] = STANCE_WEIGHT * stance_loss(guessed, batch["stance_classes"], batch["stance_weights"])
        if self.teacher:
            with torch.no_grad():
                taught = self.teacher.logits(self.teacher.states(batch)[-1])
            by_task["teacher"] = teacher_loss(logits, taught, batch, network.heads)
        by_token = torch.stack(list(by_task.values())) / len(logits)
        self.optimiser.zero_grad()
        by_token.sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for group in self.optimiser.param_groups:
            group["lr"] = self.recipe.rate * group["speed"] * rate_share(self.step, self.recipe.steps)
        self.optimiser.step()
        self.step += 1
        return dict(zip(by_task, by_token.detach(), strict=True))

    def save(self, checkpoint: Path, made_of: str) -> None:
        state = {"network": self.network.state_dict(), "optimiser": self.optimiser.state_dict()}
        checkpoint.parent.mkdir(parents=True, exist_ok=True)
        unfinished = checkpoint.with_suffix(".part")
        torch.save(state | {"step": self.step, "made_of": made_of}, unfinished)
        unfinished.replace(checkpoint)

    def _resume(self, checkpoint: Path, made_of: str) -> None:
        saved = torch.load(checkpoint, map_location=self.device)
        # Else a pack could hold what it learnt from conversations that its dataset no longer has.
        if saved.get("made_of") != made_of:
            raise ValueError(f"{checkpoint} is of a run with other data, recipe or base; delete it, or name another")
        self.network.load_state_dict(saved["network"])
        self.optimiser.load_state_dict(saved["optimiser"])
        self.step = saved["step"]

    def _made_of(self, sets: Sets) -> str:
        ids = {name: [call.id for call in calls] for name, calls in sets.items()}
        run = (replace(self.recipe, stance=None), self.network.base.name, self.network.heads, ids)
        return hashlib.sha256(repr(run).encode()).hexdigest()
