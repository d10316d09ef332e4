"""The learned finder: where the slips of paper lie in a picture, what each is, and which way up."""

from dataclasses import dataclass

import cv2
import numpy as np
from torch import Tensor

from checkreader.segmentation.page_network import CELL, PageNetwork, centres_of_cells, edge_trust

KINDS = ("check", "back", "deposit_ticket")
SIZE = (384, 256)
# The channels of the maps. Only the middle of a slip counts as inside, so that slips that touch stay apart.
INSIDE, UPSIDE_DOWN, KIND, CORNERS = 0, 1, slice(2, 5), slice(5, 13)
CENTRES = np.stack(centres_of_cells(*SIZE), -1)
_LEAST_INSIDE = 0.3
_FEWEST_CELLS = 6
_MOST_SIGHTINGS = 100
_ORDERS = np.array([np.roll(range(4), shift) for shift in range(4)])


class Finder(PageNetwork):
    def __init__(self, width: int = 64) -> None:
        super().__init__(SIZE, CORNERS.stop, width)
        self.classes.state_dict()["bias"][INSIDE] = -1


@dataclass(frozen=True)
class Detection:
    corners: np.ndarray  # clockwise, in shares of the picture's width and height
    certainty: float  # that there is a slip
    kinds: dict[str, float]
    upside_down: float  # it means nothing for a slip that stands on end


def detections(maps: Tensor) -> list[Detection]:
    """Returns the slips in one picture's maps, the largest first."""
    inside = maps[INSIDE].sigmoid().numpy()
    offsets = np.sinh(maps[CORNERS].clamp(-5, 5).permute(1, 2, 0).unflatten(2, (4, 2)).numpy())
    _, blobs, statistics, _ = cv2.connectedComponentsWithStats(
        (inside > _LEAST_INSIDE).astype(np.uint8), None, None, None, 4
    )
    areas = statistics[1:, cv2.CC_STAT_AREA]
    found = []
    for number in np.argsort(-areas, kind="stable")[:_MOST_SIGHTINGS]:
        if areas[number] >= _FEWEST_CELLS:
            blob = blobs == number + 1
            weights = inside[blob] ** 2 / np.sum(inside[blob] ** 2)
            logits = maps[:, blob] @ maps.new_tensor(weights)
            kinds = dict(zip(KINDS, logits[KIND].softmax(0).tolist(), strict=True))
            corners = _corners(offsets, blob, weights) / SIZE
            found.append(Detection(corners, float(inside[blob] @ weights), kinds, logits[UPSIDE_DOWN].sigmoid().item()))
    return found


def _corners(offsets: np.ndarray, blob: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The middle of a slip gives them roughly, and then the cells near each have their say."""
    votes = CENTRES[:, :, None] + CELL * offsets
    rough = np.average(_in_order_of(votes[blob], votes[blob][weights.argmax()]), 0, weights)
    within = np.zeros(blob.shape, np.uint8)
    cv2.fillConvexPoly(within, np.rint(rough / CELL - 0.5).astype(np.int32), 1)
    near = _in_order_of(votes[blob | (within > 0)], rough)
    trust = edge_trust(np.linalg.norm(near - CENTRES[blob | (within > 0)][:, None], axis=2) / CELL)
    # Cells at the rim may speak of a neighbour.
    trust *= edge_trust(np.linalg.norm(near - rough, axis=2).mean(1, keepdims=True) / (2 * CELL)) ** 2
    return (near * trust[..., None]).sum(0) / trust.sum(0)[:, None]


def _in_order_of(votes: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """A cell may begin with any corner."""
    # The order that is nearest to the corners has the largest product with them.
    turns = (votes.reshape(-1, 8) @ corners[_ORDERS].reshape(4, 8).T).argmax(1)
    return votes[np.arange(len(votes))[:, None], _ORDERS[-turns]]
