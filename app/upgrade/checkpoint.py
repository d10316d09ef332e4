"""Version 1 of a training's checkpoint, which numbered AdamW's weights and did not name its classes."""

from pathlib import Path

from torch import Tensor

from checkreader.app.upgrade.model import NETWORKS_OF_VERSION_1

# The order in which the networks then defined these.
_ORDER = (
    "model", "finder", "locator", "lenet", "sweep", "text", "grammars", "courtesy_amount", "digits",
    "fine", "reduce", "features", "context", "merge", "classes", "weight", "bias", "reads", "writes",
)  # fmt: skip
_GLOBAL_ROUNDS = {"candidates": "global-cuts", "sweep": "global-sweep"}


def upgrade_checkpoint(network: dict[str, Tensor], optimizer: dict[str, Tensor]) -> dict[str, list[str]]:
    """Gives names to AdamW's weights in `optimizer`, and returns the classes, which their number tells apart."""
    weights = [name for name in network if name.endswith(("weight", "bias", "reads", "writes"))]
    if not {part for name in weights for part in name.split(".") if not part.isdigit()} <= set(_ORDER):
        return {}  # the order is known only of that version's own networks, so AdamW starts afresh
    by_adam = sorted((name for name in weights if f"muon.{name}" not in optimizer), key=_place_of)
    for key in [key for key in optimizer if key[0].isdigit()]:
        number, slot = key.split(".")
        optimizer[f"adam.{by_adam[int(number)]}.{slot}"] = optimizer.pop(key)
    known = {len(each["classes"]): each["classes"] for each in NETWORKS_OF_VERSION_1.values()}
    by_class = (name for name in weights if name.endswith(("classes.weight", "classes.bias", "reads", "writes")))
    return {name: known[len(network[name])] for name in by_class if len(network[name]) in known}


def _place_of(name: str) -> list[int]:
    return [int(part) if part.isdigit() else _ORDER.index(part) for part in name.split(".")]


def last_round_of(stage: Path) -> Path:
    """Returns a stage's checkpoint. Earlier recipes ran some in rounds, as text-2 and text-3. The last counts."""
    if (after := _GLOBAL_ROUNDS.get(stage.stem)) and stage.with_stem(after).exists():
        stage = stage.with_stem(after)
    return max(stage.parent.glob(f"{stage.stem}-[2-6]{stage.suffix}"), default=stage)
