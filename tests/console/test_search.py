"""Searching calls and knowledge."""

from playwright.sync_api import expect

from .browser import Console

HANDBOOK = "# Handbook 🙂\n\n## Hours\n\nWe open at nine.\n\n## Trampolines\n\nA torn trampoline is replaced free.\n"


def test_a_search_is_narrowed_by_place_and_filters_and_back_undoes_that(console: Console) -> None:
    page, hits = console.page, console.page.locator(".hits > li")
    console.server.api("POST", "/v1/knowledge?name=help%2Fhandbook.md", HANDBOOK.encode())
    console.server.send("bounce", "Is it about the trampoline?", "Yes, my trampoline is torn.")
    console.open("search", q="torn trampoline", customer="bounce", kind="turn")
    expect(hits).to_have_count(2)
    expect(hits.first.locator("mark")).to_have_text(["trampoline", "torn"])
    console.check_accessible()

    page.get_by_label("Said by").select_option("agent")
    expect(hits.locator(".statement")).to_have_text(["Is it about the trampoline?"])
    page.go_back()
    expect(hits).to_have_count(2)

    console.button("Clear filters").click()
    page.get_by_label("Knowledge").check()
    expect(hits.first).to_contain_text("help/handbook.md")
    hits.first.get_by_role("link").click()
    expect(page.locator("h1")).to_have_text("Handbook 🙂")
    expect(page.locator("mark.found")).to_contain_text("A torn trampoline is replaced free.")
    expect(page.locator("mark.found")).not_to_contain_text("nine")
    console.check_accessible()


def test_a_deep_search_that_cannot_answer_says_so_and_keeps_its_matches(console: Console) -> None:
    console.server.send("deep", "Hello.", "My harpsichord arrived out of tune.")
    console.open("search", q="what was wrong with the harpsichord", customer="deep")
    with console.page.expect_request("**/v1/search") as sent:
        console.page.get_by_label("With an answer").check()
    assert (sent.value.post_data_json or {})["depth"] == "deep"
    expect(console.page.locator(".notice")).to_contain_text("LLM")
    expect(console.page.locator(".hits > li").first).to_contain_text("out of tune")
