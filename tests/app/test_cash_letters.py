import pytest
from cash_letters import letter, record, view
from PIL import Image
from ways import group_4

KEYED = {"routing": "012489680", "on_us": "26961944/52599", "cents": 62260}


@pytest.fixture(scope="module")
def front(examples):
    return view(group_4(Image.open(examples / "check-000002.png")))


def item(kind="25", **changes):
    routing, on_us, cents = (KEYED | changes).values()
    return record(f"{kind}{'':16}{routing}{on_us:>20}{cents:010d}7")


def test_a_check_as_it_was_keyed_is_accepted(reader, front):
    (check,) = reader.read(letter(item(), front))
    assert (check.status, check.amount.value) == ("accepted", "622.60")
    assert (check.source.x9.kind, check.source.x9.sequence, check.source.x9.amount) == ("check", "7", "622.60")


@pytest.mark.parametrize("keyed", [{"cents": 62280}, {"routing": "012489688"}, {"on_us": "26961844/52599"}])
def test_a_difference_from_what_was_keyed_refers(reader, front, keyed):
    (check,) = reader.read(letter(item(**keyed), front))
    assert (check.reasons, check.amount.value) == (["keyed_mismatch"], "622.60")


@pytest.mark.parametrize("keyed", [{"cents": 0}, {"on_us": "0026961*44/52599"}, {"on_us": "2696-1944/ 52599"}])
def test_other_ways_of_keying_are_no_difference(reader, front, keyed):
    assert reader.read(letter(item(**keyed), front))[0].reasons == []


@pytest.mark.parametrize(
    ("date", "flags"), [("20031120", []), ("20031101", ["post_dated"]), ("20040801", ["stale_date"])]
)
def test_dates_are_judged_from_the_letters_date(reader, front, date, flags):
    assert reader.read(letter(item(), front, date=date))[0].flags == flags


def test_each_item_has_a_record_whatever_is_wrong_with_its_neighbours(reader, front):
    records = reader.read(letter(item("61"), item(), item(), view(b"no picture"), item(), front))
    assert [(each.source.item, each.error.code if each.error else each.reasons) for each in records] == [
        (1, ["not_a_check"]), (2, "no_image"), (3, "damaged_image"), (4, []),
    ]  # fmt: skip
