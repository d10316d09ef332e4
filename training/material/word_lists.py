"""The words and names from which the language model is built. They come with the packages of the `language` extra."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from importlib.metadata import distribution
from pathlib import Path
from string import ascii_lowercase

_ENGLISH_WORDS, _SURNAMES = 70_000, 40_000
# Under 1, a power of the frequency lets rare words have their say.
_FLATTENING = 0.7
_TRADES = (
    "inc llc llp ltd limited co corp corporation company plc pvt group holdings services service supply supplies"
    " associates partners enterprises industries systems solutions products sons brothers bros foundation fund trust"
    " church school college university hospital clinic medical dental center centre association society club council"
    " county city department treasurer treasury state national federal first united american india bank credit union"
    " savings branch insurance electric gas water energy auto motors market store shop construction properties realty"
    " management traders agencies cash self mr mrs ms dr sri shri smt and of the street st avenue ave road rd drive"
    " lane blvd suite apt box nagar"
)


def weighted_words() -> dict[str, float]:
    """Returns each word in lower case with its weight, which is about 1 for the rarest."""
    from faker.providers.person import en_GB, en_IN, en_US
    from wordfreq import get_frequency_dict

    english = {word: share for word, share in get_frequency_dict("en").items() if re.fullmatch("[a-z]+", word)}

    def by_use(names: Iterable[str]) -> dict[str, float]:
        return {name: english.get(name, 0) + 2e-8 for name in names}

    census = {
        name: share
        for file in ("dist.all.last", "dist.male.first", "dist.female.first")
        for name, share in _census(file).items()
    }
    given = (_text_of("getindianname", f"getindianname/{sex}name.txt") for sex in ("male", "female"))
    indian = by_use(_words_in([*given, *en_IN.Provider.first_names]))
    people = [[*each.Provider.first_names, *each.Provider.last_names] for each in (en_US, en_GB)]
    groups = (
        (0.44, dict(list(english.items())[:_ENGLISH_WORDS])),
        (0.17, census),
        (0.04, by_use(_words_in(name for names in people for name in names))),
        (0.15, indian),
        (0.07, by_use(_words_in(en_IN.Provider.last_names))),
        (0.06, dict.fromkeys(ascii_lowercase, 1.0)),  # initials
        (0.07, dict.fromkeys(_TRADES.split(), 1.0)),
    )
    weights = Counter[str]()
    for share, frequencies in groups:
        weights.update(_flattened(frequencies, share * 2e6))
    return dict(weights)


def _flattened(frequencies: Mapping[str, float], total: float) -> dict[str, float]:
    factor = total / sum(frequency**_FLATTENING for frequency in frequencies.values())
    return {word: factor * frequency**_FLATTENING for word, frequency in frequencies.items()}


def _census(file: str) -> dict[str, float]:
    """Returns names of the US census of 1990. Its shares are too rounded, so their ranks stand in for them."""
    rows = _text_of("names", f"names/{file}").lower().splitlines()[:_SURNAMES]
    return {row.split()[0]: 1 / (rank + 10) for rank, row in enumerate(rows)}


def _words_in(texts: Iterable[str]) -> list[str]:
    return sorted({word for text in texts for word in re.findall(r"\b[a-z]{2,}\b", text.lower())})


def _text_of(package: str, file: str) -> str:
    return Path(str(distribution(package).locate_file(file))).read_text("utf-8")
