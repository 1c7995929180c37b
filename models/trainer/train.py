"""The training loop. A run that is stopped carries on from its checkpoint to the same result."""

import logging
from collections import defaultdict
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray

from . import stance
from .examples import Example
from .loss import losses, stance_loss
from .mixture import batches
from .network import Network
from .recipe import Recipe, Stage

CHECKPOINT_STEPS = 50
HEAD_SPEED = 2.0

log = logging.getLogger(__name__)


class Run:
    def __init__(self, recipe: Recipe, checkpoint: Path) -> None:
        torch.manual_seed(recipe.seed)
        self.recipe, self.checkpoint = recipe, checkpoint
        self.network = Network(recipe.rank)
        named = list(self.network.named_parameters())
        groups = [
            {"params": [p for name, p in named if name.startswith("head") == is_head], "speed": speed}
            for is_head, speed in ((False, 1.0), (True, HEAD_SPEED))
        ]
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
        self.step = 0
        if checkpoint.exists():
            saved = torch.load(checkpoint)
            self.network.load_state_dict(saved["network"])
            self.optimiser.load_state_dict(saved["optimiser"])
            self.step = saved["step"]

    def train(self, sets: dict[str, Path], threads: int) -> None:
        torch.set_num_threads(threads)
        recent: dict[str, float] = defaultdict(float)
        end = 0
        for number, stage in enumerate(self.recipe.stages):
            start, end = end, end + stage.steps
            if self.step >= end:
                continue
            stream = batches(sets, self.recipe, stage, Random(f"{self.recipe.seed} {number}"))
            for batch in islice(stream, max(0, self.step - start), stage.steps):
                warmth = min(1, (self.step + 1) / self.recipe.warm_up_steps)
                rate = warmth * float(np.interp(self.step, (start, end), stage.rate))
                for name, loss in self._learn(batch, stage, rate):
                    recent[name] += loss / CHECKPOINT_STEPS
                self.step += 1
                if self.step % CHECKPOINT_STEPS == 0 or self.step == end:
                    log.info("step %d: %s", self.step, ", ".join(f"{k} {v:.4f}" for k, v in recent.items()))
                    recent.clear()
                    self._save()
            self.step = end

    def adapter(self) -> dict[str, NDArray[np.float32]]:
        """Everything that training changed."""
        state = self.network.state_dict()
        trained = {name: tensor for name, tensor in state.items() if "." in name and "head_stance" not in name}
        trained["styles"] = self.network.styles()
        return {name: tensor.detach().numpy() for name, tensor in trained.items()}

    def _learn(self, batch: list[Example], stage: Stage, rate: float) -> list[tuple[str, float]]:
        torch.manual_seed(self.recipe.seed + self.step)
        ids = torch.tensor([token for each in batch for token in each.ids])
        styles = torch.tensor([style for each in batch for style in each.styles])
        hidden = self.network.encode(ids, styles, [len(each.ids) for each in batch])
        by_task = losses(self.network.logits(hidden), batch, stage)
        if stage.stance_weight:
            targets = [stance.targets(len(each.ids), each.spans) for each in batch]
            by_task["stance"] = stage.stance_weight * stance_loss(self.network.head_stance(hidden), targets) / len(ids)
        self.optimiser.zero_grad()
        torch.stack(list(by_task.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for group in self.optimiser.param_groups:
            group["lr"] = rate * group["speed"]
        self.optimiser.step()
        return [(name, loss.item()) for name, loss in by_task.items()]

    def _save(self) -> None:
        state = {"network": self.network.state_dict(), "optimiser": self.optimiser.state_dict(), "step": self.step}
        self.checkpoint.parent.mkdir(parents=True, exist_ok=True)
        unfinished = self.checkpoint.with_suffix(".part")
        torch.save(state, unfinished)
        unfinished.replace(self.checkpoint)
