"""The training loop that pretraining and retraining share."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from checkreader.app.schema.errors import UsageError
from checkreader.app.system.ordered_map import ordered_map
from checkreader.training import ranks
from checkreader.training.checkpoint import Checkpoint
from checkreader.training.optimizer import Optimizer
from checkreader.training.progress import training_progress

_SECONDS_BETWEEN_CHECKPOINTS = 20
_SHARE_OF_DECAY = 0.8


@dataclass(frozen=True)
class Task:
    network: nn.Module
    loss: Callable[[int], Tensor]  # of a numbered batch, which depends on nothing but that number and the seed
    frozen_statistics: bool = False  # for batches too small or too alike to renew batch normalization
    batches_per_step: int = 1  # they are shared out among the processes, and among each one's threads


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    seconds: float = math.inf
    warm_up_steps: int = 100
    share_for_adam: float = 1  # of the learning rate

    def progress(self, state: Checkpoint) -> float:
        return min(max(state.step / self.steps, state.seconds / self.seconds), 1)

    def rate(self, state: Checkpoint) -> float:
        decay = (1 - self.progress(state)) / _SHARE_OF_DECAY
        return self.learning_rate * min((state.step + 1) / self.warm_up_steps, decay, 1)


def train(task: Task, schedule: Schedule, path: Path, seed: int, threads: int = 1) -> Checkpoint:
    """Trains to the end of the schedule, going on from the checkpoint at `path` if there is one."""
    in_bfloat16 = _has_fast_bfloat16(next(task.network.parameters()).device)
    if torch.backends.cpu.get_cpu_capability() == "AVX2":  # there channels last triples the cost of a weight's gradient
        task.network.to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    optimizer = Optimizer(task.network, torch.bfloat16 if in_bfloat16 else torch.float32)
    state = ranks.gathered(Checkpoint.load(path) if not ranks.rank() and path.exists() else Checkpoint(seed))[0]
    if state.seed != seed:
        raise UsageError(f"{path} was started with seed {state.seed}. Pass that seed to resume it.")
    if state.step:
        optimizer.restore(state.restore(task.network))
    task.network.train(not task.frozen_statistics)
    saved_at = state.seconds
    with training_progress(path.stem, schedule.progress(state)) as show:
        while not state.finished:
            started = time.monotonic()
            loss = _set_gradients(task, state.step, threads, in_bfloat16)
            optimizer.step(schedule.rate(state), schedule.share_for_adam)
            state.step += 1
            state.seconds += ranks.gathered(time.monotonic() - started)[0]  # one clock, so that all end together
            state.finished = schedule.progress(state) >= 1
            show(schedule.progress(state), loss)
            if not ranks.rank() and (state.finished or state.seconds - saved_at >= _SECONDS_BETWEEN_CHECKPOINTS):
                state.take(task.network, dict(optimizer.state()))
                state.save(path)
                saved_at = state.seconds
    task.network.eval()
    return state


def _set_gradients(task: Task, step: int, threads: int, in_bfloat16: bool) -> float:
    """Sets the gradients to those of the mean loss of a step's batches, and returns that loss."""
    weights = [weight for weight in task.network.parameters() if weight.requires_grad]

    def of_batch(number: int) -> Sequence[Tensor]:
        with torch.autocast(weights[0].device.type, torch.bfloat16, enabled=in_bfloat16, cache_enabled=False):
            loss = task.loss(number) / task.batches_per_step
        return loss.detach(), *torch.autograd.grad(loss, weights, materialize_grads=True)

    numbers = range(step * task.batches_per_step, (step + 1) * task.batches_per_step)
    own = zip(*ordered_map(of_batch, numbers[ranks.rank() :: ranks.count()], threads), strict=True)
    loss, *gradients = ranks.summed([sum(others, first) for first, *others in own])
    for weight, gradient in zip(weights, gradients, strict=True):
        weight.grad = gradient
    return loss.item()


def _has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
