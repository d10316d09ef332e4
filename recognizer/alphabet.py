"""The classes that the recognizers score. A class's index is its label in every graph."""

import re
import unicodedata

DIGITS = "0123456789"
PRINTABLE = "".join(map(chr, range(32, 127)))
# Digits that are raised, small or underlined: without them 1,250⁰⁰ would read as 125000.
CENT_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
# The bar of a stacked fraction together with the 100 or xx under it.
DENOMINATOR = "⁄"
FILLER = "—"
RUPEE = "₹"
MICR_SYMBOLS = "⑆⑇⑈⑉"
POUND, EURO = "£", "€"
CURRENCY_SIGNS = "$" + RUPEE + POUND + EURO
# Each follows its letter, as in Unicode's decomposed form, so a grammar that passes over them reads Müller as Muller.
# They are the grave, acute, circumflex, tilde, diaeresis, ring, caron and cedilla.
ACCENTS = "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327"
ACCENTED = "àáâãäåçèéêëìíîïñòóôõöùúûüýčšžÀÁÂÃÄÅÇÈÉÊËÍÎÑÓÔÖÚÜČŠŽ"

# Class 0 is "no character here": stray ink, or the paper between characters. In a graph it is epsilon.
NOTHING = 0
ALPHABET = "\0" + PRINTABLE + CENT_DIGITS + DENOMINATOR + FILLER + RUPEE + MICR_SYMBOLS + POUND + EURO + ACCENTS

_LABELS = {character: label for label, character in enumerate(ALPHABET)}


def encode(text: str) -> list[int]:
    return [_LABELS[character] for character in unicodedata.normalize("NFD", text)]


def decode(labels: list[int]) -> str:
    return "".join(ALPHABET[label] for label in labels)


def with_accents(text: str) -> str:
    """Returns the text with each accent on the letter before it, or dropped if no such letter is known."""
    if text.isascii():
        return text
    letters = re.findall(f"[^{ACCENTS}][{ACCENTS}]?", text)
    return "".join(form if (form := unicodedata.normalize("NFC", each)) in ACCENTED else each[0] for each in letters)
