"""Payers, funds, backs and the deposit's files, in Chromium."""

import pytest
from browsing import asked, choose, download, drop, key_in, on_the_desk, press, saved
from made_deposits import BANK, read_as
from playwright.sync_api import expect
from serving import files, scan
from stocking import stock
from x9_checker import faults_in

from checkreader.app.inputs.settings import load_settings
from checkreader.app.schema.options import Options
from checkreader.service.store.intake import Rules

NAME = "Ann <img src=x onerror=document.title=1> Lee"
pytestmark = pytest.mark.slow


def test_a_clerk_finds_the_payer_and_splits_the_check(office, tabs):
    page = tabs.open(office, "setup")
    panel = page.get_by_role("region", name="Payer table")
    choose(page, panel.get_by_role("button"), "bad.csv", b"id,name\n,Ann")
    expect(panel).to_contain_text("row 2: it has no id")
    choose(page, panel.get_by_role("button"), "donors.csv", f"id,name\nD1,{NAME}\nD2,Bob Ray".encode())
    expect(panel).to_contain_text("donors.csv: 2 rows")

    rules = Rules(options=Options.of(refer_on=["unmatched_payer"]))
    batch, _ = stock(office.database, read_as("100.00", payer="The Bakery"), rules=rules)
    page.goto(f"{page.home}/#/review/{batch}")
    on_the_desk(page, "100.00")
    press(page, "Alt+w")
    page.keyboard.type("lee")
    expect(page.locator(".payer_id .choices")).to_contain_text(NAME)
    press(page, "ArrowDown", "Alt+n")
    press(page, *"Roof", "Tab", *"160", "Tab", *"Food", "Enter")
    expect(page.get_by_text("The parts of the split add up to 160.00")).to_be_visible()
    page.get_by_label("Part 1").fill("60")
    press(page, "Enter")
    saved(page, "Saved")
    office.put("/v1/settings/books", json={"deposit_account": "Checking", "income_account": "Gifts"})
    page.goto(f"{page.home}/#/batch/{batch}")
    expect(page.locator("tr.item")).to_contain_text(f"{NAME} (D1)")
    lines = [line.split(b"\t") for line in download(page, "QuickBooks deposit").splitlines()[4:-1]]
    assert [line[6:8] for line in lines] == [[b"Roof", b"-60.00"], [b"Food", b"-40.00"]]
    assert page.title() == "checkreader"


def test_enter_alone_does_not_count_a_void_check(office, tabs):
    batch, _ = stock(office.database, read_as("5.00", "void", flags=["void"]))
    page = tabs.open(office, f"review/{batch}")
    on_the_desk(page, "5.00")
    press(page, "Enter", "Enter")
    asked(page, "Count it all the same?")
    assert office.get(f"/v1/batches/{batch}").json()["items"][0]["state"] == "waiting"


def test_columns_that_hide_an_undecided_row_are_asked_about(office, tabs):
    batch, _ = stock(office.database, read_as("5.00", "low_confidence"))
    page = tabs.open(office, f"batch/{batch}")
    page.get_by_label("Columns").fill("date,amount")
    page.get_by_role("button", name="Download CSV").click()
    expect(page.get_by_role("dialog")).to_contain_text("referred or failed: 1")
    page.get_by_role("button", name="Cancel").click()
    page.get_by_label("Columns").fill("Status=S, amount")
    assert b"referred,5.00" in download(page)
    page.evaluate("localStorage.clear()")


def test_what_keeps_a_cash_letter_back_is_put_right_from_its_list(serve, tabs):
    client = serve(office=load_settings({"bank": BANK}))
    batch = client.post("/v1/checks?queue=true", files=files(scan(100))).json()["batch_id"]
    page = tabs.open(client, f"batch/{batch}")
    page.get_by_role("button", name="Cash letter").click()
    expect(page.locator(".downloads .trouble")).to_contain_text("It has no back")
    page.locator(".downloads .trouble a").first.click()
    expect(page.locator("[name=micr]")).to_be_focused()
    expect(page.locator("[data-picture=ready]")).to_be_visible()
    choose(page, page.get_by_role("button", name="Add the back"), "back.png", scan(100, "back"))
    expect(page.locator(".sides")).to_contain_text("Back: back.png")
    key_in(page, "micr", "t011000015t 55555o 0101")
    with page.expect_response("**/decision"):
        press(page, "Enter")
    page.goto(f"{page.home}/#/batch/{batch}")
    assert faults_in(download(page, "Cash letter")) == []


def test_backs_find_their_fronts_though_they_go_up_in_other_requests(office, tabs):
    page = tabs.open(office)
    page.get_by_label("The scans include backs").check()
    sides = {"back": "back", "front": "accepted"}
    drop(page, **{f"{side}_{n}.png": scan(100 + n, kind) for side, kind in sides.items() for n in range(5)})
    expect(page.get_by_role("button", name="Close")).to_be_enabled()
    expect(page.locator("tr.item")).to_have_count(5)
    expect(page.get_by_label("The scans include backs")).to_be_checked()
    backs = {
        item["value"]: item["record"]["back"]["source"]["path"] for item in office.get("/v1/items").json()["items"]
    }
    assert backs == {f"10{n}.00": f"back_{n}.png" for n in range(5)}
