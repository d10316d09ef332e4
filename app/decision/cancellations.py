"""Whether the lines on a check say that it is cancelled or is no payment."""

import re
from collections.abc import Sequence

from checkreader.app.schema.wording import Wording, letters_of

# VOID cancels only with no other words on its line than these: VOID AFTER 90 DAYS does not.
_BESIDE = "sample specimen copy test item check cheque this is memo for pay to the order of signature by mp void voided"
_OTHERS = f"(?:{'|'.join(map(letters_of, _BESIDE.split()))})*"
_VOID = re.compile(f"{_OTHERS}void(?:ed)?{_OTHERS}")
_VOID_AFTER_A_WORD = re.compile(r"(?i)\w{4,9}[ -]+void")
_CANCELLED = re.compile(f"{_OTHERS}(?:cancei+(?:ed)?|n.?n?negotiab.?.?){_OTHERS}")
_NO_PAYMENT = Wording(("non negotiable", "is not a check", "is not a cheque", "not a legal check"))
_CROSSING = Wording(("not negotiable",))
_CONDITION = re.compile(r"(?i)\b(?:after|if|unless|without|over|until|when|within)\b|\d+ ?(?:days|months)")
_LINES_APART = 3  # in reading order, of the two rows of one notice


def says_cancelled(lines: Sequence[str], has_pantograph: bool, may_be_crossed: bool) -> bool:
    """Security paper may repeat a faint VOID. Outside North America, NOT NEGOTIABLE only crosses a check."""
    marked = (_NO_PAYMENT | _CROSSING).lines_among(lines)
    for number, line in enumerate(lines):
        letters = letters_of(line)
        if may_be_crossed and "negot" in letters and "non" not in letters:
            continue
        if (line in marked and not _CONDITION.search(line)) or _CANCELLED.fullmatch(letters):
            return True
        if not has_pantograph and (_VOID.fullmatch(letters) or _VOID_AFTER_A_WORD.fullmatch(line)):
            around = lines[max(number - 1, 0) : number + 1 + _LINES_APART]
            if not any(map(_CONDITION.match, around)):
                return True
    return False
