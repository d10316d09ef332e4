"""How well a zone would do as a field of a document: by the field's description, and by what a model has learned."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from checkreader.app.schema.documents import DocumentField

BUCKETS = 4096
# A weight has to move by whole units at a learning rate that suits the networks' small ones.
_GAIN = 250


class Evidence(NamedTuple):
    """What is known of a zone. Stored weights follow this order, so a change needs a new version of the model file."""

    one: float = 0
    fit: float = 0  # the log probability of its likeliest value
    caption_beside: float = 0
    caption_alone: float = 0  # as Total is, and Total items is not
    caption_of_words: float = 0
    digits_between: float = 0
    caption_above: float = 0
    others_caption: float = 0
    is_a_caption: float = 0
    has_cents: float = 0
    copies: float = 0  # the log of how often its value is on the page
    size: float = 0  # the share of the page's amounts that are smaller
    is_zero: float = 0
    across: float = 0
    down: float = 0
    height: float = 0
    by_hand: float = 0
    share_of_line: float = 0
    length: float = 0
    digits: float = 0
    is_parted: float = 0


# The weights of an untrained field. That the page lacks the field scores 0.
_CAPTIONED = Evidence(
    fit=1,
    caption_beside=5,
    caption_alone=2.5,
    caption_of_words=1.5,
    digits_between=-2,
    caption_above=5,
    others_caption=-5,
)
_UNTRAINED = {
    "amount": _CAPTIONED._replace(
        one=-5.5,
        caption_beside=6,
        caption_alone=0.5,
        caption_above=3,
        has_cents=4,
        copies=0.7,
        size=4,
        is_zero=-3,
        down=1.5,
        height=1,
    ),
    "date": _CAPTIONED._replace(one=5, copies=0.5, down=-1),
    "digits": _CAPTIONED._replace(one=-5, length=2, is_parted=-0.5),
    "text": _CAPTIONED._replace(one=-3, is_a_caption=-8, digits_between=-4, share_of_line=1),
    "title": Evidence(
        one=-2, fit=8, others_caption=-4, is_a_caption=-4, down=-25, height=1, share_of_line=2, length=2, digits=-5
    ),
    # The longer a match of a pattern, the less is it chance.
    None: _CAPTIONED._replace(one=-5, length=4.5, is_parted=-3),
}
_IN_A_TABLE = Evidence(
    one=1,
    caption_above=2,
    caption_beside=-8,
    caption_alone=-0.5,
    caption_of_words=-1.5,
    copies=-0.7,
    down=-1.5,
    size=-4,
    across=2,
)
_PLAIN_IN_A_TABLE = Evidence(
    caption_beside=-5, caption_alone=-2.5, caption_of_words=-1.5, digits_between=2, others_caption=-2
)


class DocumentRoles(nn.Module):
    def __init__(self, fields: Sequence[str] = ()) -> None:
        super().__init__()
        self.shape = {"fields": list(fields)}
        self.learned = nn.ParameterList(torch.zeros(len(Evidence._fields) + BUCKETS) for _ in fields)

    def add_fields(self, fields: Sequence[str]) -> None:
        for field in (each for each in fields if each not in self.shape["fields"]):
            self.shape["fields"].append(field)
            self.learned.append(nn.Parameter(torch.zeros(len(Evidence._fields) + BUCKETS)))

    def forward(self, key: str, about: DocumentField, evidence: np.ndarray, words: Sequence[Sequence[int]]) -> Tensor:
        """Returns a score for each zone. `words` are the hashed ones around each."""
        scores = torch.from_numpy(evidence @ _untrained(about))
        if key not in self.shape["fields"] or not words:
            return scores
        stored = self.learned[self.shape["fields"].index(key)].cpu()
        weights = stored + (_GAIN - 1) * stored.detach()  # the gain must not swell the gradient, which is clipped
        of_evidence, of_words = weights.split([len(Evidence._fields), BUCKETS])
        starts = torch.tensor([0, *map(len, words[:-1])]).cumsum(0)
        numbers = torch.tensor([word for own in words for word in own], dtype=torch.int64)
        by_words = embedding_bag(numbers, of_words[:, None], starts, mode="sum")[:, 0]
        return scores + (torch.from_numpy(evidence) * of_evidence).sum(1) + by_words


def _untrained(about: DocumentField) -> np.ndarray:
    """A text with no caption is taken for what heads the page."""
    is_title = about.kind == "text" and not (about.captions or about.repeats)
    weights = np.array(_UNTRAINED["title" if is_title else about.kind], np.float32)
    in_table = _IN_A_TABLE if about.kind == "amount" else _PLAIN_IN_A_TABLE
    return weights + np.array(in_table, np.float32) * about.repeats
