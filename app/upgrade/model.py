"""Version 1 of the model file, which does not state its networks. They are spelled out, as today's may change."""

from typing import Any

# Journals and plans that name this model do not say that it was the default.
FIRST_SHIPPED_MODEL = "checkreader-0.1-1a2f2d825829"
# A file without these was calibrated with their untrained values, so it keeps those.
NEVER_BORROWED = ("pooling",)
_ALPHABET = ["\0", *map(chr, range(32, 127)), *"⁰¹²³⁴⁵⁶⁷⁸⁹⁄—₹⑆⑇⑈⑉"]
_REGIONS = (
    "check", "courtesy_amount", "legal_amount", "date", "micr", "payee", "payer", "memo", "check_number", "signature",
    "second_row", "date_guide",
)  # fmt: skip
_OF_THE_FINDER = [
    "inside", "upside_down", "check", "back", "deposit_ticket",
    *(f"corner_{corner}.{axis}" for corner in range(4) for axis in "xy"),
]  # fmt: skip
_OF_THE_LOCATOR = [f"{region}.{each}" for region in _REGIONS for each in ("inside", "left", "top", "right", "bottom")]
_SWEEP = {"shape": {"channels": [32, 64, 96], "width": 192}, "classes": _ALPHABET}
NETWORKS_OF_VERSION_1: dict[str, dict[str, Any]] = {
    "finder": {"shape": {"width": 64}, "classes": _OF_THE_FINDER},
    "locator": {"shape": {"width": 64}, "classes": _OF_THE_LOCATOR},
    "lenet": {"shape": {"widths": [32, 64, 256, 160]}, "classes": _ALPHABET},
    "sweep": _SWEEP,
    "text": _SWEEP,
    "grammars.courtesy_amount": {"shape": {}, "classes": _ALPHABET},
    "grammars.digits": {"shape": {}, "classes": _ALPHABET},
}


def networks_of_version_1(facts: dict[str, str]) -> dict[str, dict[str, Any]] | None:
    """Returns them as version 2 states them, or None for a file of another alphabet."""
    return NETWORKS_OF_VERSION_1 if facts.get("alphabet") == "".join(_ALPHABET[1:]) else None
