"""What bills, receipts and stubs list: codes, prices, times and short forms, which no dictionary has."""

from collections.abc import Sequence
from string import ascii_uppercase

from checkreader.training.synth import wording
from checkreader.training.synth.rng import Rng

_WORDS = (
    "total", "subtotal", "amount", "tax", "cash", "change", "qty", "price", "item", "date", "time", "invoice", "no",
    "discount", "net", "gross", "balance", "due", "paid", "tel", "fax", "ref", "description", "receipt", "thank", "you",
)  # fmt: skip
_PATTERNS = (
    "%%:%%", "%%:%%:%%", "%%:%%@M", "%%-%%%%%%%", "%%%-%%% %%%%", "(%%%%%%-@)", "@@%%%%%%", "@%%", "%@", "#%%%%",
    "%%/%%@", "@@-%%%", "%%%@@", "@.@.", "@/@", "(@)", "(@@)", "@@(@@)", "%%-%", "% x", "% X",
)  # fmt: skip


def listing(vocabulary: Sequence[str], rng: Rng, count: int) -> str:
    case = rng.weighted({str.upper: 6, str.capitalize: 3, str.lower: 0.7})

    def word() -> str:
        plain = rng.weighted({rng.choice(vocabulary): 3, wording.made_up_word(rng): 4, rng.choice(_WORDS): 2.5})
        return rng.weighted({"{}": 16, "{}:": 2, "{} :": 1, "{},": 1.3, "{}.": 1.3, "({})": 0.8}).format(case(plain))

    def price() -> str:
        sum_ = f"{rng.weighted({0: 1, rng.log_uniform(0.1, 300): 6, rng.log_uniform(100, 1e5): 2}):,.2f}"
        sign = rng.weighted({"": 12, "$": 2, wording.made_up("@@", rng): 1.5, "-": 0.7, "@": 0.3, "*": 0.3})
        return sign + rng.choice([sum_, sum_[:-1] + "0"])

    tokens = {
        word: 10,
        price: 4,
        lambda: "".join(rng.choices(ascii_uppercase + "MMNNWHRS", k=rng.randint(1, 4))): 3,
        lambda: rng.digits(rng.weighted({1: 3, 2: 2, rng.randint(3, 13): 4})): 3,
        lambda: wording.made_up(rng.choice(_PATTERNS), rng): 2.5,
        lambda: "".join(rng.choices(ascii_uppercase + 3 * "0123456789" + "--//", k=rng.randint(3, 10))): 1,
        lambda: wording.date_text(wording.any_date(rng), rng.choice(["us", "in"]), rng): 0.7,
        lambda: rng.choice([*":-&=@/*#", f"{rng.randint(0, 20)}%", "***"]): 1.2,
    }
    return " ".join(rng.weighted(tokens)() for _ in range(count))
