"""Setup, new payers, funds and search, in Chromium, on a desktop and at a phone's width."""

import pytest
from browsing import DESKTOP, choose, decide, drop, key_in, on_the_desk, press, saved
from made_deposits import read_as
from playwright.sync_api import expect
from serving import scan
from stocking import stock

pytestmark = pytest.mark.slow


@pytest.fixture(params=[DESKTOP, {"width": 360, "height": 700}], ids=["desktop", "phone"])
def visit(request, office, tabs):
    """Opens a view. What the page shows in the end must fit the screen's width."""
    pages = []

    def open_at(view=""):
        pages.append(tabs.open(office, view, before=lambda page: page.set_viewport_size(request.param)))
        return pages[-1]

    yield open_at
    widths = [page.evaluate("document.documentElement.scrollWidth") for page in pages]
    for page in pages:
        page.set_viewport_size(DESKTOP)
    assert max(widths) <= request.param["width"]


def button(page, name):
    return page.get_by_role("button", name=name)


def test_the_bank_the_books_and_the_funds_are_set_up(office, visit):
    page = visit("setup")
    page.get_by_label("Its routing number", exact=True).fill("123456789")
    page.get_by_label("The nine digits").fill("011 000 015")
    press(page, "Enter")
    expect(page.get_by_role("region", name="Bank")).to_contain_text("Its routing number: it is no valid routing number")
    expect(page.get_by_label("Its routing number", exact=True)).to_be_focused()
    page.get_by_label("Its routing number", exact=True).fill("123456780")
    page.get_by_text("What the bank's guide").click()
    page.get_by_label("The bank endorses").select_option("yes")
    button(page, "Save the bank").click()
    page.get_by_label("Income account", exact=True).fill("Gifts")
    for row, fund in enumerate(("Roof", "Food")):
        page.get_by_label("Fund", exact=True).nth(row).fill(fund)
    page.get_by_label("Its income account").first.fill("Building")
    button(page, "Save the books").click()
    expect(page.get_by_text("Saved.")).to_have_count(2)
    stored = office.get("/v1/settings").json()
    assert (stored["bank"]["origin_routing"], stored["bank"]["virtual_endorsement"]) == ("011000015", True)
    assert stored["books"]["funds"] == {"Roof": "Building", "Food": "Gifts"}
    page.reload()
    expect(page.get_by_label("The bank endorses")).to_have_value("yes")


def test_a_payer_is_added_at_the_desk_and_that_choice_can_be_forgotten(office, visit):
    office.put("/v1/tables/payer_table", files={"file": ("donors.csv", "id,name\nD1,Ann Lee")})
    office.put("/v1/settings/books", json={"funds": {"Roof": "Building"}})
    batch, _ = stock(office.database, read_as("5.00", "low_confidence", payer="Bob Ray"))
    on_the_desk(page := visit(f"review/{batch}"), "5.00")
    key_in(page, "payer_id", "Robert Ray")
    button(page, "Add as a new payer").click()
    page.get_by_role("dialog").get_by_label("Id").fill("D1")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Ann Lee has the id D1")
    page.get_by_role("dialog").get_by_label("Id").fill("D2")
    button(page, "Add the payer").click()
    expect(page.locator("[name=payer_id]")).to_have_value("D2")
    key_in(page, "fund", "roof")
    expect(page.locator("#funds option")).to_have_attribute("value", "Roof")
    press(page, "Enter")
    saved(page, "Saved")
    page.goto(f"{page.home}/#/setup")
    choices = page.get_by_role("region", name="Remembered choices")
    expect(choices).to_contain_text("Bob Ray, account …2345: Robert Ray, D2")
    button(page, "Forget this payer").click()
    expect(choices).to_contain_text("None.")


def test_a_batch_shows_its_funds_and_is_matched_again(office, visit):
    batch, (item,) = stock(office.database, read_as("100.00", payer="Ann Lee"))
    parts = [{"fund": "Roof", "amount": "60"}, {"fund": "Food", "amount": "40"}]
    decide(office, item, values={"amount": "100.00"}, splits=parts)
    page = visit("setup")
    panel = page.get_by_role("region", name="Payer table")
    choose(page, panel.get_by_role("button"), "donors.csv", b"id,name\nD1,Ann Lee")
    expect(panel).to_contain_text("1 row")
    page.goto(f"{page.home}/#/batch/{batch}")
    expect(page.locator("tr.part")).to_have_text(["Roof60.00", "Food40.00"])
    expect(page.locator("table.funds tbody tr")).to_have_text(["USDFood40.00", "USDRoof60.00"])
    button(page, "Match again").click()
    expect(page.locator("tr.item")).to_contain_text("Ann Lee (D1)")


def test_a_result_opens_at_its_row_and_back_keeps_the_page(office, visit):
    stock(office.database, *(read_as(f"{n}.00", serial=f"{n:04}", memo="Rent") for n in range(1, 31)))
    page = visit("search/rent")
    button(page, "Next").click()
    expect(page.locator("tr.item")).to_have_count(5)
    page.locator("tr.item .title a").first.click()
    on_the_desk(page, "5.00")
    page.go_back()
    expect(page.locator(".pager")).to_contain_text("Page 2")
    page.get_by_label("Search").fill("rent 28.00")
    press(page, "Enter")
    expect(page.locator("tr.item")).to_have_count(1)
    page.get_by_role("link", name="Monday").click()
    expect(page.locator("tr.found")).to_contain_text("28.00")
    expect(page.locator("tr.found")).to_be_in_viewport()


def test_the_list_refreshes_and_an_upload_leaves_the_issued_checks_off(office, visit):
    office.put("/v1/tables/issued", files={"file": ("issued.csv", "check_number,amount\n999,1.00")})
    page = visit()
    page.get_by_label("Hold them against the issued checks").uncheck()
    stock(office.database, read_as(), name="From the scanner")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator(".batches")).to_contain_text("From the scanner")
    drop(page, **{"gift.png": scan(50)})
    expect(page.locator("tr.item.accepted")).to_have_count(1)
