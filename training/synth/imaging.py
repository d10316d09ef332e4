"""Pictures that are rough and can be trusted, and pictures that cannot."""

import cv2
import numpy as np

from checkreader.training.synth.paper import scanned
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.scenes import uneven_light, whitened


def rough(page: np.ndarray, rng: Rng) -> np.ndarray:
    """Returns brightness from 0 to 1 as bytes, from any scanner or camera that is good enough."""
    height, width = page.shape
    if rng.chance(0.15):
        page = page * uneven_light(rng, width, height)
    elif rng.chance(0.25):
        page = whitened(page.clip(0.02), rng)
    page = page * np.float32(rng.weighted({rng.uniform(0.8, 1): 4, rng.uniform(0.45, 0.8): 1}) / page[::9, ::9].max())
    if rng.chance(0.06):
        _streak(page, rng, rng.randint(1, 2), widest=1)
    if rng.chance(0.25):
        page = _shrunk(page, rng.uniform(0.43, 0.9))
    tones = 255 * np.linspace(0, 1, 256) ** rng.log_uniform(0.6, 1.5)
    tones = rng.weighted({0: 12, rng.uniform(0, 0.5): 1}) * (255 - tones) + tones
    tones *= rng.choice([1, 1, rng.uniform(1, 1.3)])
    grey = scanned(page, rng, page.shape[1] / 900) if rng.chance(0.85) else (255 * page.clip(0, 1)).astype(np.uint8)
    return cv2.LUT(grey, tones.clip(0, 255).astype(np.uint8))


def spoiled(page: np.ndarray, rng: Rng) -> np.ndarray:
    """Returns it as bytes that are too blurred, small, dark, light, noisy or streaked."""
    height, width = page.shape
    page = whitened(page.clip(0.02), rng) if rng.chance(0.25) else page
    match rng.choice(["blurred", "blurred", "shaken", "small", "dark", "light", "noisy", "streaked", "streaked"]):
        case "blurred":
            page = cv2.GaussianBlur(page, (0, 0), width * rng.log_uniform(0.003, 0.009))
        case "shaken":
            path = np.zeros((33, 33), np.float32)
            angle, reach = rng.uniform(0, np.pi), rng.uniform(5, 15)
            x, y = round(reach * np.cos(angle)), round(reach * np.sin(angle))
            cv2.line(path, (16 - x, 16 - y), (16 + x, 16 + y), 1)
            page = cv2.filter2D(page, -1, path / path.sum())
        case "small":
            page = cv2.resize(
                _shrunk(page, rng.uniform(0.13, 0.27)), (width, height), interpolation=rng.choice([0, 1, 2])
            )
        case "dark":
            page = page * rng.uniform(0.03, 0.14)
        case "light":
            page = rng.uniform(0.9, 1) - (1 - page) * rng.uniform(0.03, 0.11)
        case "noisy":
            page = page + rng.uniform(0.22, 0.5) * rng.noise(height, width)
        case _:
            _streak(page, rng, rng.randint(5, 25), widest=rng.randint(3, 8))
    page = page + rng.choice([0, rng.log_uniform(0.002, 0.015)]) * rng.noise(height, width)
    return (255 * page.clip(0, 1)).astype(np.uint8)


def _shrunk(page: np.ndarray, scale: float) -> np.ndarray:
    return cv2.resize(page, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _streak(page: np.ndarray, rng: Rng, count: int, widest: int) -> None:
    """Draws the lines that dirt on a scanner's glass leaves."""
    rows, level = page if rng.chance(0.7) else page.T, rng.uniform(0, 0.4)
    for _ in range(count):
        first = rng.randrange(len(rows))
        rows[first : first + rng.randint((widest + 1) // 2, widest)] = 1 if rng.chance(0.15) else level
