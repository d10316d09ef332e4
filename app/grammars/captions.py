"""The words that say what the text beside them is, and a grammar that finds them though a letter is misread."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import torch

from checkreader import gtn
from checkreader.app.grammars.dates import MONTHS
from checkreader.app.grammars.notation import Rule, any_of, drop
from checkreader.recognizer.alphabet import ALPHABET, encode

# The role network knows the classes and not their words, so a word can be added without training it again.
CAPTIONS = {
    "pay": "pay payment paid payez",
    "payee": "order ordre payee payable beneficiary favour favor",
    "bearer": "bearer",
    "exactly": "exactly sum words",
    "amount": "amount amt value figures",
    "net": "net total",
    "check": "check cheque chk chq ck serial draft warrant instrument",
    "number": "no number num nbr",
    "other_number": (
        "account acct vendor employee emp claim invoice inv policy ref reference id phone tel fax routing ifsc ifs"
        " code customer cust loan member supplier batch dept group contract voucher certificate fund ssn location"
        " office case client file swift sort control transaction sequence"
    ),
    "other_amount": "gross tax taxes fee fees discount balance ytd deductions rate hours charge earnings shares",
    "date": "date dated issue issued",
    "other_date": "period ending end beginning due expires expiry after before record loss through until",
    "limit": "not valid good over exceed exceeding maximum max limit upto up more than under excess above",
    "cancellation": "void cancelled canceled negotiable",
    "memo": "memo re purpose note notes description remarks comments",
    "for": "for pour",
    "remitter": "remitter from purchaser drawer sender payer",
    "signature": "signature signatures authorized authorised signatory signatories sign by treasurer president",
}
# These are as often part of an entry as beside one.
OTHER_WORDS = {
    "to": "to",
    "small_word": "the of or this in at on is if",
    "currency": (
        "dollars dollar dols rupees rupee rs pound pounds euro euros dirhams riyals shillings naira pesos usd cad inr"
        " gbp funds"
    ),
    "ending": "only cents cent cts paise pence even",
    "and": "and",
    "number_word": (
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
        " seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"
    ),
    "magnitude": "hundred thousand million lakh lakhs lac lacs crore",
    "month": " ".join([*MONTHS, *(month[:3] for month in MONTHS), "sept"]),
    "guide": "dd mm yy yyyy",
    "period": "days months year within",
    "bank": "bank banking bancorp credit union savings trust national federal financial branch branches drawee",
    "company": "inc llc ltd limited corp corporation company co plc pvt",
    "street": "street st avenue ave road rd drive dr lane ln blvd way court suite ste box apt floor nagar",
    "notice": "security features watermark document background details back face contains paper",
    "slip": (
        "deposit deposits ticket slip checking less cash paying endorse here mobile credited named below line"
        " institution use"
    ),
}
CLASSES = (*CAPTIONS, *OTHER_WORDS)
CLASS_OF = {word: name for name, words in (CAPTIONS | OTHER_WORDS).items() for word in words.split()}

_WORDS = tuple(CLASS_OF)
_LETTERS = encode("abcdefghijklmnopqrstuvwxyz")
(_GAP,) = encode(" ")
_ANY, _LINE_END = len(ALPHABET), len(ALPHABET) + 1  # labels that it reads
_WORD_START = len(_WORDS) + 1  # a label that it writes
# So a word of five letters may have one slip, and one of nine two.
_COST_OF_A_LETTER, _COST_OF_A_WORD, _COST_OF_A_SLIP = 1.5, 1.0, 5.5
_COST_OF_NO_GAP = 3.5  # between two words, or else "Morrison" is "more is on"
_COST_OF_SPACING = 1.2  # between two letters of a word
_BEAM, _WIDTH = 11, 10


class KnownWord(NamedTuple):
    word: str
    start: int  # among the characters of its line
    end: int


def known_words(lines: Sequence[np.ndarray]) -> list[list[KnownWord]]:
    """Returns the known words of each line, which is given as the probabilities of the classes for each character."""
    if not lines:
        return []
    lengths = np.array(list(map(len, lines)))
    steps = np.log((np.concatenate(lines).clip(1e-20) @ _folding()).clip(1e-9))  # denormal numbers are slow
    steps = np.insert(steps, lengths.cumsum(), np.where(np.arange(_LINE_END) == _LINE_END - 1, 0, -np.inf), 0)
    ends = (lengths + 1).cumsum()
    graph = gtn.beam_compose(torch.from_numpy(steps), _grammar(), _BEAM, _WIDTH)
    found: list[list[KnownWord]] = [[] for _ in lines]
    arcs = graph.arcs[path.arcs] if (path := gtn.viterbi_path(graph)) else graph.arcs[:0]
    read, written = np.cumsum(arcs[:, 2] > 0)[arcs[:, 3] > 0], arcs[arcs[:, 3] > 0, 3]
    for start, end, label in zip(read[::2].tolist(), read[1::2].tolist(), written[1::2].tolist(), strict=True):
        number = int(np.searchsorted(ends, start, "right"))
        first = int(ends[number]) - len(lines[number]) - 1
        found[number].append(KnownWord(_WORDS[label - 1], start - first, end - first))
    return found


@cache
def _folding() -> np.ndarray:
    """Returns which labels each class counts as: its letter in lower case or else a gap, and any character."""
    counts_as = np.zeros((len(ALPHABET), _LINE_END), np.float32)
    for row, character in zip(counts_as, ALPHABET, strict=True):
        is_letter = character.isascii() and character.isalpha()
        row[[(encode(character.lower())[0] if is_letter else _GAP) - 1, _ANY - 1]] = 1
    return counts_as


@cache
def _grammar() -> gtn.Graph:
    def arc(reads: int, writes: int = gtn.EPSILON, cost: float = 0) -> Rule:
        return Rule(gtn.Graph.from_arcs([(0, 1, reads, writes)], [1], [-cost]))

    spelled = _slips().then(any_of((word, [number]) for number, word in enumerate(_WORDS, 1)))
    known = (arc(gtn.EPSILON, _WORD_START) + spelled).costing(_COST_OF_A_WORD)
    letter = arc(_ANY, cost=_COST_OF_A_LETTER)
    unknown = letter + letter.repeated()
    attached = unknown.costing(_COST_OF_A_SLIP).optional()
    token = (attached + known + known.costing(_COST_OF_NO_GAP - _COST_OF_A_WORD).repeated() + attached) | unknown
    return (token.optional() + (drop(" ") | arc(_LINE_END))).repeated().compact().graph


def _slips() -> Rule:
    """Reads letters as they were meant: one may be wrong, extra or missing, and they may be spaced out."""
    arcs = {(state, 1, letter, letter): 0.0 for state in (0, 1, 2) for letter in _LETTERS}
    arcs |= {(state, 1, _ANY, letter): _COST_OF_A_SLIP for state in (0, 1, 2) for letter in _LETTERS}
    arcs |= {(1, 1, gtn.EPSILON, letter): _COST_OF_A_SLIP + _COST_OF_A_LETTER for letter in _LETTERS}
    arcs |= {(1, 2, _ANY, gtn.EPSILON): _COST_OF_A_SLIP, (1, 2, _GAP, gtn.EPSILON): _COST_OF_SPACING}
    return Rule(gtn.Graph.from_arcs(arcs, [1], [-cost for cost in arcs.values()]))
