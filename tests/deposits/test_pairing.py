import pytest
from made_deposits import read_as, slip

from checkreader.app.batch.collator import Collator
from checkreader.app.inputs.folders import in_feed_order
from checkreader.app.inputs.scans import File
from checkreader.app.output.totals import Totals
from checkreader.app.schema.errors import InputError
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import Record, Source

SQUARE = [(0, 0), (300, 0), (300, 300), (0, 300)]
SLIPS = {
    "F": lambda page: read_as(f"{page}.00", serial=f"0{page}00"),
    "B": lambda page: slip("back", endorsed=True),
    "b": lambda page: slip("back", endorsed=False),
    "C": lambda page: slip("coupon"),
    "o": lambda page: slip("other"),
    "O": lambda page: slip("other", corners=SQUARE),
    "X": lambda page: Record.failed(Source(), InputError("damaged_image", "It is cut short."), "made"),
}


def collated(pages, duplex=True, referring=(), totals=None):
    """Each word is a page, with a letter for each slip on it. A bar starts the next file."""
    stream = []
    for name, file in enumerate(pages.split("|")):
        for number, page in enumerate(file.split(), 1):
            stream.append([SLIPS[letter](len(stream) + 1) for letter in page])
            for item, record in enumerate(stream[-1], 1):
                record.source = Source(path=f"{name}.tif", page=number, item=item)
    return list(Collator(Options(refer_on=tuple(referring), duplex=duplex), totals=totals).collate(stream))


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        ("F B F B", [(1, 2, []), (3, 4, [])]),
        ("F F B", [(1, None, []), (2, 3, [])]),
        ("F o F O", [(1, 2, []), (3, None, []), (4, None, [])]),  # an odd back has its front's shape
        ("F B C b F B C b", [(1, 2, [3]), (5, 6, [7])]),
        ("C b F B C b F B", [(3, 4, [1]), (7, 8, [5])]),
        ("C b F B C", [(3, 4, [1]), (5, None, [])]),  # the last coupon's check is missing
        ("F X B", [(1, None, []), (2, None, []), (3, None, [])]),  # a back of no check stays in sight
        ("F B X B C", [(1, 2, []), (3, None, []), (4, None, []), (5, None, [])]),
        ("F F F B B B", [(page, None, []) for page in range(1, 7)]),  # in their order, or in the reverse?
        ("F F | o o", [(1, None, []), (2, None, []), (1, None, []), (2, None, [])]),
        ("F B B", [(1, 2, []), (3, None, [])]),
        ("F | B", [(1, 1, [])]),
        ("F | B F", [(1, None, []), (2, 1, [])]),  # a slip goes with a check of its own file first
        ("F C | C F", [(1, None, [2]), (2, None, [1])]),
        ("C F | F C", [(2, None, [1]), (1, None, [2])]),
        ("C | F | C | F", [(1, None, [1]), (1, None, [1])]),
        ("B F B F", [(2, None, []), (3, None, []), (4, None, []), (1, None, [])]),
        ("FF BB", [(1, 2, []), (1, 2, [])]),
        ("FB FC B", [(1, 1, []), (2, 3, [2])]),
    ],
)
def test_each_back_and_coupon_goes_with_its_check(pages, expected):
    def places(record):
        return record.source.page, record.back and record.back.source.page, [e.source.page for e in record.enclosures]

    assert list(map(places, collated(pages))) == expected


def test_a_coupon_is_in_no_total_and_a_blank_back_is_flagged():
    totals = Totals()
    blank, endorsed, bare = collated("F b C F B F", totals=totals)
    assert (blank.flags, blank.status, endorsed.flags, bare.flags) == (["unendorsed"], "accepted", [], [])
    assert (totals.backs, totals.enclosures, totals.without_back) == (2, 1, 1)
    assert collated("F b", referring=["unendorsed"])[0].reasons == ["unendorsed"]


def test_without_duplex_nothing_is_paired():
    assert [record.back for record in collated("F B C", duplex=False)] == [None] * 3


@pytest.mark.parametrize(
    "names",
    [
        ["scan 9.tif", "scan 10.tif"],
        ["1-front.png", "1-back.png", "2-front.png", "2-back.png"],
        ["0001F.tif", "0001B.tif", "0002F.tif", "0002R.tif"],
        ["front_1.jpg", "back_1.jpg", "front_2.jpg", "back_2.jpg"],
    ],
)
def test_files_are_taken_as_they_were_scanned(names):
    assert [file.name for file in in_feed_order(File(b"", name) for name in sorted(names))] == names


def test_a_back_that_is_named_for_another_check_is_not_taken():
    front, back = read_as(name="1-front.png"), slip("back", "2-back.png", endorsed=True)
    assert [record.back for record in Collator(Options(duplex=True)).collate([[front], [back]])] == [None, None]
