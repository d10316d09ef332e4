"""The countries that the reader knows, one record each. Nothing else lists them, and this needs no torch."""

from dataclasses import dataclass

from checkreader.app.schema.wording import Wording


@dataclass(frozen=True)
class Money:
    """How a currency is written. Its units, hundredths and marks are lists with a space between the spellings."""

    code: str | None  # of ISO 4217; None for words that several currencies share
    units: str = ""
    hundredths: str = ""
    marks: str = ""  # beside the figures
    names: tuple[str, ...] = ()  # phrases that mean this currency and no other
    units_first: bool = False  # "Rupees one hundred"
    micr: str = ""  # a regular expression for a line that marks it on another country's check


@dataclass(frozen=True)
class Country:
    code: str
    money: Money
    month_first: float  # the probability that it is, when both orders give a date
    months_valid: int
    micr: tuple[str, ...]  # regular expressions for the whole line, without spaces and an encoded amount
    part_of_micr: str  # one for what still tells the country in a torn or misread line
    wording: Wording  # what is printed on its checks, and hardly on any others
    routing_checksum: bool = False
    serial_in_on_us: bool = False  # the serial may stand beside the account, and not only in a field of its own


_STATES = (
    "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[AL]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HK]|P[AR]|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]"
    "|USA?|(?i:alabama|alaska|arizona|arkansas|california|carolina|colorado|connecticut|dakota|delaware|florida"
    "|georgia|hampshire|hawaii|idaho|illinois|indiana|iowa|kansas|kentucky|louisiana|maine|maryland|massachusetts"
    "|michigan|minnesota|mississippi|missouri|montana|nebraska|nevada|new jersey|new mexico|new york|ohio|oklahoma"
    "|oregon|pennsylvania|rhode island|tennessee|texas|utah|vermont|virginia|washington|wisconsin|wyoming)"
)
_ALL = (
    Country(
        code="us",
        money=Money(
            "USD",
            "dollars dollar dols usdollars",
            "cents cent cts",
            "$ USD US$",
            names=("us funds", "us dollar", "us dollars", "us dollar account", "united states dollar", "usd account"),
            micr=r"[^⑆]*⑆\d{5}⑉\d{3}⑆.*⑈45",  # Canada's code for it
        ),
        month_first=1,
        months_valid=6,
        micr=(r"[^⑆]*⑆\d{9}⑆.*", r"[^⑆]*⑆\d{4}⑉\d{4}⑆.*"),
        part_of_micr=r"^⑆\d{8}",
        wording=Wording(
            ("fdic", "ncua", "federal credit union", "united states treasury"),
            (
                rf"[A-Za-z]{{3}}(?:[., ]+(?:{_STATES})|, *(?:ID|IN|OR))[., ]*\d{{5}}(?:[- ]\d{{4}})?(?![\d.,/-])",
                r", *(?:USA|U\.S\.A|N\.A)\b",
                r"(?<![\d/-])\d{1,2}-\d{1,4}/(?!19|20\d\d)\d{3,4}(?![\d/-])",  # the routing number as a fraction
            ),
        ),
        routing_checksum=True,
        serial_in_on_us=True,
    ),
    Country(
        code="ca",
        money=Money(
            "CAD",
            "dollars dollar canadiandollars",
            "cents cent",
            "$ CAD CDN C$ CA$ CAN$",
            names=("canadian funds", "canadian dollar", "cdn funds", "cad funds"),
        ),
        month_first=0.5,
        months_valid=6,
        micr=(r"[^⑆]*⑆\d{5}⑉\d{3}⑆.*",),
        part_of_micr=r"⑆\d{5}⑉\d{3}(?!\d)",
        wording=Wording(
            ("of canada", "in canada", "canada trust", "du canada"),
            (r"[A-Za-z][., ]+[ABCEGHJ-NPRSTVXY]\d[A-Z] ?\d[A-Z]\d\b",),
        ),
    ),
    Country(
        code="in",
        money=Money("INR", "rupees rupee", "paise paisa", "₹ INR Rs", names=("indian rupees",), units_first=True),
        month_first=0,
        months_valid=3,
        micr=(r"⑈?\d{6}⑈\d{9}⑆(?:\d{6,7}⑈)?\d{0,3}",),
        part_of_micr=r"(?<![\d⑆])\d{9}⑆\d{6}⑈\d\d$",
        wording=Wording(
            ("ifsc", "ifs code", "neft", "in india", "of india", "cts 2010", "payable at par at all"),
            (r"₹[ *]*\d",),
        ),
    ),
    Country(
        code="gb",
        money=Money("GBP", "pounds pound poundssterling", "pence penny p", "£ GBP", names=("pounds sterling",)),
        month_first=0,
        months_valid=6,
        # Ireland prints the same line, with sort codes that start with 9.
        micr=(r"⑈?\d{6}⑈[0-8]\d⑉\d{4}⑆\d{8}⑈\d{0,2}",),
        part_of_micr=r"(?<![\d⑉])[0-8]\d⑉\d{4}⑆\d{8}⑈",
        wording=Wording(
            ("pounds", "pence", "registered in england", "registered in scotland"),
            (r"£[ *]*\d", r"[A-Za-z]{3}[., ]+[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b"),
        ),
    ),
)
COUNTRIES = {country.code: country for country in _ALL}

# The money of other countries is read too, so that a clerk is shown the amount of a foreign check.
OTHER_MONEY = (
    Money(None, "dirhams riyals rials dinars shillings pesos francs", "fils centavos", "Dhs"),
    Money("EUR", "euros euro", marks="€ EUR", names=("euros", "euro")),
    Money("AUD", marks="AUD A$ AU$", names=("australian dollar",)),
    Money("NZD", marks="NZD NZ$", names=("new zealand dollar",)),
    Money("SGD", marks="SGD S$", names=("singapore dollar",)),
    Money("HKD", marks="HKD HK$", names=("hong kong dollar", "hk dollars")),
    Money("AED", "uaedirhams", marks="AED", names=("uae dirhams",)),
    Money("SAR", "saudiriyals", "halalas", "SAR", names=("saudi riyal",)),
    Money("KES", marks="KES Ksh", names=("kenya shilling",)),
    Money("NGN", "naira", "kobo", "NGN", names=("naira",)),
    Money("GHS", "cedis", marks="GHS", names=("cedis",)),
    Money("MYR", "ringgit", "sen", "MYR RM", names=("ringgit",)),
    Money("BDT", "taka", marks="BDT", names=("taka",)),
    *(Money(code, marks=code) for code in ("CHF", "LKR", "MXN", "NPR", "PHP", "PKR", "QAR", "ZAR")),
)
ALL_MONEY = (*(country.money for country in _ALL), *OTHER_MONEY)
OTHER_WORDING = Wording(
    (
        "australia", "new zealand", "fiji", "singapore", "hong kong", "malaysia", "philippines", "pakistan",
        "sri lanka", "bangladesh", "nepal", "kenya", "nigeria", "ghana", "uganda", "tanzania", "zambia", "zimbabwe",
        "south africa", "mauritius", "egypt", "egyptian", "united arab emirates", "dubai", "abu dhabi", "saudi arabia",
        "qatar", "kuwait", "bahrain", "oman", "ireland", "france", "malta", "cyprus", "jamaica", "bahamas", "barbados",
        "trinidad", "bermuda", "cayman", "belize", "guyana", "pty ltd", "pte ltd", "sdn bhd", "berhad",
    ),
    (
        r"(?<![A-Z])(?:ABN|ACN|BSB)[:. ]*\d",
        r"(?<![A-Z])(?:NSW|VIC|QLD|TAS)[., ]*\d{4}",
        r"(?<![A-Z])IBAN[:. ]*(?!GB)[A-Z]{2}\d\d",
        r"\.(?:com?|net|org)\.(?!uk|in|us|ca)[a-z]{2}\b",
    ),
)  # fmt: skip


def currency_of(country: str | None) -> str | None:
    return COUNTRIES[country].money.code if country in COUNTRIES else None


def money_text(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02d}"
