"""How much a device is given at once."""

import torch

_PAGES = {"cpu": 1, "cuda": 8}


def pages_at_once(device: torch.device) -> int:
    """Returns how many pages' worth of lines make one batch. One check's fill a CPU."""
    return _PAGES[device.type]
