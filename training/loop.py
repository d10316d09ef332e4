"""The training loop that every stage shares."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from checkreader.app.errors import UsageError
from checkreader.training.checkpoint import Checkpoint
from checkreader.training.optimizer import Optimizer

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_CHECKPOINTS = 60
_WARM_UP_STEPS = 100
_SHARE_OF_DECAY = 0.8


@dataclass(frozen=True)
class Task:
    network: nn.Module
    loss: Callable[[int], Tensor]  # of a step's batch, which depends on nothing but the step and the seed
    frozen_statistics: bool = False  # for batches too small or too alike to renew batch normalization


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    seconds: float = math.inf

    def progress(self, state: Checkpoint) -> float:
        return max(state.step / self.steps, state.seconds / self.seconds)

    def rate(self, state: Checkpoint) -> float:
        decay = (1 - self.progress(state)) / _SHARE_OF_DECAY
        return self.learning_rate * min((state.step + 1) / _WARM_UP_STEPS, decay, 1)


def train(task: Task, schedule: Schedule, path: Path, seed: int) -> Checkpoint:
    """Trains to the end of the schedule, going on from the checkpoint at `path` if there is one."""
    device = next(task.network.parameters()).device
    in_bfloat16 = _has_fast_bfloat16(device)
    optimizer = Optimizer(task.network, torch.bfloat16 if in_bfloat16 else torch.float32)
    state = Checkpoint.load(path) if path.exists() else Checkpoint(seed)
    if state.seed != seed:
        raise UsageError(f"{path} was started with seed {state.seed}. Pass that seed to resume it.")
    if state.step:
        task.network.load_state_dict(state.network)
        optimizer.restore(state.optimizer)
    task.network.train(not task.frozen_statistics)
    losses, saved_at = [], state.seconds
    while not state.finished:
        started = time.monotonic()
        with torch.autocast(device.type, torch.bfloat16, enabled=in_bfloat16):
            loss = task.loss(state.step)
        optimizer.step(loss, schedule.rate(state))
        losses.append(loss.item())
        state.step += 1
        state.seconds += time.monotonic() - started
        state.finished = schedule.progress(state) >= 1
        if state.finished or state.seconds - saved_at >= _SECONDS_BETWEEN_CHECKPOINTS:
            state.network, state.optimizer = task.network.state_dict(), dict(optimizer.state())
            state.save(path)
            done = 100 * min(schedule.progress(state), 1)
            log.info("%s: step %d, %.0f%% done, loss %.4f", path.stem, state.step, done, sum(losses) / len(losses))
            losses, saved_at = [], state.seconds
    task.network.eval()
    return state


def _has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
