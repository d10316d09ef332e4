"""The table of flags, and of the other causes for which a check is referred or kept out of a cash letter."""

from typing import Literal, NamedTuple

from checkreader.app.schema.fields import FIELDS, name_in_a_sentence

LeaveOutAs = Literal["Duplicate", "Not a check", "Void or unsigned", "To be scanned again"]


class Cause(NamedTuple):
    sentence: str
    field: str | None = None  # the one that a person keys to settle it
    refers: bool = True  # unless --allow or --refer-on says otherwise
    vetoes: str | None = None  # the field that is not accepted, however sure its reading is
    blocks: bool = False  # it keeps the check out of a cash letter, until it is keyed away or, if it asks, waived
    asks: bool = False  # the desk asks before it confirms a check that still has it
    tells_amount: bool = False  # its message gives the amount away
    leave_out_as: LeaveOutAs | None = None  # the reason that the desk offers first


# In the order in which a record lists them.
# fmt: off
FLAGS = {
    "amount_mismatch": Cause("The amounts on the check differ.", "amount", vetoes="amount", tells_amount=True),
    "not_a_check": Cause("This does not look like a check.", "amount", leave_out_as="Not a check"),
    "too_complex": Cause("There are too many lines of text to read, or the figures are too speckled."),
    "unsigned": Cause("No signature was found.", "signature", blocks=True, asks=True, leave_out_as="Void or unsigned"),
    "unexpected_payee": Cause("The payee is not on the list.", "payee"),
    "unexpected_payer": Cause("The payer is not on the list.", "payer", refers=False),
    "bad_routing": Cause("The routing number is not valid as printed.", "micr", refers=False, blocks=True),
    "post_dated": Cause("The check is dated in the future.", "date", refers=False, blocks=True, asks=True),
    "stale_date": Cause("The check is too old.", "date", refers=False, blocks=True, asks=True),
    "foreign": Cause(
        "This check is from a country that the reader does not know. Look at its currency.", "currency", blocks=True,
    ),
    "void": Cause("The check is cancelled, or marked as no payment.", asks=True, leave_out_as="Void or unsigned"),
    "obscured": Cause(
        "A part of the amount may be covered, torn off or outside the picture. Look at the paper check.",
        "amount", vetoes="amount", leave_out_as="To be scanned again",
    ),
    "words_missing": Cause(
        "The amount in words is blank or was not found, so nothing confirms the figures.", "amount", vetoes="amount",
    ),
    "overlapping": Cause(
        "A second slip lies under or over this one. Scan each by itself.",
        vetoes="amount", asks=True, leave_out_as="To be scanned again",
    ),
    "poor_image": Cause(
        "The picture is too blurred, small, dark, light or streaked to trust. Scan the check again.",
        "amount", vetoes="amount", leave_out_as="To be scanned again",
    ),
    "over_limit": Cause("The amount is above the limit printed on the check.", "amount", asks=True, tells_amount=True),
    "incomplete_micr": Cause(
        "The MICR line is missing or cut short.", "micr", refers=False, vetoes="micr", blocks=True,
    ),
    "no_payee": Cause("The payee line is blank.", "payee", refers=False),
    "keyed_mismatch": Cause(
        "The check differs from what its cash letter or its depositor says of it.", "amount", tells_amount=True,
    ),
    "number_mismatch": Cause("The printed number and the one in the MICR line differ.", "check_number", refers=False),
    "unendorsed": Cause("The back of the check is not endorsed.", refers=False, blocks=True, asks=True),
    "wrong_endorsement": Cause("The back does not say what is asked for.", blocks=True, asks=True),
    "unmatched_payer": Cause("No payer of the table was matched.", "payer_id", refers=False),
    "not_issued": Cause(
        "The list of issued checks has none with this number and account, as they were read.",
        "check_number", asks=True,
    ),
    "issue_mismatch": Cause("The check differs from the one that was issued.", "payee", asks=True, tells_amount=True),
    "duplicate": Cause("The same check was read before.", blocks=True, leave_out_as="Duplicate"),
    "serial_reused": Cause("A check with this account and number was read before.", tells_amount=True),
    "unapplied": Cause("Some of the money fits no invoice.", refers=False, tells_amount=True),
    "short_paid": Cause("An invoice is not paid in full.", refers=False, tells_amount=True),
    "overpaid": Cause("More is paid than is open on an invoice.", refers=False, tells_amount=True),
    "paid_twice": Cause("Another check has paid one of its invoices.", refers=False, tells_amount=True),
}
# fmt: on
PAYMENT_FLAGS = ("unapplied", "short_paid", "overpaid", "paid_twice")
REFERRING_FLAGS = tuple(code for code, flag in FLAGS.items() if flag.refers)
WAIVABLE_FLAGS = tuple(code for code, flag in FLAGS.items() if flag.blocks and flag.asks)
INFORMING_FLAGS = tuple(code for code, flag in FLAGS.items() if not flag.refers)
# Reasons to refer that no option allows. For a crop, "amount" stands for its one field.
DOUBTS = {
    "no_amount": Cause("No amount was found.", "amount"),
    "no_value": Cause("The field is blank or cannot be read.", "amount"),
    "zero_amount": Cause("The amount is zero.", "amount", tells_amount=True),
    "low_confidence": Cause("The reading is not sure enough.", "amount"),
    "words_unconfirmed": Cause("The amount in words does not confirm the figures.", "amount"),
    "retake": Cause("A picture should be taken again.", vetoes="micr", leave_out_as="To be scanned again"),
    **{
        f"unsure_{name}": Cause(f"The {name_in_a_sentence(name)} is missing or not sure enough.", name)
        for name in FIELDS
    },
}
# What keeps a check out of a cash letter, besides the flags that block it and `no_amount`.
OBSTACLES = {
    "undecided": Cause("It is undecided."),
    "failed": Cause(
        "It could not be read. Scan it again, and leave this item out.", leave_out_as="To be scanned again"
    ),
    "left_out": Cause("It is left out, or is a return or a credit."),
    "not_american": Cause("It is not an American check in dollars.", "country"),
    "no_micr": Cause("It has no MICR line.", "micr"),
    "no_routing": Cause("Its MICR line lacks the routing number's field, or has stray symbols before it.", "micr"),
    "no_account": Cause("Its MICR line has no whole account number.", "micr"),
    "long_micr": Cause("Its MICR line is too long for a cash letter.", "micr"),
    "unreadable_micr": Cause("Its MICR line has a ? for each glyph that cannot be read. Key those.", "micr"),
    "doubtful_micr": Cause("The MICR line may be misread. Compare it with the check, and confirm it.", "micr"),
    "blank_image": Cause("Its front is blank, or there is no picture of it.", leave_out_as="To be scanned again"),
    "no_back": Cause("It has no back."),
    "large_amount": Cause("Its amount is too large for a cash letter.", "amount"),
}
CAUSES = OBSTACLES | DOUBTS | FLAGS
# For the person who holds the phone.
RETAKES = {
    "blurred": "The picture is blurred. Hold the phone still, and tap the check to focus.",
    "too_small": "The check is too small. Move closer, until it nearly fills the picture.",
    "too_dark": "The picture is too dark. Move to a brighter place.",
    "too_light": "The picture is too light. Move out of direct light, and turn the flash off.",
    "glare": "Light is reflected on the check. Tilt the phone a little, or turn the flash off.",
    "cut_off": "A part of the check is cut off. Get all four corners into the picture.",
    "no_micr": "The numbers along the bottom edge cannot be read. Make sure that all of them show.",
    "two_checks": "The picture shows more than one check. Take a picture of each by itself.",
    "not_a_check": "This side of the check was not found. Lay it on a dark surface, and fill the picture with it.",
}
