"""The limit that is printed on a check, as in NOT VALID OVER $500."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from checkreader.app.grammars.captions import OTHER_WORDS
from checkreader.app.schema.wording import letters_of

_BEGINNINGS = ("not valid", "not good", "not payable", "void", "void if", "not")
_ENDINGS = ("over", "above", "for more than", "for amounts over", "in excess of", "to exceed", "exceeding")
_OTHERS = ("valid up to", "good up to", "good for up to", "maximum amount", "maximum value", "maximum", "limit")
_CAPTIONS = [letters_of(each) for each in (*(f"{one} {two}" for one in _BEGINNINGS for two in _ENDINGS), *_OTHERS)]
_MAY_HAVE_ONE = re.compile("no[tif]|void|vaiid|good|ma[xk]|^iimit")
_LIKENESS, _MOST_WORDS = 0.85, 6  # of a caption
_LINES_APART = 3  # in reading order, of a caption and the sum under it

_SIGN = r"(?i)(?:u\.?s\.?d?|cad|inr|gbp|rs|rupees|[$₹£ .,:*]|[SU](?=[ $\d]))*"
_FIGURES = re.compile(r"(?P<whole>\d{1,9}(?:[,. ] ?\d{3}|, ?\d\d(?=[,.] ?\d{3}))*)(?:[.,] ?(?P<cents>\d\d))?")
_NUMBERS = dict(zip(OTHER_WORDS["number_word"].split(), [*range(20), *range(20, 100, 10)], strict=True))
_MAGNITUDES = {"hundred": 100, "thousand": 1000, "lakh": 10**5, "lac": 10**5, "million": 10**6, "crore": 10**7}
_LONGEST_FIRST = "|".join(sorted(_NUMBERS | _MAGNITUDES, key=len, reverse=True))
_NUMBER_WORD = re.compile(f"[ -]*(?:and ?)?({_LONGEST_FIRST})(?:s(?!ix|ev))?")
# Whatever else follows makes it no sum or no limit: 90 days, or $500 without a second signature.
_AFTER_A_SUM = re.compile(r"(?:[ .*/=-]|u\.?s\.?d?|do[l1i]+ars|only|rupees|pounds|cad|inr|and (?:00|no)/100)*$")


def printed_limit(lines: Sequence[str]) -> int | None:
    """Returns the most cents that the check is good for, from the quick reading of its lines."""
    limits = []
    for number, line in enumerate(lines):
        if not _MAY_HAVE_ONE.search(letters_of(line)):
            continue
        words = re.sub(r"(?<=[A-Za-z])(?=[$₹£])", " ", line).split()
        for place in range(1, len(words) + 1):
            below = lines[number + 1 : number + 1 + _LINES_APART]
            sums = [_cents_in(" ".join(words[place:]))] if words[place:] else [_cents_in(each, True) for each in below]
            if any(sums) and _ends_in_caption(words[:place]):
                limits.append(max(filter(None, sums)))
                break
    return min(limits, default=None)


def _ends_in_caption(words: list[str]) -> bool:
    """A caption of one word must begin its line, or a credit limit would be one."""
    counts = range(min(2, len(words)), min(len(words), _MOST_WORDS) + 1)
    return any(get_close_matches(letters_of("".join(words[-count:])), _CAPTIONS, 1, _LIKENESS) for count in counts)


def _cents_in(text: str, needs_mark: bool = False) -> int | None:
    """Returns the sum that a text is, in figures or words. With `needs_mark`, a bare number is none."""
    rest = re.sub(_SIGN, "", text, count=1).lower()
    whole = part = cents = 0
    if figures := _FIGURES.match(rest):
        if needs_mark and text.isdecimal():
            return None
        part, cents, rest = int(re.sub(r"\D", "", figures["whole"])), int(figures["cents"] or 0), rest[figures.end() :]
    while word := _NUMBER_WORD.match(rest):
        rest, magnitude = rest[word.end() :], _MAGNITUDES.get(word[1], 0)
        part = part * magnitude if magnitude else part + _NUMBERS[word[1]]
        whole, part = (whole + part, 0) if magnitude > 100 else (whole, part)
    return 100 * (whole + part) + cents if _AFTER_A_SUM.match(rest) else None
