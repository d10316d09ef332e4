"""A deposit by phone: the picture of one front, with that of its back and the amount that was typed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from checkreader.app.inputs.decoder import Item
from checkreader.app.inputs.typed import parse_money
from checkreader.app.schema.errors import InputError, UsageError

Page = TypeVar("Page")


def only_page(pages: Sequence[Page], side: str) -> Page:
    if len(pages) != 1:
        raise UsageError(f"With a back or a keyed amount, the {side} must be one file of one page.")
    return pages[0]


def parse_keyed_amount(text: object) -> str | None:
    try:
        return None if text is None else parse_money(str(text).strip())
    except ValueError as error:
        raise UsageError(f"The keyed amount {error}.") from error


def lone_front(front: Item, back: Item | None, keyed_amount: str | None) -> Item:
    """Returns the front with the rest. A back that cannot be read fails it."""
    if front.source.x9:
        raise UsageError("A cash letter has its own backs and amounts. Send it by itself.")
    if back is None:
        return replace(front, keyed_amount=keyed_amount)
    if isinstance(back.content, InputError):
        return replace(front, content=InputError(back.content.code, f"The back: {back.content.message}"))
    return replace(front, back=back.content, keyed_amount=keyed_amount)
