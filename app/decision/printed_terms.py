"""What the lines on a check say of its worth: that it is cancelled, that it has a limit, that words belong on it."""

import re
from collections.abc import Sequence

from checkreader.app.grammars.captions import OTHER_WORDS
from checkreader.app.grammars.phrases import Wording, letters_of


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(map(letters_of, words.split()))})"


# A cancellation has no other words on its line than these: VOID AFTER 90 DAYS is none.
_BESIDE = _any_of("sample specimen copy test item check cheque this is memo for pay to the order of signature by mp")
_VOID = re.compile(f"{_BESIDE}*(?:{_any_of('void voided')}+{_BESIDE}*)+")
_CANCELLED = re.compile(f"{_BESIDE}*(?:void)?(?:cancei+ed|cancei|no?n?ne?gotiabie){_BESIDE}*(?:void)?")
_NO_PAYMENT = Wording(("non negotiable", "is not a check", "is not a cheque", "not a legal check"))
_CROSSING = Wording(("not negotiable",))
_CONDITION = re.compile(r"(?i)\b(?:after|if|unless|without|over|until|when|within)\b|\d+ ?(?:days|months)")
_LINES_APART = 3  # in reading order, of the two rows of one notice

_LIMIT = re.compile(
    r"(?i)(?:(?:n[o0]t ?(?:va[l1i]+d|g[o0]+d|payable)?|v[o0][il1]d) ?(?:if|for)? ?(?:amounts?|sums?)? ?"
    r"(?:[o0]ver|above|more ?than|in ?excess ?of|to ?exceed|exceeding)"
    r"|(?:valid|good) ?(?:only)? ?(?:for)? ?up ?to|max(?:imum|\.)? ?(?:amount|value)|^limit)[ :.*]*(?P<sum>.*)"
)
_SIGN = r"(?:us|u\.s\.|usd|cad|inr|gbp|rs|rupees|[$₹£]|[ .*])*"
_FIGURES = re.compile(
    rf"(?i)(?P<sign>{_SIGN})(?P<whole>\d{{1,7}}(?:[,. ] ?\d{{2,3}}(?=[,.]\d)|[,. ] ?\d{{3}})*)(?P<cents>\.\d\d)?"
)
_NO_LIMIT = re.compile(r"(?i)days|months|year|non.?home|sign|cash")
_NUMBERS = dict(zip(OTHER_WORDS["number_word"].split(), [*range(20), *range(20, 100, 10)], strict=True))
_MAGNITUDES = {"hundred": 100, "thousand": 1000, "lakh": 10**5, "lac": 10**5, "million": 10**6, "crore": 10**7}
_NUMBER_WORD = re.compile(
    f"[ -]*(?:and ?)?({'|'.join(sorted(_NUMBERS | _MAGNITUDES, key=len, reverse=True))})s?(?!ix|ev)"
)
_END_OF_A_SUM = re.compile(r"(?i)[ .*/=-]*(?:$|u\.?s|do[l1i]|only|rupees|pounds|cad|inr)")
_ASKS_FOR_WORDS = re.compile(f"{_any_of('100 x')}?{_any_of('dollars rupees')}|.*{_any_of('thesumof inwords')}")


def says_cancelled(lines: Sequence[str], has_pantograph: bool, may_be_crossed: bool) -> bool:
    """Security paper may repeat a faint VOID. Outside North America, NOT NEGOTIABLE only crosses a check."""
    marked = (_NO_PAYMENT if may_be_crossed else _NO_PAYMENT | _CROSSING).lines_among(lines)
    for number, line in enumerate(lines):
        if may_be_crossed and "notneg" in letters_of(line):
            continue
        if (line in marked and not _CONDITION.search(line)) or _CANCELLED.fullmatch(letters_of(line)):
            return True
        goes_on = any(map(_CONDITION.match, lines[max(number - 1, 0) : number + 1 + _LINES_APART]))
        if _VOID.fullmatch(letters_of(line)) and not (goes_on or has_pantograph):
            return True
    return False


def printed_limit(lines: Sequence[str]) -> int | None:
    """Returns the most cents that the check is good for. A second signature or a branch may have a lower limit."""
    limits = []
    for number, line in enumerate(lines):
        if (found := _LIMIT.search(line)) and not _NO_LIMIT.search(found["sum"]):
            below = lines[number + 1 : number + 1 + _LINES_APART]
            sums = [_cents_in(found["sum"])] if found["sum"] else [_cents_in(each, marked=True) for each in below]
            limits += [max(filter(None, sums))] if any(sums) else []
    return min(limits, default=None)


def asks_for_words(lines: Sequence[str]) -> bool:
    """Whether a caption of the words stands with nothing beside it, as DOLLARS does at the end of a blank line."""
    return any(_ASKS_FOR_WORDS.fullmatch(letters_of(line)) for line in lines)


def _cents_in(text: str, marked: bool = False) -> int | None:
    """Returns the sum that a text is, in figures or words. With `marked`, a bare number is none."""
    whole = part = cents = 0
    if figures := _FIGURES.match(text):
        part, cents = int(re.sub(r"\D", "", figures["whole"])), int((figures["cents"] or ".0")[1:])
        if marked and not (figures["sign"].strip() or figures["cents"]):
            return None
    text = text[figures.end() :].lower() if figures else re.sub(f"^{_SIGN}(?<![a-z])", "", text.lower())
    while word := _NUMBER_WORD.match(text):
        text, magnitude = text[word.end() :], _MAGNITUDES.get(word[1], 0)
        part = part * magnitude if magnitude else part + _NUMBERS[word[1]]
        whole, part = (whole + part, 0) if magnitude > 100 else (whole, part)
    return 100 * (whole + part) + cents if _END_OF_A_SUM.match(text) else None
