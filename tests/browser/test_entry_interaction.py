"""Copying, folded tables, the slider's history, touch input and printing of an entry, tested in Chromium."""

import pytest
from harness import Project, format_entry_toml
from playwright.sync_api import expect

CLIPBOARD_PERMISSIONS = ["clipboard-read", "clipboard-write"]
PHONE_OPTIONS = {"width": 360, "has_touch": True, "is_mobile": True}
ARTICLE = r"""The risk $\risk$ is small.

Another paragraph.

| Score | Precision | Recall |
| --- | --- | --- |
| $F_1$ | 0.920 | 0.736 |
| $F_2$ | 0.824 | 0.764 |
"""


@pytest.fixture(scope="module")
def site_directory(tmp_path_factory):
    """Build a site whose entry "risk" has a macro, a table with formulas, and a long and wide results table."""
    project = Project(tmp_path_factory.mktemp("interaction"))
    rows = [[f"run{column}" for column in range(14)], *([f"0.{row}2345", "1.5e-05"] * 7 for row in range(10, 50))]
    project.write_file("lab/runs.csv", "".join(",".join(row) + "\n" for row in rows))
    project.write_file("notes/risk-text.md", ARTICLE)
    settings = '[site]\ntitle = "Seed Atlas"\nurl = "https://example.org/"\n[repos]\nlab = "lab"\n'
    keys = (
        r"equation = '\risk = a + b + c + d + e + f + g + h'",
        'article = "risk-text"',
        'results = [{ repo = "lab", file = "runs.csv" }]',
    )
    formula_parts = r", \qquad ".join(f"{name} = a + b + c + d" for name in "xyz")
    project.write_file("notes/parts.md", f"$${formula_parts}$$\n\n$${formula_parts} \\tag{{1}}$$\n")
    project.write_file(
        "entries.toml", settings + "[macros]\nrisk = '\\mathcal{R}'\n" + format_entry_toml("risk", *keys)
    )
    project.run_command("build")
    return project.site_directory


def read_clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def copy_between(page, start_selector, end_selector):
    page.evaluate(
        """selectors => {
          const [start, end] = selectors.map(selector => document.querySelector(selector));
          getSelection().setBaseAndExtent(start, 0, end, end.childNodes.length);
        }""",
        [start_selector, end_selector],
    )
    page.keyboard.press("ControlOrMeta+c")
    return read_clipboard(page)


def test_copied_tex_has_macros_expanded(open_page, site_directory):
    page = open_page("risk", site_directory, permissions=CLIPBOARD_PERMISSIONS)
    page.locator(".infobox .math-display").hover()
    page.get_by_role("button", name="Copy TeX").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert read_clipboard(page) == r"\mathcal{R} = a + b + c + d + e + f + g + h"
    text = copy_between(page, ".essay p", ".essay p + p")
    assert text == "The risk $\\mathcal{R}$ is small.\n\nAnother paragraph."


@pytest.mark.parametrize(
    ("start_selector", "end_selector", "expected_text"),
    [
        ("th", "tbody tr + tr", "Score\tPrecision\tRecall\n$F_1$\t0.920\t0.736\n$F_2$\t0.824\t0.764"),
        ("tbody td", "tbody td:last-child", "$F_1$\t0.920\t0.736"),
    ],
)
def test_copied_table_with_formulas_keeps_its_cells(
    open_page, site_directory, start_selector, end_selector, expected_text
):
    page = open_page("risk", site_directory, permissions=CLIPBOARD_PERMISSIONS)
    assert copy_between(page, f".essay {start_selector}", f".essay {end_selector}").strip() == expected_text
    html = page.evaluate("async () => (await (await navigator.clipboard.read())[0].getType('text/html')).text()")
    assert "<table" in html and "<math" in html


def test_slider_agrees_with_its_readings_after_back(open_page):
    page = open_page("sorting")
    page.get_by_role("slider").press("End")
    page.locator(".brand").click()
    page.wait_for_url("**/index.html")
    page.go_back()
    stop_readings = page.get_by_role("slider").evaluate(
        """async input => {
          await new Promise(requestAnimationFrame);
          return JSON.parse(input.dataset.stops)[input.value][0];
        }"""
    )
    assert page.locator(".readings dd").all_text_contents() == stop_readings


def test_tap_on_a_formula_shows_the_copy_button_below_it_and_copies_nothing(open_page, site_directory):
    page = open_page("risk", site_directory, permissions=CLIPBOARD_PERMISSIONS, **PHONE_OPTIONS)
    page.evaluate("navigator.clipboard.writeText('unchanged')")
    display = page.locator(".infobox .math-display")
    for _ in range(2):
        display.tap(position={"x": display.bounding_box()["width"] - 20, "y": 12})
    assert read_clipboard(page) == "unchanged"
    button, formula_box = display.get_by_role("button"), display.locator("math").bounding_box()
    assert button.bounding_box()["y"] >= formula_box["y"] + formula_box["height"] - 1
    button.tap()
    expect(button).to_have_text("Copied")


def test_contents_are_reachable_from_the_end_of_a_page_on_a_phone(open_page):
    page = open_page("sorting", **PHONE_OPTIONS)
    page.locator("#status").scroll_into_view_if_needed()
    summary, link = page.locator(".contents summary"), page.locator(".contents").get_by_text("Conditions")
    expect(summary).to_be_in_viewport(ratio=1)
    summary.tap()
    link.tap()
    expect(page.locator("#conditions")).to_be_in_viewport()
    expect(link).to_be_hidden()
    summary.tap()
    page.keyboard.press("Escape")
    expect(link).to_be_hidden()


def test_long_table_is_folded_and_opens_for_a_text_fragment(open_page, site_directory):
    page = open_page("risk", site_directory)
    cell = page.get_by_text("0.492345").first
    expect(page.get_by_text("Table of 40 rows")).to_be_visible()
    expect(cell).to_be_hidden()
    url = page.url
    page.goto("about:blank")
    page.goto(f"{url}#:~:text=0.492345")
    expect(cell).to_be_in_viewport()


def test_printed_entry_names_its_site_and_has_every_number_on_one_line(open_page, site_directory):
    page = open_page("risk", site_directory, width=627)
    page.evaluate("document.fonts.ready")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    expect(page.locator(".brand")).to_be_visible()
    expect(page.get_by_text("https://example.org/risk.html").first).to_be_visible()
    expect(page.locator("nav:visible, button:visible, input:visible, .cite pre:visible")).to_have_count(0)
    line_counts = page.locator(".long-table td").evaluate_all(
        """cells => cells.map(cell => {
          const range = new Range();
          range.selectNodeContents(cell);
          return range.getClientRects().length;
        })"""
    )
    assert line_counts == [1] * 40 * 14
    assert page.evaluate("document.documentElement.scrollWidth") == 627


def test_formula_with_several_parts_is_stacked_only_while_it_overflows(open_page, site_directory):
    page = open_page("parts", site_directory, width=360)
    expect(page.locator(".stacked > mtr")).to_have_count(6)
    assert page.locator(".math-display").evaluate_all("all => all.every(box => box.scrollWidth <= box.clientWidth)")
    assert page.locator(".stacked > mtr").first.text_content() == "x=a+b+c+d,"
    page.set_viewport_size({"width": 1280, "height": 800})
    expect(page.locator(".stacked")).to_have_count(0)
    expect(page.locator('mspace[width="2em"]')).to_have_count(4)


def test_long_site_title_has_the_full_width_of_a_phone_and_is_shown_once(open_page, site_directory):
    page = open_page("risk", site_directory, width=360)
    brand = page.locator(".brand")
    line_height = brand.bounding_box()["height"]
    brand.evaluate("brand => brand.textContent = 'The Complete Atlas of Seeds'")
    assert brand.bounding_box()["height"] == line_height
    expect(page.locator(".crumbs a").first).to_be_hidden()
