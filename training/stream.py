"""An endless, repeatable stream of generated samples."""

from collections.abc import Callable
from typing import Generic, TypeVar

from checkreader.training.synth.rng import Rng

T = TypeVar("T")


class Stream(Generic[T]):
    """Generating costs as much as training, so each sample comes `uses` times on average before it is dropped."""

    def __init__(self, draw: Callable[[Rng], T], seed: object, uses: int = 1, memory: int = 1) -> None:
        self._draw, self._seed, self._uses, self._memory = draw, seed, uses, memory
        self._kept: dict[int, tuple[int, T]] = {}  # each with its number, in the place of one that is too old

    def batch(self, number: int, size: int) -> list[T]:
        rng = Rng(self._seed, "batch", number)
        samples = []
        for position in range(number * size, (number + 1) * size):
            newest, repeat = divmod(position, self._uses)
            samples.append(self.recent(newest, rng) if repeat else self._sample(newest))
        return samples

    def recent(self, newest: int, rng: Rng) -> T:
        return self._sample(rng.randint(max(newest - self._memory, 0), newest))

    def _sample(self, number: int) -> T:
        place = number % (self._memory + 1)
        kept = self._kept.get(place)
        if not kept or kept[0] != number:
            kept = self._kept[place] = number, self._draw(Rng(self._seed, number))
        return kept[1]
