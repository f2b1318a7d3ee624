"""The pixels that Chromium and Firefox paint for formulas, and the fonts that a formula loads."""

import shutil
from io import BytesIO
from statistics import fmean

import pytest
from firefox_driver import launch_firefox
from harness import Project, require_dependency
from PIL import Image, ImageChops

# Wider than one of Chromium's raster tiles at every scale factor.
BASE = rf"\phantom{{{'xuvw' * 12}}}"
# Firefox stretches an accent to about ten letters.
ACCENT_BASE = r"\phantom{xuvwxuvw}"
STRETCHED_FORMULAS = [
    *(
        rf"\{side}{mark}{{{BASE}}}"
        for side in ("over", "under")
        for mark in ("line", "brace", "bracket", "paren", "leftarrow", "rightarrow")
    ),
    *(rf"\{command}{{{BASE}}}" for command in ("xrightarrow", "sout")),
    *(rf"\{command}{{{ACCENT_BASE}}}" for command in ("widehat", "widetilde", "widecheck", "utilde")),
]
ENCLOSURES = (r"\boxed", r"\enclose{roundedbox}", r"\enclose{circle}")
FORMULAS = [
    *STRETCHED_FORMULAS,
    *(rf"{command}{{\phantom{{MMMM}}}}" for command in ENCLOSURES),
    r"\rule{4em}{1em}",
    r"\mathcal{F}",
    r"\mathscr{F}",
]
BOUNDS_SCRIPT = """document.fonts.ready.then(() => [...document.querySelectorAll("math semantics > mrow")].map(row => {
  const box = row.getBoundingClientRect();
  return [box.left, box.top - 6, box.right, box.bottom + 6];
}))"""
VIEWPORT_WIDTH, VIEWPORT_HEIGHT = 1000, 600


@pytest.fixture(scope="module")
def site_directory(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("formulas"))
    project.write_file("entries.toml", '[site]\ntitle = "Notes"\n')
    project.write_file("notes/formulas.md", "\n\n".join(f"$${formula}$$" for formula in FORMULAS))
    project.write_file("notes/calligraphic.md", r"$\mathcal{F} + \ell$")
    project.write_file("notes/script.md", r"$\mathscr{F}$")
    project.write_file("notes/drawing.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    project.write_file("notes/options.md", "![[drawing.svg#invert]] ![[drawing.svg]] ==a== ==🔴b== ==🔵c==")
    project.run_command("build")
    return project.site_directory


@pytest.fixture(scope="module")
def firefox_page(tmp_path_factory):
    executable = require_dependency(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox is not on PATH")
    with launch_firefox(executable, tmp_path_factory.mktemp("firefox")) as page:
        yield page


@pytest.fixture(
    scope="module",
    params=[("chromium", 1), ("chromium", 1.25), ("chromium", 3), ("firefox", 1), ("firefox", 2)],
    ids=lambda parameter: f"{parameter[0]}-{parameter[1]}x",
)
def ink_masks(request, site_directory):
    """Return an image for each of `FORMULAS`, in which the painted pixels are 255 and the others are 0."""
    (browser_name, scale_factor), file = request.param, site_directory / "formulas.html"
    if browser_name == "firefox":
        page = request.getfixturevalue("firefox_page")
        page.open_file(file, VIEWPORT_WIDTH, VIEWPORT_HEIGHT, scale_factor)
        all_bounds, screenshot = page.evaluate(BOUNDS_SCRIPT), page.capture_screenshot()
    else:
        viewport = {"width": VIEWPORT_WIDTH, "height": VIEWPORT_HEIGHT}
        with request.getfixturevalue("browser").new_page(viewport=viewport, device_scale_factor=scale_factor) as page:
            page.goto(file.as_uri())
            all_bounds, screenshot = page.evaluate(BOUNDS_SCRIPT), page.screenshot(full_page=True)
    mask = Image.open(BytesIO(screenshot)).convert("L").point(lambda value: 255 * (value < 215))
    return {
        formula: mask.crop([round(coordinate * scale_factor) for coordinate in bounds])
        for formula, bounds in zip(FORMULAS, all_bounds, strict=True)
    }


def test_stretched_mark_covers_its_base(ink_masks):
    coverages = {formula: fmean(ink_masks[formula].getprojection()[0]) for formula in STRETCHED_FORMULAS}
    # The tapered ends of an accent are too faint to count.
    assert {formula: value for formula, value in coverages.items() if value < (0.9 if BASE in formula else 0.75)} == {}


@pytest.mark.parametrize("command", ENCLOSURES)
def test_enclosure_is_one_outline(ink_masks, command):
    mask = ink_masks[rf"{command}{{\phantom{{MMMM}}}}"]
    center_column = mask.crop((mask.width // 2, 0, mask.width // 2 + 1, mask.height))
    center_row = mask.crop((0, mask.height // 2, mask.width, mask.height // 2 + 1))
    stroke_counts = [(b"\0" + line.tobytes()).count(b"\0\xff") for line in (center_column, center_row)]
    assert stroke_counts == [2, 2]


def test_rule_is_filled(ink_masks):
    mask = ink_masks[r"\rule{4em}{1em}"]
    rule = mask.crop(mask.getbbox())
    assert rule.width / rule.height == pytest.approx(4, abs=0.4)
    assert rule.histogram()[255] > 0.95 * rule.width * rule.height


def test_script_letter_differs_from_calligraphic_letter(ink_masks):
    masks = (ink_masks[rf"\math{font}{{F}}"] for font in ("cal", "scr"))
    calligraphic, script = (mask.crop(mask.getbbox()) for mask in masks)
    differing_pixel_count = ImageChops.difference(calligraphic, script).histogram()[255]
    assert differing_pixel_count > 0.7 * calligraphic.histogram()[255]


@pytest.mark.parametrize(("address", "is_expected"), [("calligraphic", False), ("script", True)])
def test_script_font_loads_only_where_it_is_used(open_page, site_directory, address, is_expected):
    page = open_page(address, site_directory)
    families = page.evaluate(
        "document.fonts.ready.then(fonts => [...fonts].filter(f => f.status != 'unloaded').map(f => f.family))"
    )
    assert any("Script" in family for family in families) == is_expected


@pytest.mark.parametrize(("scheme", "expected"), [("light", [False, False]), ("dark", [True, False])])
def test_invert_option_and_highlight_colors_apply(open_page, site_directory, scheme, expected):
    page = open_page("options", site_directory, color_scheme=scheme)
    assert page.locator("img").evaluate_all("all => all.map(img => getComputedStyle(img).filter != 'none')") == expected
    colors = page.locator("mark").evaluate_all("all => all.map(mark => getComputedStyle(mark).backgroundColor)")
    assert len(set(colors)) == 3
