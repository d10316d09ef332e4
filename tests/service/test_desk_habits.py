"""No habit, hurry or outage decides a check. Each test is one way in which a clerk's hands get ahead of their eyes."""

import re

import pytest
from browsing import (
    DESKTOP,
    asked,
    choose,
    decide,
    download,
    drop,
    held_back,
    key_in,
    on_the_desk,
    outcomes,
    press,
    saved,
)
from made_deposits import BANK, read_as, slip
from playwright.sync_api import expect
from serving import scan
from stocking import check, stock, stock_with_backs, unsure
from x9_checker import parse

from checkreader.app.inputs.settings import load_settings
from checkreader.app.schema.options import Options
from checkreader.service.store.intake import Rules

pytestmark = pytest.mark.slow


def go(page, view):
    page.evaluate(f"location.hash = '#/{view}'")


def test_enter_does_not_count_an_unsigned_check_or_choose_between_two_amounts(desk):
    mismatch = check("30.00", "amount_mismatch", legal_amount="80.00")
    on_the_desk(page := desk(check("20.00", "unsigned", signature=False), mismatch), "20.00")
    press(page, "Enter", "Enter")
    asked(page, "No signature was found. Count it all the same?")
    press(page, "Alt+k")
    on_the_desk(page, "30.00")
    press(page, "Enter", "Enter")
    asked(page, "the words say 80.00. Which is it?")
    press(page, "Alt+g")
    saved(page, "Saved", "Saved")
    assert [(item["value"], item["flags"]) for item in page.items()] == [("20.00", ["unsigned"]), ("80.00", [])]


def test_a_second_enter_within_a_moment_is_ignored(desk):
    on_the_desk(page := desk(unsure("20.00"), unsure("30.00")), "20.00")
    page.wait_for_load_state("networkidle")
    keys = page.context.new_cdp_session(page)
    for moment in (2e9, 2e9 + 0.06):  # the events' own times, so that a slow machine makes no difference
        keys.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": "Enter", "timestamp": moment})
    saved(page, "Saved")
    on_the_desk(page, "30.00")
    assert outcomes(page) == [("confirmed", "20.00"), ("waiting", "30.00")]


def test_an_item_that_was_left_out_stays_out_and_keeps_its_split(desk):
    on_the_desk(page := desk(unsure("20.00"), unsure("30.00")), "20.00")
    press(page, "Alt+n", *"Roof", "Tab", "5", "Tab", *"Food")
    key_in(page, "fund", "General")
    press(page, "Enter")
    expect(page.locator(".keying [role=alert]")).to_contain_text("A split check has no fund of its own")
    page.locator("[name=fund]").fill("")
    press(page, "Enter")
    on_the_desk(page, "30.00")
    press(page, "PageUp", "Alt+x", "3")
    saved(page, "Saved", "Replaced")
    press(page, "PageUp")
    on_the_desk(page, "20.00")
    press(page, "Enter", "Enter")
    asked(page, "It was left out")
    assert outcomes(page)[0] == ("rejected", None)
    press(page, "Alt+k")
    saved(page, "Saved", "Replaced", "Replaced")
    assert page.items()[0]["splits"] == [{"fund": "Roof", "amount": "5.00"}, {"fund": "Food", "amount": "15.00"}]


def test_of_two_desks_one_has_the_last_check_and_overruling_is_asked_for(office, tabs):
    _, (_, last) = stock(office.database, unsure("20.00"), unsure("30.00"))
    on_the_desk(first := tabs.open(office, "review", "Ann"), "20.00")
    on_the_desk(second := tabs.open(office, "review", "Bob"), "30.00")
    press(first, "Enter")
    asked(first, "Another desk has this check open")
    press(second, *"31", "Enter")
    saved(second, "Saved")
    press(first, "Escape", *"32", "Enter")
    asked(first, "Bob changed this item")
    press(first, "Escape")
    on_the_desk(first, "32")
    press(first, "Enter")
    asked(first, "Bob has decided this: 31.00. Overrule that?")
    assert office.get(f"/v1/items/{last}").json()["value"] == "31.00"
    press(first, "Alt+k")
    saved(first, "Saved", "Not saved", "Saved")
    assert office.get(f"/v1/items/{last}").json()["value"] == "32.00"


def test_adding_a_back_does_not_hide_anothers_decision(desk, office):
    on_the_desk(page := desk(unsure("20.00")), "20.00")
    decide(office, page.items()[0]["id"], values={"amount": "25"})
    choose(page, page.get_by_role("button", name="Add the back"), "back.png", scan(100, "back"))
    expect(page.locator(".sides")).to_contain_text("Back: back.png")
    key_in(page, "amount", "20")
    press(page, "Enter")
    asked(page, "api changed this item")
    assert outcomes(page) == [("confirmed", "25.00")]


def test_undo_takes_back_the_open_check_and_none_of_another_batch(desk, office):
    on_the_desk(page := desk(*map(unsure, ("20.00", "30.00", "40.00"))), "20.00")
    for amount in ("30.00", "40.00"):
        press(page, "Enter")
        on_the_desk(page, amount)
    press(page, "PageUp", "PageUp", "Alt+u")
    saved(page, "Saved", "Undone")
    other, (decided, _) = stock(office.database, unsure("50.00"), unsure("60.00"))
    decide(office, decided, values={"amount": "55"})
    go(page, f"review/{other}")
    on_the_desk(page, "60.00")
    press(page, "Alt+u")
    asked(page, "nothing to undo")
    go(page, f"item/{decided}")
    on_the_desk(page, "55.00")
    press(page, "Alt+u")
    on_the_desk(page, "50.00")
    assert [state for state, _ in outcomes(page)] == ["waiting", "confirmed", "waiting"]


def test_a_sampled_check_tells_of_its_mismatch_without_the_amounts(desk):
    record = check("731.00", "amount_mismatch", name="a.png", legal_amount="781.00", flags=["no_payee"])
    on_the_desk(page := desk(record, rules=Rules(review_share=1)), "")
    expect(page.locator(".reason")).to_have_text(["The amounts on the check differ."])
    expect(page.locator(".remark")).to_contain_text(["Drawn at random", "payee line is blank"])
    expect(page.locator(".keying")).not_to_contain_text(re.compile("7[38]1"))


def test_an_amount_that_was_not_issued_and_an_unknown_currency_are_questioned(desk, office):
    office.put("/v1/tables/issued", content=b"check_number,amount\n101,20.00").raise_for_status()
    on_the_desk(page := desk(read_as("20.00", "low_confidence")), "20.00")
    press(page, *"26", "Enter")
    asked(page, "was issued for 20.00, and reads 26.00")
    press(page, "Escape")
    key_in(page, "amount", "20")
    key_in(page, "currency", "uds")
    press(page, "Enter")
    asked(page, "knows no currency UDS")
    assert outcomes(page) == [("waiting", "20.00")]


def test_the_slip_is_saved_on_closing_and_tells_of_a_missing_check(office, tabs):
    batch, _ = stock(office.database, check("100.00", others=["300.00"]))
    page = tabs.open(office, f"batch/{batch}")
    page.get_by_label("Slip total").fill("300")
    page.get_by_label("Slip count").fill("2")
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_contain_text("does not balance")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".hints li")).to_have_text(["A check of 200.00 is missing."])


def test_the_desk_goes_on_after_an_outage(desk):
    on_the_desk(page := desk(unsure("20.00"), unsure("30.00")), "20.00")
    page.wait_for_load_state("networkidle")
    page.route("**/v1/**", lambda route: route.abort())
    press(page, "Enter")
    expect(page.locator("#unsaved")).to_contain_text("not saved yet")
    press(page, *"31", "Enter")
    asked(page, "not saved yet")
    page.unroute("**/v1/**")
    on_the_desk(page, "31")
    press(page, "Enter")
    saved(page, "Saved", "Saved")
    assert outcomes(page) == [("confirmed", "20.00"), ("confirmed", "31.00")]


def test_unsent_decisions_and_typing_survive_a_reload_and_each_check_opens_at_its_top(desk):
    on_the_desk(page := desk(unsure("20.00"), unsure("30.00")), "20.00")
    page.set_viewport_size({"width": 1366, "height": 400})
    page.route("**/decision", lambda route: route.abort())
    key_in(page, "note", "far down")
    assert page.evaluate("scrollY") > 0
    press(page, "Enter")
    on_the_desk(page, "30.00")
    assert page.evaluate("scrollY") == 0
    page.set_viewport_size(DESKTOP)
    press(page, *"31")
    page.once("dialog", lambda dialog: dialog.accept())
    page.reload()
    saved(page, "Saving…")
    page.unroute("**/decision")
    saved(page, "Saved")
    on_the_desk(page, "31")
    assert outcomes(page) == [("confirmed", "20.00"), ("waiting", "30.00")]


def test_an_unfit_item_opens_at_its_cause_and_the_list_waits(serve, database, tabs):
    client = serve(office=load_settings({"bank": BANK}))
    batch, _ = stock_with_backs(database, read_as("1.00", flags=["stale_date"]), read_as("2.00", serial="7", sure=0.5))
    page = tabs.open(client, f"batch/{batch}")
    page.get_by_label("Deposit date").fill("2026-03-09")
    page.get_by_role("button", name="Cash letter").click()
    for left, field, cause in ((2, "date", "too old"), (1, "micr", "may be misread")):
        expect(page.locator(".downloads .trouble a")).to_have_count(left)
        page.locator(".downloads .trouble a").first.click()
        expect(page.locator(".reason")).to_contain_text(cause)
        expect(page.locator(f"[name={field}]")).to_be_focused()
        expect(page.locator("[data-picture=ready]")).to_be_visible()
        press(page, "Enter")
        if field == "date":
            asked(page, "Count it all the same?")
            press(page, "Alt+k")
        expect(page.get_by_label("Deposit date")).to_have_value("2026-03-09")
    assert parse(download(page, "Cash letter"))[1]["business date"] == "20260309"
    expect(page.locator(".letters li")).to_contain_text(["2 checks, 3.00. Clerk"])
    expect(page.locator("tr.item .state")).to_contain_text(["Sent", "Sent"])


def test_backs_after_a_stack_of_fronts_wait_for_a_person_to_pair_them(office, tabs):
    backs = [slip("back", f"{name}.png", endorsed=True) for name in "cd"]
    fronts = [read_as(f"{number}.00", serial=f"{number}") for number in (1, 2)]
    _, (first, *_) = stock(office.database, *fronts, *backs, rules=Rules(options=Options(duplex=True)))
    on_the_desk(page := tabs.open(office, f"item/{first}"), "1.00")
    page.get_by_role("button", name="Choose a loose back").click()
    page.get_by_role("button", name="c.png").click()
    expect(page.locator(".sides")).to_contain_text("Back: c.png")
    items = office.get("/v1/items?order=newest").json()["items"]
    assert [(item["state"], bool(item["record"]["back"])) for item in reversed(items)] == [
        ("accepted", True), ("accepted", False), ("rejected", False), ("waiting", False),
    ]  # fmt: skip


def test_an_upload_that_was_cut_off_names_what_never_came(office, tabs):
    page = tabs.open(office, before=lambda page: held_back(page, "**/checks?*"))
    with page.expect_request("**/checks?*"):
        drop(page, first=scan(10), second=scan(20))
    other = tabs.open(office, page.url.partition("#/")[2], name="Bookkeeper")
    expect(other.locator(".awaited")).to_contain_text("first, second")
    drop(other, first=scan(10))
    expect(other.locator(".awaited h2")).to_have_text("1 file has not come")
    page.once("dialog", lambda dialog: dialog.accept())
