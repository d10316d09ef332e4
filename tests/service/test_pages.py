"""The pages in Chromium: the desk, then the deposits, then the sign-in."""

import datetime
import time

import pytest
from axe_playwright_python.sync_playwright import Axe
from browsing import (
    DESKTOP,
    asked,
    decide,
    download,
    drop,
    held_back,
    key_in,
    let_through,
    on_the_desk,
    outcomes,
    press,
    rows_of,
    saved,
    sign_in,
    sum_of,
)
from playwright.sync_api import expect
from serving import PAYEE, scan
from sqlalchemy import update
from stocking import check, stock, unsure

from checkreader.app.schema.options import Options
from checkreader.service.runtime.credentials import Credentials
from checkreader.service.runtime.settings import Limits
from checkreader.service.store import tables
from checkreader.service.store.intake import Rules

NAME = "<img src=x onerror=document.title=2>.png"
pytestmark = pytest.mark.slow


def test_from_upload_to_download_by_keyboard(serve, tabs):
    page = tabs.open(serve(credentials=Credentials(api_key="sesame")), password="sesame")
    contents = [scan(100), *(scan(dollars, "referred") for dollars in (20, 30, 40)), scan(100), b"junk"]
    page.set_input_files("[type=file]", [{"name": NAME, "mimeType": "image/png", "buffer": each} for each in contents])
    expect(page.locator("tr.item")).to_have_count(6)
    expect(page.locator("tr.item").first).to_contain_text(PAYEE)
    expect(page.locator("tr.item").first).to_contain_text(NAME)
    assert (page.title(), page.locator("main img").count()) == ("checkreader", 0)
    expect(page.get_by_role("button", name="Close")).to_be_enabled()
    press(page, "Enter")
    on_the_desk(page, "20.00")
    expect(page.locator(".reason")).to_have_text("The reading is not sure enough.")
    expect(page.locator("[name=payee]")).to_have_value(PAYEE)
    press(page, "ArrowDown", "Enter")
    on_the_desk(page, "30.00")
    press(page, "Alt+x", "3")
    on_the_desk(page, "40.00")
    press(page, "Alt+u")
    on_the_desk(page, "30.00")
    press(page, *"3.141", "Enter")
    expect(page.locator(".keying [role=alert]")).to_contain_text("not clearly an amount")
    press(page, "Escape", *"3.5", "Tab", "Tab", *"Subaru", "Enter")
    on_the_desk(page, "40.00")
    press(page, "ArrowDown", "ArrowUp", "Enter")
    on_the_desk(page, "100.00")
    expect(page.locator(".keying")).to_contain_text(f"was read in {NAME}")
    assert (page.title(), page.locator("main img").count()) == ("checkreader", 0)
    press(page, "Alt+x", "Enter")
    expect(page.get_by_text("See the total")).to_be_focused()
    press(page, "Enter")
    expect(page.locator(".sum")).to_contain_text("164.50")
    page.get_by_label("Slip total").fill("164.5")
    press(page, "Enter")
    expect(page.locator(".verdict")).to_contain_text("matches")
    row = download(page).decode().splitlines()[3]
    assert ",3.50," in row and ",Subaru," in row and ",confirmed,Clerk," in row


def test_keys_typed_at_once_after_enter_all_reach_the_next_check(desk):
    on_the_desk(page := desk(unsure("20.00"), unsure("30.00")), "20.00")
    saves = held_back(page, "**/decision")
    press(page, "Enter", *"1222.22")
    on_the_desk(page, "1222.22")
    let_through(page, "**/decision", saves)
    saved(page, "Saved")
    press(page, "Enter")
    saved(page, "Saved", "Saved")
    assert outcomes(page) == [("confirmed", "20.00"), ("confirmed", "1222.22")]


def test_keys_typed_before_a_check_has_come_are_kept_and_do_not_confirm_it(desk):
    turns = []
    page = desk(unsure("20.00"), before=lambda page: page.route("**/review/next", lambda route: turns.append(route)))
    expect(page.get_by_label("Amount")).to_be_focused()
    press(page, *"21.50", "Enter", *"99")
    let_through(page, "**/review/next", turns)
    asked(page, "before this check was shown")
    press(page, "Escape")
    on_the_desk(page, "21.50")
    assert outcomes(page) == [("waiting", "20.00")]


def test_undo_reopens_and_holds_the_last_decision_and_keeps_later_work(desk, office):
    on_the_desk(page := desk(*map(unsure, ("20.00", "30.00", "40.00"))), "20.00")
    press(page, *"21", "Enter")
    on_the_desk(page, "30.00")
    press(page, *"31", "Enter")
    on_the_desk(page, "40.00")
    press(page, *"41", "PageUp")
    on_the_desk(page, "31.00")
    press(page, "PageUp")
    on_the_desk(page, "21.00")
    press(page, "PageDown", "PageDown")
    expect(page.locator("[name=amount]")).to_have_value("41")
    with page.expect_response("**/undo"):
        press(page, "Alt+u")
    on_the_desk(page, "31")
    saved(page, "Undone", "Saved")
    assert outcomes(page) == [("confirmed", "21.00"), ("waiting", "30.00"), ("waiting", "40.00")]
    other = office.post("/v1/review/next", json={"desk": "other"}).json()["item"]
    assert (other or {}).get("value") != "30.00"
    office.delete("/v1/review/desks/other")
    press(page, *"32", "Enter")
    on_the_desk(page, "41")
    press(page, "Enter")
    saved(page, "Saved", "Saved", "Undone", "Saved")
    assert [value for _, value in outcomes(page)] == ["21.00", "32.00", "41.00"]


def test_a_letter_is_text_and_a_key_held_down_confirms_one_check(desk):
    on_the_desk(page := desk(unsure("20.00"), unsure("30.00")), "20.00")
    press(page, *"xsukabpr", "Enter")
    expect(page.locator(".keying [role=alert]")).to_contain_text("'xsukabpr' is not clearly an amount")
    press(page, "Escape", *"20", "Tab", *"4 Aug 2026")
    page.keyboard.down("Enter")
    on_the_desk(page, "30.00")
    page.keyboard.down("Enter")
    press(page, "Alt+s")
    expect(page.locator("main h1")).to_contain_text("1 item skipped")
    assert [item["corrections"] for item in page.items()] == [{"amount": "20.00", "date": "2026-08-04"}, {}]


def test_an_amount_keyed_on_a_duplicate_raises_the_question(desk):
    on_the_desk(page := desk(check("20.00"), check("20.00"), unsure("70.00"), unsure("80.00")), "20.00")
    expect(page.locator(".twin")).to_contain_text("Read before")
    press(page, *"25", "Enter", "Enter", *"99", "Enter")
    asked(page, "Is this a duplicate?")
    assert [item["counted"] for item in page.items()[:2]] == [True, False]
    press(page, "Alt+k")
    on_the_desk(page, "70.00")
    # Only the server knows that this makes it the first one again. It comes back after the one that is being keyed.
    press(page, *"20", "Enter", *"81")
    saved(page, "Not saved", "Saved")
    on_the_desk(page, "81")
    press(page, "Enter")
    asked(page, "the same check as 20.00.png")
    press(page, "Alt+x")
    saved(page, "Saved", "Saved", "Not saved", "Saved")
    assert outcomes(page) == [("accepted", "20.00"), ("confirmed", "25.00"), ("rejected", None), ("confirmed", "81.00")]


def test_leaving_out_one_of_two_duplicates_makes_the_other_count(office, tabs):
    batch, (first, second) = stock(office.database, check("20.00"), check("20.00", name="again.png"))
    on_the_desk(page := tabs.open(office, f"item/{first}"), "20.00")
    press(page, "Alt+x", "1")
    expect(page.locator("tr.item .state")).to_contain_text(["Left out", "Accepted"])
    expect(page.locator(".sum")).to_contain_text("20.00")
    page.get_by_role("link", name="again.png", exact=True).click()
    on_the_desk(page, "20.00")
    press(page, "Alt+x", "1")
    asked(page, "would not count at all")
    assert office.get(f"/v1/items/{second}").json()["counted"]
    press(page, "Alt+x")
    page.wait_for_url(f"**/batch/{batch}")
    assert office.get(f"/v1/batches/{batch}").json()["checks"] == 0


def test_a_micr_line_is_typed_with_plain_keys_and_its_parts_follow(desk):
    on_the_desk(page := desk(unsure("20.00")), "20.00")
    key_in(page, "micr", "t021000022t 55-66o 0777")
    press(page, "Enter")
    asked(page, "021000022 fails its checksum")
    press(page, "Escape", *"t021000021t 55-66o 0777")
    expect(page.locator("[name=micr]")).to_have_value("⑆021000021⑆ 55⑉66⑈ 0777")
    expect(page.locator(".micr .echo")).to_have_text("Routing 021000021 · Account 5566 · Serial 0777")
    assert page.evaluate("[...document.fonts].map((font) => [font.family, font.status])") == [["E13B", "loaded"]]
    press(page, "Enter")
    saved(page, "Saved")
    assert [page.items()[0]["values"][part] for part in ("routing", "account")] == ["021000021", "5566"]


def test_a_save_whose_answer_is_lost_is_one_decision(desk):
    on_the_desk(page := desk(unsure("20.00")), "20.00")
    page.route("**/decision", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, *"21", "Enter")
    saved(page, "Saved")
    assert [change["corrections"] for change in page.items()[0]["history"]] == [{"amount": "21.00"}]
    expect(page.locator("#unsaved")).to_be_empty()


def test_corrections_outlast_leaving_the_item_out(desk):
    on_the_desk(page := desk(unsure("20.00")), "20.00")
    press(page, *"21", "Tab", "Tab", *"Zo", "Alt+x", "5", *"Wrong account", "Enter")
    page.get_by_text("See the total").click()
    expect(page.locator("tr.item")).to_contain_text("Left out: Wrong account.")
    page.locator("tr.item .title a").click()
    on_the_desk(page, "21.00")
    press(page, "Enter")
    asked(page, "It was left out: Wrong account")
    press(page, "Alt+k")
    expect(page.locator(".sum")).to_contain_text("21.00")
    assert page.items()[0]["corrections"] == {"amount": "21.00", "payee": "Zo"}


def test_likely_slips_are_questioned_and_a_date_is_taken_as_it_is_written(desk):
    on_the_desk(page := desk(unsure("100.16"), unsure("30.00", country="gb")), "100.16")
    press(page, "0", "Enter")
    asked(page, "The amount is zero")
    press(page, "Escape", *"10016", "Enter")
    asked(page, "Did you mean 100.16?")
    press(page, "Escape", *"100.16", "Tab", *"12/01/0026", "Enter")
    asked(page, "The year is 0026")
    press(page, "Escape", *"2/30/2026", "Enter")
    expect(page.locator(".keying [role=alert]")).to_contain_text("is not a date")
    for amount in ("100.16", "30.00"):
        expect(page.locator("[name=amount]")).to_have_value(amount)
        expect(page.locator("[data-picture=ready]")).to_be_visible()
        key_in(page, "date", "12/01/2026")
        press(page, "Enter")
    saved(page, "Saved", "Saved")
    assert [item["corrections"]["date"] for item in page.items()] == ["2026-12-01", "2026-01-12"]


def test_nothing_is_confirmed_without_its_picture_or_while_a_save_hangs(desk):
    page = desk(unsure("20.00"), unsure("30.00"), before=lambda page: page.route("**/image", lambda r: r.abort()))
    expect(page.locator(".pictures")).to_contain_text("The picture did not load")
    press(page, "Enter")
    asked(page, "cannot be confirmed")
    assert outcomes(page) == [("waiting", "20.00"), ("waiting", "30.00")]
    expect(page.locator("[data-picture=failed]")).to_be_visible()
    page.unroute("**/image")
    page.get_by_text("Load it again").click()
    on_the_desk(page, "20.00")
    saves = held_back(page, "**/decision")
    press(page, "Enter")
    expect(page.locator("#unsaved")).to_contain_text("not saved yet")
    press(page, "Enter")
    asked(page, "not saved yet")
    let_through(page, "**/decision", saves)
    saved(page, "Saved")
    expect(page.locator("#unsaved")).to_be_empty()
    assert outcomes(page) == [("confirmed", "20.00"), ("waiting", "30.00")]


def test_flags_follow_their_fields(desk):
    flags = ["unsigned", "unexpected_payee", "stale_date"]
    record = check("20.00", *flags[:2], flags=flags, signature=False, payee="Acne", date="2020-03-04")
    rules = Rules(options=Options.of(payees=["Acmé, Inc."], business_date="2026-03-04"))
    on_the_desk(page := desk(record, rules=rules), "20.00")
    expect(page.locator(".reason")).to_have_count(2)
    expect(page.locator(".remark")).to_have_text("The check is too old.")
    for field, text in {"signature": "y", "payee": "ACME Inc", "date": "4/4/26"}.items():
        key_in(page, field, text)
    press(page, "Enter")
    page.get_by_text("See the total").click()
    expect(page.locator("tr.item .why")).to_have_text("The check is dated in the future.")
    assert [(row["flags"], row["reasons"]) for row in rows_of(download(page))] == [("post_dated", "")]


def test_a_sampled_check_is_keyed_blind(desk, office):
    mismatch = check("731.00", "amount_mismatch", flags=["amount_mismatch"], legal_amount="781.00")
    on_the_desk(page := desk(check("731.25", others=["781.25"]), mismatch, rules=Rules(review_share=1)), "")
    press(page, "ArrowDown", "Enter")
    expect(page.locator(".keying [role=alert]")).to_contain_text("Key the amount")
    assert "731." not in page.locator(".keying").inner_text().replace("731.25.png", "")
    press(page, *"737.25", "Enter")
    asked(page, "the reader read 731.25")
    press(page, "Alt+k")
    on_the_desk(page, "")
    expect(page.locator(".keying")).not_to_contain_text("781")
    saved(page, "Saved")
    assert office.get("/v1/review/accuracy").json()["models"][0]["wrong"] == 1
    page.evaluate(f"location.hash = '#/batch/{page.batch}'")
    expect(page.locator("tr.item .amount")).to_have_text(["737.25 USD", "Hidden"])


def test_a_second_reviewer_is_shown_what_the_first_decided(office, tabs):
    _, (first_id, _) = stock(office.database, unsure("20.00"), unsure("30.00"))
    on_the_desk(first := tabs.open(office, "review", "First clerk"), "20.00")
    on_the_desk(second := tabs.open(office, "review", "Second clerk"), "30.00")
    second.evaluate(f"location.hash = '#/item/{first_id}'")
    on_the_desk(second, "20.00")
    press(first, *"25", "Enter")
    saved(first, "Saved")
    press(second, *"26", "Enter")
    asked(second, "First clerk changed this item since you saw it. Look at it again. It is now: 25.00")
    press(second, "Escape")
    on_the_desk(second, "26")
    assert office.get(f"/v1/items/{first_id}").json()["corrections"] == {"amount": "25.00"}


def test_the_clerk_is_asked_for_a_foreign_checks_currency(desk):
    on_the_desk(page := desk(check("20.00", "foreign", flags=["foreign"], country=None), check("5.00")), "20.00")
    press(page, "Enter")
    asked(page, "in no total")
    press(page, "Escape", *"aud", "Enter")
    page.get_by_text("See the total").click()
    expect(page.locator("tr.item .amount")).to_have_text(["20.00 AUD", "5.00 USD"])
    expect(page.locator(".sum")).to_contain_text(["5.00", "20.00"])


def test_the_same_file_twice_is_held_though_it_has_no_micr_line(office, tabs):
    drop(page := tabs.open(office), first=scan(20, "torn"))
    expect(page.locator("tr.item")).to_have_count(1)
    drop(page, second=scan(20, "torn"))
    expect(page.locator("tr.item .state")).to_contain_text(["Accepted", "Duplicate"])
    expect(page.locator(".sum td")).to_have_text(["USD", "total", "1", "20.00"])


def test_the_download_has_the_pages_rows_and_total_and_a_byte_order_mark(office, tabs):
    records = check("20.00", payer="Zoë"), check("20.00"), check("5.00"), unsure("7.50")
    batch, ids = stock(office.database, *records)
    decide(office, ids[2], verdict="rejected", reason="Void")
    page = tabs.open(office, f"batch/{batch}")
    expect(page.locator(".sum")).to_contain_text("27.50")
    expect(page.locator("tr.item .amount strong")).to_have_text(["20.00 USD", "7.50 USD"])
    rows = rows_of(content := download(page))
    assert [(row["status"], row["value"]) for row in rows] == [
        ("accepted", "20.00"), ("referred", ""), ("rejected", ""), ("referred", "7.50"),
    ]  # fmt: skip
    assert (sum_of(row["value"] for row in rows), rows[0]["payer"], rows[2]["message"]) == (
        27.5,
        "Zoë",
        "Left out: Void",
    )
    assert content == b"\xef\xbb\xbf" + office.get(f"/v1/batches/{batch}/results?format=csv").content


def test_the_total_and_the_verdict_follow_uploads_currencies_and_the_slip(office, tabs):
    batch, _ = stock(office.database, check("20.00"), expected_total="20")
    page = tabs.open(office, f"batch/{batch}")
    expect(verdict := page.locator(".headline")).to_have_text("Balanced")
    page.get_by_label("Slip total").fill("2o")
    press(page, "Enter")
    expect(page.locator(".slip [role=alert]")).to_contain_text("'2o' is not clearly an amount")
    expect(page.locator(".good")).to_have_count(0)
    page.get_by_label("Slip total").fill("50")
    press(page, "Enter")
    expect(verdict).to_have_text("Not balanced")
    drop(page, more=scan(30))
    expect(page.locator(".sum")).to_contain_text("50.00")
    expect(verdict).to_have_text("Balanced")
    stock(office.database, check("9.00", country="ca"), batch=batch)
    page.reload()
    expect(verdict).to_contain_text("several currencies")
    expect(page.locator(".sum")).to_contain_text(["50.00", "9.00"])


def test_of_two_people_who_edit_the_slip_the_second_is_told(office, tabs):
    batch, _ = stock(office.database, check("20.00"))
    first, second = (tabs.open(office, f"batch/{batch}", name) for name in ("Ann", "Bob"))
    second.get_by_label("Slip total").fill("30")
    first.get_by_label("Slip total").fill("20")
    press(first, "Enter")
    expect(first.locator(".headline")).to_have_text("Balanced")
    press(second, "Enter")
    expect(second.locator(".slip [role=alert]")).to_contain_text("Ann changed the slip")
    expect(second.get_by_label("Slip total")).to_have_value("20.00")
    assert office.get(f"/v1/batches/{batch}").json()["expected_total"] == "20.00"


def test_bad_files_among_good_ones_stay_in_sight(serve, tabs):
    client = serve(limits=Limits(body_bytes=5000))
    drop(page := tabs.open(client), good=scan(20), junk=b"junk", huge=bytes(6000))
    expect(page.locator(".panel.trouble li")).to_have_count(2)
    other = tabs.open(client, name="Bookkeeper")
    expect(other.locator(".batches .state").last).to_have_text("2 unreadable")
    other.get_by_role("link", name="good and 2 more").click()
    expect(other.locator(".panel.trouble li")).to_contain_text(
        ["junk: The file is not an image", "huge: The body is larger"]
    )


def test_hints_link_to_unsure_and_left_out_checks_and_spare_confirmed_ones(office, tabs):
    records = unsure("30.00", others=["80.00"]), unsure("20.00", others=["70.00"]), check("50.00")
    batch, (confirmed, doubtful, left_out) = stock(office.database, *records, expected_total="100")
    decide(office, confirmed, values={"amount": "30"})
    decide(office, left_out, verdict="rejected")
    page = tabs.open(office, f"batch/{batch}")
    expect(page.locator(".hints li")).to_have_text(
        [
            "It would balance if 20.00.png were 70.00, not 20.00.",
            "It would balance if 50.00.png (50.00) were counted too.",
        ]
    )
    page.locator(".hints a").first.click()
    page.wait_for_url(f"**/item/{doubtful}")
    office.patch(f"/v1/batches/{batch}", json={"expected_total": "20"})  # leaving out the confirmed one would do
    page.go_back()
    expect(page.locator(".hints li")).to_have_text(["No other reading of one or two checks closes the gap."])


def test_a_batch_is_renamed_found_closed_reopened_and_deleted(office, tabs):
    stock(office.database, check("1234.50", payer="Zoë O'Neil", check_number="0815"), unsure("2.00", payer="Al"))
    page = tabs.open(office)
    expect(page.locator(".batches tbody td")).to_contain_text(
        ["Monday", str(datetime.date.today().year), "Al and 1 other", "2", "1,236.50 USD", "1 to review"]
    )
    for query in ("zoe oneil", "$1,234.5", "815"):
        page.get_by_role("searchbox").fill(query)
        press(page, "Enter")
        expect(page.locator("main h1")).to_contain_text(query)
        expect(page.locator("tr.item .title a")).to_have_text(["Zoë O'Neil", "Monday"])
    page.get_by_role("link", name="Monday").click()
    page.get_by_label("Batch name").fill("Gala")
    press(page, "Enter")
    expect(page.locator("main h1")).to_have_text("Gala")
    page.get_by_role("button", name="Close").click()
    page.get_by_role("button", name="Close the batch").click()
    expect(page.locator("main h1")).to_have_text("Gala Closed")
    page.get_by_role("link", name="Al", exact=True).click()
    on_the_desk(page, "2.00")
    press(page, "Enter")
    asked(page, "Clerk closed this batch")
    press(page, "Escape", "Alt+s")
    page.get_by_role("button", name="Reopen").click()
    expect(page.get_by_role("link", name="Review 1")).to_be_visible()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete the batch").click()
    expect(page.get_by_text("Drop checks here")).to_be_visible()
    assert office.get("/v1/batches").json()["batches"] == []


def test_the_pages_pass_axe_and_fit_a_phone(office, tabs):
    records = unsure("20.00", others=["70.00"], payer="Ann " * 30), check("20.00"), check("5.00")
    batch, (_, _, left_out) = stock(office.database, *records, expected_total="70")
    decide(office, left_out, verdict="rejected")
    office.post(f"/v1/batches/{batch}/refusals", json={"file": "x" * 100, "cause": "It is too large."})
    page, axe = tabs.open(office), Axe()

    def look(view, landmark, scheme):
        page.evaluate(f"location.hash = '#/{view}'")
        expect(page.locator(landmark).first).to_be_visible()
        page.emulate_media(color_scheme=scheme)
        assert not (found := axe.run(page)).violations_count, found.generate_report()
        page.set_viewport_size({"width": 360, "height": 740})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
        page.set_viewport_size(DESKTOP)

    look("", ".batches", "light")
    look(f"batch/{batch}", ".hints", "light")
    look("search/ann", ".search tr.item", "dark")
    look("review", "[data-picture=ready]", "dark")
    press(page, "Enter")
    expect(page.locator(".twin")).to_be_visible()
    press(page, "Alt+x")
    look("review", ".prompt", "light")
    with page.expect_event("load"):  # signing out loads the page anew
        page.get_by_text("Sign out").click()
    look("", "#sign-in", "light")


def test_signing_out_and_expiry_reach_every_tab_and_download(serve, database, tabs, monkeypatch):
    client = serve(credentials=Credentials(api_key="sesame"))
    batch, _ = stock(database, unsure("20.00"))
    expect((books := tabs.open(client, f"batch/{batch}", password="sesame")).locator(".sum")).to_be_visible()
    on_the_desk(desk := tabs.open(client, "review"), "20.00")
    press(desk, *"21")
    books.get_by_text("Sign out").click()
    expect(desk.locator("#sign-in")).to_be_visible()
    expect(desk.locator(".keying")).to_be_hidden()
    sign_in(books, "Clerk", "sesame")
    on_the_desk(desk, "21")
    expect(books.locator(".sum")).to_be_visible()

    def expire(route):  # no sooner, or a tab's own refresh may notice it before the click
        with database.writing() as connection:
            connection.execute(update(tables.sign_ins).values(expires_at=time.time()))
        route.continue_()

    books.route(lambda url: "/results?" in url, expire, times=1)
    with books.expect_download() as started:
        books.get_by_text("Download CSV").click()
        sign_in(books, "Clerk", "sesame")
    assert rows_of(started.value.path().read_bytes())[0]["value"] == "20.00"
    with database.writing() as connection:
        connection.execute(update(tables.sign_ins).values(expires_at=time.time() + 1))
    books.reload()
    expect(books.locator("#sign-in")).to_be_visible()  # with nothing asked of the server by the person


def test_the_api_docs_work_offline(office, tabs):
    page = tabs.open(office)
    page.get_by_role("link", name="API").click()
    expect(page.locator("[data-path='/v1/checks']")).to_be_visible()
