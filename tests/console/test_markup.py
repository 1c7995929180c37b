"""Whatever a caller says, or a file names, stays text on every page."""

from urllib.parse import quote

from playwright.sync_api import expect

from .browser import Console

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script><b>&amp;</b>"
CALL = "<i>a/b?c=1#d %2F+é🙂</i>"
CUSTOMER = '"><u>x&y/../z\\</u>'


def check_inert(console: Console, shown: str) -> None:
    console.settle()
    expect(console.page.locator("main")).to_contain_text(shown)
    expect(console.page.locator("main :is(img, script, b, u, i:not(:empty)), dialog :is(img, b, u)")).to_have_count(0)


def test_markup_in_words_ids_names_and_metadata_is_shown_as_it_is(console: Console) -> None:
    page, server = console.page, console.server
    turns = [
        {"role": "agent", "speaker": MARKUP, "text": "Who is calling?"},
        {
            "role": "customer",
            "text": f"My name is Petra Lindqvist. I'd like a refund for the marzipan {MARKUP} please.",
        },
    ]
    server.send(CALL, customer=CUSTOMER, turns=turns, metadata={MARKUP: MARKUP, "nested": {"list": [MARKUP]}})
    customer = f"/v1/customers/{quote(CUSTOMER, safe='')}"
    name = next(fact for fact in server.api("GET", f"{customer}/facts")["facts"] if fact["key"] == "name")
    server.api("POST", f"{customer}/facts/{name['id']}/correct", {"value": f"Petra {MARKUP}"})

    console.open("calls", customer=CUSTOMER)
    check_inert(console, CUSTOMER)
    page.get_by_role("link", name=CALL).click()
    expect(page.locator("h1")).to_have_text(CALL)
    expect(page.locator(".said").last).to_have_text(turns[1]["text"])
    expect(page.locator(".speaker").first).to_have_text(MARKUP)
    expect(console.card("Details")).to_contain_text(MARKUP + MARKUP)
    check_inert(console, MARKUP)
    console.check_accessible()

    page.get_by_role("link", name=CUSTOMER).click()
    expect(page.locator("h1")).to_have_text(f"Petra {MARKUP}")
    console.button("As text").click()
    expect(page.locator("dialog pre")).to_have_text(server.api("GET", f"{customer}/brief")["text"])
    check_inert(console, CUSTOMER)
    page.keyboard.press("Escape")

    page.locator(".page-header").get_by_role("link", name="Search").click()
    page.get_by_role("searchbox").fill(f"marzipan {MARKUP} (.*")
    page.get_by_role("searchbox").press("Enter")
    check_inert(console, f"marzipan {MARKUP}")
    page.locator(".hits .statement", has_text="marzipan").first.click()
    expect(page.locator("h1")).to_have_text(CALL)

    page.locator(".page-header").get_by_role("link", name="Review").click()
    expect(page.locator("h1")).to_have_text("Review a call")
    check_inert(console, turns[1]["text"])
    for section in ["customers", "overview"]:
        console.open(section)
        check_inert(console, CUSTOMER if section == "customers" else "Overview")


def test_the_policy_is_enforced_and_a_violation_would_fail_a_test(console: Console) -> None:
    console.open("calls")
    with console.page.expect_console_message(lambda message: message.text.startswith("violated")):
        refusal = console.page.evaluate(
            "() => { try { document.body.innerHTML = '<b>' } catch (it) { return it.name } }"
        )
    assert refusal == "TypeError"
    assert any("require-trusted-types-for" in fault for fault in console.faults)
    console.page.close()
    console.faults.clear()
