"""Interactive behaviour and layout of pages, tested in Chromium."""

import pytest
from playwright.sync_api import expect

PAGE_ADDRESSES = [
    "index",
    "sorting",
    "yield",
    "guide/fieldwork",
    "special/status",
    "special/concordance",
    "special/all",
]


def read_sweep_values(page):
    return dict(zip(*(page.locator(f".readings {tag}").all_text_contents() for tag in ("dt", "dd")), strict=True))


def test_link_preview_opens_on_hover_and_focus_and_closes_on_escape(open_page):
    page = open_page("guide/fieldwork")
    link, tooltip = page.locator(".text a.internal").first, page.get_by_role("tooltip")
    link.hover()
    expect(tooltip).to_contain_text("Passing seed over a sieve")
    tooltip.hover()
    page.wait_for_timeout(300)
    expect(tooltip).to_contain_text("instrument")
    expect(tooltip).to_be_visible()
    page.mouse.move(0, 0)
    expect(tooltip).to_be_hidden()
    link.focus()
    expect(link).to_have_attribute("aria-describedby", "site:preview")
    page.keyboard.press("Escape")
    expect(tooltip).to_be_hidden()


def test_slider_shows_precomputed_values(open_page):
    page = open_page("sorting")
    marker = page.locator(".sweep .marker").first
    assert (read_sweep_values(page)["Threshold"], read_sweep_values(page)["Precision"]) == ("0.5", "0.750")
    page.get_by_role("slider").focus()
    old_box = marker.bounding_box()
    page.get_by_role("slider").press("ArrowRight")
    assert list(read_sweep_values(page).values()) == ["0.7", "2", "1", "1", "2", "0.667", "0.667", "0.333", "0.667"]
    new_box = marker.bounding_box()
    assert new_box["x"] < old_box["x"] and new_box["y"] > old_box["y"]
    assert "Recall 0.667" in page.get_by_role("slider").get_attribute("aria-valuetext")


def test_keyboard_reaches_skip_link_and_table_of_contents(open_page):
    page = open_page("sorting")
    page.keyboard.press("Tab")
    expect(page.locator(".skip:focus")).to_be_in_viewport()
    for key in ("Enter", "Tab", "Tab", "Tab"):
        page.keyboard.press(key)
    expect(page.locator(".contents :focus")).to_have_text("Conditions")
    page.keyboard.press("Enter")
    expect(page.locator("#conditions")).to_be_in_viewport()
    expect(page.locator(".contents [aria-current]")).to_have_count(1)


def test_tex_and_bibtex_are_copied_to_the_clipboard(open_page):
    page = open_page("sorting", permissions=["clipboard-read", "clipboard-write"])

    def read_clipboard():
        return page.evaluate("navigator.clipboard.readText()")

    page.locator(".infobox .math-display").first.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(":focus")).to_have_text("Copied")
    assert read_clipboard() == r"Q = \oint_0^1 x \, dx"
    page.locator(".field", has_text="passes once").select_text()
    page.keyboard.press("ControlOrMeta+c")
    assert read_clipboard() == "Each seed passes once, so $n$ is fixed."
    page.get_by_text("Cite this entry").click()
    page.get_by_role("button", name="Copy BibTeX").click()
    expect(page.locator(".cite pre + button")).to_have_text("Copied")
    assert read_clipboard().startswith("@misc{sorting,\n")


@pytest.mark.parametrize("javascript_enabled", [True, False])
def test_no_page_overflows_a_phone_viewport(open_page, specimen_project, javascript_enabled):
    page = open_page("index", width=360, java_script_enabled=javascript_enabled)
    for address in [*PAGE_ADDRESSES, "special/ledger", "special/provenance", "special/letters", "404"]:
        page.goto((specimen_project.site_directory / f"{address}.html").as_uri())
        assert (address, page.evaluate("document.documentElement.scrollWidth")) == (address, 360)


def test_wide_elements_scroll_horizontally(open_page):
    page = open_page("guide/fieldwork", width=360)
    for selector in ("math.scrolls", ".math-display:has-text('z')", ".table-scroll", "pre.highlight"):
        element = page.locator(selector)
        assert element.evaluate("box => { box.scrollLeft = 30; return [box.scrollLeft, box.tabIndex] }") == [30, 0]


def test_formulas_and_text_use_the_web_fonts(open_page):
    page = open_page("sorting")
    page.evaluate("document.fonts.ready")
    cdp_session = page.context.new_cdp_session(page)
    cdp_session.send("DOM.enable")
    cdp_session.send("CSS.enable")
    root_node_id = cdp_session.send("DOM.getDocument")["root"]["nodeId"]
    for selector, family in (("math mi", "Latin Modern Math"), ("h1", "Companion Serif")):
        node = cdp_session.send("DOM.querySelector", {"nodeId": root_node_id, "selector": selector})
        (font,) = cdp_session.send("CSS.getPlatformFontsForNode", node)["fonts"]
        # A copy installed on the machine has the same name, and is not "custom".
        assert (font["familyName"], font["isCustomFont"]) == (family, True)


def test_color_scheme_follows_the_system_until_toggled(open_page):
    page = open_page("sorting", color_scheme="dark")
    dark_background, light_background = "rgb(25, 26, 28)", "rgb(252, 250, 245)"
    expect(page.locator("html")).to_have_css("background-color", dark_background)
    page.get_by_role("button", name="Dark colours", pressed=True).click()
    page.reload()
    expect(page.locator("html")).to_have_css("background-color", light_background)


def test_content_is_usable_without_javascript(open_page):
    page = open_page("sorting", width=360, java_script_enabled=False)
    assert read_sweep_values(page)["Precision"] == "0.750"
    expect(page.locator(".sweep svg").first).to_be_visible()
    expect(page.locator("input:visible, button:visible")).to_have_count(0)
    page.locator(".contents summary").click()
    page.locator(".contents").get_by_text("Ledger").click()
    expect(page.locator("#ledger")).to_be_in_viewport()
    page.locator(".contents summary").click()
    page.get_by_text("Cite this entry").click()
    expect(page.locator(".cite pre")).to_be_visible()


def test_print_page_is_black_on_white_with_nothing_collapsed_or_clipped(open_page):
    page = open_page("special/all", width=627, color_scheme="dark")
    page.evaluate("document.fonts.ready")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("html")).to_have_css("color", "rgb(0, 0, 0)")
    expect(page.locator(".masthead:visible, input[type=range]:visible, button:visible")).to_have_count(0)
    expect(page.get_by_text("Sieve outdoors.")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 627


def test_operator_between_words_keeps_its_spacing(browser, project):
    project.write_file("entries.toml", "")
    project.write_file("notes/n.md", r"$$\frac{1}{\text{a} + \text{b}}$$")
    project.run_command("build")
    page = browser.new_page()
    page.goto((project.site_directory / "n.html").as_uri())
    word_box, plus_box = (page.locator(f"mfrac {tag}").first.bounding_box() for tag in ("mtext", "mo"))
    assert plus_box["x"] - word_box["x"] - word_box["width"] > 2
