"""What a new picture would mend. A slight fault counts only where the reading has suffered."""

from collections.abc import Collection
from typing import NamedTuple

from checkreader.app.schema.flags import RETAKES
from checkreader.app.schema.records import Record
from checkreader.segmentation.quality import Quality


class _Limits(NamedTuple):
    width: float
    paper: float
    contrast: float
    focus: float
    glare: float


_ALWAYS = _Limits(width=480, paper=45, contrast=0.14, focus=0.27, glare=0.12)
_IF_IN_DOUBT = _Limits(width=650, paper=65, contrast=0.25, focus=0.38, glare=0.01)
_DIM, _BRIGHT, _ANY_INK = 110, 200, 0.06
_PART_IS_MISSING = ("obscured", "incomplete_micr", "words_missing", "no_amount", "not_a_check")


def retake_of_front(record: Record, seen: Collection[str], quality: Quality, has_company: bool) -> list[str]:
    """`seen` are the flags and doubts of its reading. `has_company` says that it should be alone, and is not."""
    micr = record.fields.micr
    is_read = record.amount.accepted and micr and micr.accepted and {"poor_image", *_PART_IS_MISSING}.isdisjoint(seen)
    found = _faults(quality, _ALWAYS if is_read or record.looks_like else _IF_IN_DOUBT)
    found |= {
        "cut_off": 0 < quality.sides_at_edge < 4 and not set(seen).isdisjoint(_PART_IS_MISSING),
        "no_micr": "incomplete_micr" in seen and not (micr and micr.accepted and micr.checksum_ok and micr.account),
        "two_checks": has_company or "overlapping" in seen,
        "not_a_check": "not_a_check" in seen,
    }
    if "poor_image" in seen and not any(found.values()):  # the inspector does not say why
        found["too_dark" if quality.paper < _DIM else "blurred"] = True
    return [code for code in RETAKES if found[code]]


def retake_of_back(quality: Quality, is_a_front: bool) -> list[str]:
    """A back may be nearly blank, so that nothing shows its focus or its contrast."""
    found = _faults(quality, _ALWAYS) | {"too_light": False, "not_a_check": is_a_front}
    found["blurred"] &= quality.contrast > _ALWAYS.contrast
    return [code for code in RETAKES if found.get(code)]


def _faults(quality: Quality, least: _Limits) -> dict[str, bool]:
    is_small, is_faint = quality.width < least.width, quality.contrast < least.contrast
    return {
        "blurred": quality.focus < least.focus and quality.contrast > _ANY_INK and not is_small,
        "too_small": is_small,
        "too_dark": quality.paper < least.paper,
        "too_light": is_faint and quality.paper > _BRIGHT,
        "glare": quality.glare > least.glare,
    }
