"""What an open page keeps and refreshes when `serve` updates it, stops or restarts."""

import re

import pytest
from harness import format_entry_toml
from playwright.sync_api import expect

TIMEOUT_MS = 30_000
PARAGRAPHS = "".join(f"Paragraph {number}.\n\n" for number in range(80))
CALLOUTS = f"""> [!note]- Proof
> First proof.

> [!note]- Proof
> Second proof.
>
> > [!tip]- Nested
> > Inner text.

> [!note]+ Remark
> Open in the source.

<details><summary>Long</summary>

{PARAGRAPHS}</details>

Last paragraph, see [[rate]].
"""
LIST_OPEN_DETAILS = """[...document.querySelectorAll('.prose details[open]')]
    .map((details) => details.querySelector(':scope > summary + p').textContent)"""


@pytest.fixture
def start_server(project, spawn_command):
    """Write a project, and return a function that starts `serve` on `port` and returns (process, port)."""
    project.write_file("entries.toml", format_entry_toml("rate", definition="The zold definition."))
    project.write_file("notes/page.md", CALLOUTS)
    project.write_file("notes/zebra.md", "Stripes.")

    def start_and_read_port(port=0):
        process = spawn_command("serve", "--port", str(port))
        line = next(line for line in process.stdout if line.startswith("Serving"))
        return process, int(re.search(r":(\d+)/", line)[1])

    return start_and_read_port


@pytest.fixture
def page(browser):
    with browser.new_page() as browser_page:
        yield browser_page


def open_note(page, port):
    """Open the note and set `window.reloadMarker`, which a reload clears."""
    page.goto(f"http://127.0.0.1:{port}/page.html")
    page.evaluate("window.reloadMarker = true")


def change_view_state(page):
    """Toggle four `<details>`, enter a search query and scroll into the longest `<details>`."""
    for index in (1, 2, 3, 4):
        page.locator(".prose summary").nth(index).click()
    page.get_by_role("combobox").fill("stripes")
    page.get_by_role("option").wait_for()
    page.evaluate("scrollTo({ top: 1500, behavior: 'instant' })")


def assert_view_state_is_preserved(page):
    page.wait_for_load_state()
    expect(page.get_by_role("option")).to_contain_text("Stripes.", timeout=TIMEOUT_MS)
    expect(page.get_by_role("combobox")).to_be_focused()
    assert page.get_by_role("combobox").input_value() == "stripes"
    assert page.evaluate(LIST_OPEN_DETAILS) == ["Second proof.", "Inner text.", "Paragraph 0."]
    assert page.evaluate("scrollY") == pytest.approx(1500, abs=5)


@pytest.mark.parametrize("requires_reload", [False, True])
def test_update_keeps_details_query_and_scroll_position(project, start_server, page, requires_reload):
    if requires_reload:
        project.write_file("templates/html/footer.html", "<script></script>")
    open_note(page, start_server()[1])
    change_view_state(page)
    project.write_file("notes/page.md", CALLOUTS + "\nzadded\n")
    page.get_by_text("zadded").wait_for()
    assert_view_state_is_preserved(page)
    assert page.evaluate("!window.reloadMarker") == requires_reload


def test_open_callout_is_matched_after_insertion_and_edits(project, start_server, page):
    open_note(page, start_server()[1])
    page.locator(".prose summary").nth(1).click()
    project.write_file("notes/page.md", "> [!note]- Proof\n> zinserted\n\n" + CALLOUTS)
    page.get_by_text("zinserted").wait_for(state="attached")
    assert page.evaluate(LIST_OPEN_DETAILS) == ["Second proof.", "Open in the source."]
    project.replace_in_file("notes/page.md", "Proof\n> Second proof.", "Sketch\n> zedited")
    page.get_by_text("zedited").wait_for(state="attached")
    assert page.evaluate(LIST_OPEN_DETAILS) == ["zedited", "Open in the source."]
    project.replace_in_file("notes/page.md", "+ Remark", "- zfolded")
    page.get_by_text("zfolded").wait_for()
    assert page.evaluate(LIST_OPEN_DETAILS) == ["zedited"]


def test_open_search_results_follow_an_edit_and_a_rename(project, start_server, page):
    open_note(page, start_server()[1])
    page.get_by_role("combobox").fill("stripes")
    result = page.get_by_role("option")
    expect(result).to_have_attribute("href", re.compile("/zebra.html"), timeout=TIMEOUT_MS)
    project.write_file("notes/zebra.md", "Stripes, zedited.")
    expect(result).to_contain_text("zedited", timeout=TIMEOUT_MS)
    assert page.evaluate("window.reloadMarker")
    (project.root / "notes/zebra.md").rename(project.root / "notes/okapi.md")
    expect(result).to_have_attribute("href", re.compile("/okapi.html"), timeout=TIMEOUT_MS)


def test_renamed_page_links_its_new_address_and_returns_when_restored(project, start_server, page):
    open_note(page, start_server()[1])
    (project.root / "notes/page.md").rename(project.root / "notes/new page.md")
    notice = page.get_by_role("alert")
    expect(notice).to_contain_text("This page was renamed", timeout=TIMEOUT_MS)
    expect(notice.get_by_role("link")).to_have_attribute("href", re.compile(r"^/new(%20|-)page\.html$"))
    project.write_file("notes/page.md", "zrestored")
    page.get_by_text("zrestored").wait_for()
    expect(notice).to_have_count(0)


def test_link_preview_follows_an_edit(project, start_server, page):
    open_note(page, start_server()[1])
    link = page.locator(".prose a.internal")
    link.hover()
    expect(page.get_by_role("tooltip")).to_contain_text("zold", timeout=TIMEOUT_MS)
    page.mouse.move(0, 0)
    page.get_by_role("tooltip").wait_for(state="hidden")
    page.evaluate("addEventListener('encyclopedia:search-index', () => window.isIndexUpdated = true)")
    project.replace_in_file("entries.toml", "zold", "znew")
    page.wait_for_function("window.isIndexUpdated")
    link.hover()
    expect(page.get_by_role("tooltip")).to_contain_text("znew", timeout=TIMEOUT_MS)


def test_stopped_server_is_shown_and_page_reconnects(project, start_server, page):
    process, port = start_server()
    open_note(page, port)
    change_view_state(page)
    process.terminate()
    process.wait()
    expect(page.get_by_role("alert")).to_contain_text("The preview server has stopped", timeout=TIMEOUT_MS)
    project.write_file("notes/page.md", CALLOUTS + "\nzadded\n")
    start_server(port)
    page.get_by_text("zadded").wait_for()
    assert_view_state_is_preserved(page)
    assert page.get_by_role("alert").count() == 0


def test_expanded_warning_panel_stays_open(project, start_server, page):
    project.write_file("notes/zebra.md", "[[zfirst]]")
    open_note(page, start_server()[1])
    page.locator("encyclopedia-diagnostics summary").click()
    project.write_file("notes/zebra.md", "[[zsecond]]")
    page.locator("encyclopedia-diagnostics pre", has_text="zsecond").wait_for(state="visible")
