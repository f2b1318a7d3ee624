"""The layout of Mermaid diagrams on a phone, on a desktop, in the dark scheme and in print."""

from importlib.util import find_spec

import pytest
from harness import require_dependency


@pytest.fixture
def phone_page(project, browser):
    """Return a phone-sized page in the dark scheme that shows a wide diagram."""
    require_dependency(find_spec("merman"), "merman is not installed")
    project.write_file("entries.toml", "")
    project.write_file("notes/page.md", f"```mermaid\ngraph LR\n{' --> '.join('ABCDEFGH')}\n```\n")
    project.run_command("build")
    with browser.new_page(viewport={"width": 360, "height": 700}, color_scheme="dark") as page:
        page.goto((project.site_directory / "page.html").as_uri())
        yield page


def test_wide_diagram_scrolls_at_a_legible_size(phone_page):
    assert phone_page.evaluate("document.documentElement.scrollWidth") == 360
    assert phone_page.locator(".diagram text").first.bounding_box()["height"] >= 9
    svg = phone_page.get_by_role("img", name="A; B; C")
    assert svg.evaluate("svg => getComputedStyle(svg).backgroundColor") == "rgb(244, 240, 230)"


def test_wide_diagram_fits_the_printed_page(phone_page):
    phone_page.emulate_media(media="print")
    assert phone_page.locator(".diagram > svg").bounding_box()["width"] <= 360


@pytest.mark.parametrize(("viewport_width", "expected_scrolling"), [(950, True), (1280, False)])
def test_wide_diagram_extends_into_the_margins_of_a_desktop(phone_page, viewport_width, expected_scrolling):
    phone_page.set_viewport_size({"width": viewport_width, "height": 700})
    diagram = phone_page.locator(".diagram")
    box, column_width = diagram.bounding_box(), phone_page.locator("main").bounding_box()["width"]
    assert box["width"] > column_width + 100
    assert box["x"] >= 0 and phone_page.evaluate("document.documentElement.scrollWidth") == viewport_width
    assert diagram.evaluate("diagram => diagram.scrollWidth > diagram.clientWidth") == expected_scrolling
