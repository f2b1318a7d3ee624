"""Right-to-left sites and paragraphs, measured by where the browser draws their text."""

import re
from pathlib import Path

import pytest
from harness import Project

from encyclopedia.model.text_direction import get_language_direction
from encyclopedia.render.bidi import mark_text_directions

STATIC_DIRECTORY = Path(__file__).parents[2] / "templates/static"
NOTE = r"""---
title: راهنما
---
Precision سهم پیش‌بینی‌های درست است و به [[other]] پیوند دارد.

An English paragraph ends here!

اختلاف -0.25 در تاریخ 2026-11-30 با `run(x);` و $a<b$ ثبت شد.

- مورد نخست
- مورد دوم
- Item (C++)

| ستون | بازه |
|---|---|
| ردیف | 7.5 ± 0.9 |
"""
# Returns the horizontal centre of the first occurrence of each text within an element.
LOCATE_TEXTS_SCRIPT = """([selector, texts]) => texts.map((text) => {
  const walker = document.createTreeWalker(document.querySelector(selector), NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(text));
  const range = new Range(), offset = walker.currentNode.data.indexOf(text);
  range.setStart(walker.currentNode, offset);
  range.setEnd(walker.currentNode, offset + text.length);
  const { left, right } = range.getBoundingClientRect();
  return (left + right) / 2;
})"""


@pytest.fixture(scope="module")
def site_directories(tmp_path_factory):
    """The same notes, built as a Persian and as an English site."""
    directories = {}
    for language in ("fa", "en"):
        project = Project(tmp_path_factory.mktemp(language))
        project.write_file("entries.toml", f'[site]\nlanguage = "{language}"\n')
        project.write_file("notes/page.md", NOTE)
        project.write_file("notes/other.md", "---\ntitle: دیگر\n---\nRecall برابر -0.75 شد و کافی نیست.")
        project.run_command("build")
        directories[language] = project.site_directory
    return directories


def is_left_to_right(page, *texts, selector=".text"):
    positions = page.evaluate(LOCATE_TEXTS_SCRIPT, [selector, texts])
    return positions == sorted(set(positions))


@pytest.mark.parametrize("language", ["fa", "en"])
def test_each_paragraph_has_the_direction_of_its_words(open_page, site_directories, language):
    page = open_page("page", site_directories[language])
    assert page.evaluate("document.dir") == {"fa": "rtl", "en": "ltr"}[language]
    directions = page.locator(".text > *").evaluate_all("all => all.map(block => getComputedStyle(block).direction)")
    assert directions == ["rtl", "ltr", "rtl", "rtl", "rtl"]
    for texts in [
        ("دارد", "سهم", "Precision"),
        ("An", "here", "!"),
        ("ثبت", "run", ";", "2026", "30", "-", "0.25", "اختلاف"),
        ("Item", "C", "++"),
        ("7.5", "0.9", "ردیف"),
    ]:
        assert is_left_to_right(page, *texts), texts
    assert is_left_to_right(page, "<", "b", selector=".text math")


def test_layout_search_and_preview_are_mirrored(open_page, site_directories):
    page = open_page("page", site_directories["fa"])
    assert page.locator(".brand").bounding_box()["x"] > page.locator(".search").bounding_box()["x"]
    page.hover(".text a.internal")
    page.wait_for_selector(".preview")
    assert is_left_to_right(page, "کافی", "-", "0.75", "Recall", selector=".preview")
    page.set_viewport_size({"width": 360, "height": 700})
    page.fill("[type=search]", "کافی")
    page.wait_for_selector("[role=option]")
    assert is_left_to_right(page, "کافی", "-", "0.75", "Recall", selector="[role=option] > span")
    box = page.locator(".search-results").bounding_box()
    assert box["x"] >= 0 and box["x"] + box["width"] <= 360


@pytest.mark.parametrize(
    ("direction", "tags"),
    [("rtl", "ar fa he ur ps ckb AR-eg fa_IR ku-Arab az-Arab-IR pa-PK yi"), ("ltr", "en ko ku ar-Latn sd-Deva arn x-")],
)
def test_direction_of_language_tag(direction, tags):
    assert {get_language_direction(tag) for tag in tags.split()} == {direction}


@pytest.mark.parametrize(
    "html",
    [
        '<div class="prose"><p>Peace is שלום in Hebrew.</p></div>',
        '<div class="prose"><p dir="ltr">שלום עולם</p></div>',
        '<title>שלום</title><script>let a = "<p>שלום</p>"</script><pre>שלום</pre><img alt="> שלום">',
        '<html dir="rtl"><p>ו-5 דוגמאות</p><p>12</p><p><code>a -1</code></p>',
        "</p></b><p>a < b<li><b>unclosed",
    ],
)
def test_text_that_needs_no_mark_is_unchanged(html):
    assert mark_text_directions(html) == html


def test_verdict_does_not_determine_the_direction_of_its_paragraph():
    verdict = '<span class="verdict good">{}</span>'
    html = f'<html dir="rtl"><div class="prose">It holds. {verdict.format("נבדק בחישוב מלא")}</div>'
    isolated_verdict = verdict.format('<bdi dir="rtl">נבדק בחישוב מלא</bdi>')
    assert f'<bdi dir="ltr">It holds. {isolated_verdict}</bdi>' in mark_text_directions(html)


def test_style_sheets_use_logical_properties():
    physical = re.compile(
        r"(?<![\w-])(?:(?:margin|padding|border)-)?(?:left|right)\b[\w-]*:|(?:float|align): (?:left|right)"
    )
    # Formulas are left to right in every language.
    exempt_selector = re.compile(r"\bm(?:ath|td|tr|table|enclose|over|under|row|o|padded)\b")
    rules = [
        rule
        for file in STATIC_DIRECTORY.glob("*.css")
        for rule in re.findall(r"([^{}]*)\{([^{}]*)\}", file.read_text())
    ]
    assert [rule for rule in rules if physical.search(rule[1]) and not exempt_selector.search(rule[0])] == []
