"""The `pdf` command, tested by printing with Chromium and parsing the result."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pikepdf
import pytest
from harness import format_entry_toml, require_dependency

from encyclopedia.render.print_links import fill_page_numbers, resolve_print_links

REPOSITORY_ROOT = Path(__file__).parents[2]
# Logs whether each pass is a draft, then runs Chromium.
BROWSER_WRAPPER = """#!{python}
import os, sys

with open({log_path!r}, "a") as log:
    print("draft" if "--disable-pdf-tagging" in sys.argv else "final", file=log)
os.execvp("chromium", ["chromium", *sys.argv[1:]])
"""
# The template that a project may have copied before the book had divisions and indexes.
MINIMAL_TEMPLATE = """{% extends "html/base.html" %}{% block content %}
<ol style="break-after: page">{% for link, target in contents %}<li><a href="{{ target }}">{{ link.title }}</a></li>
{% endfor %}</ol><!--pages--><p>{{ provenance.intro }}</p>{% endblock %}"""


def run_pdftotext(project, *options):
    result = subprocess.run(
        ["pdftotext", *options, "encyclopedia.pdf", "-"], cwd=project.root, capture_output=True, text=True, check=True
    )
    assert not result.stderr
    return result.stdout


def print_pdf(project, *arguments):
    """Run `pdf`, and return the text of each page, with whitespace collapsed."""
    require_dependency(shutil.which("chromium") and shutil.which("pdftotext"), "needs Chromium and pdftotext")
    project.run_command("pdf", *arguments)
    return [" ".join(page.split()) for page in run_pdftotext(project, "-layout").split("\f")[:-1]]


def read_outline(project):
    """Return a dictionary from the title of each bookmark to its page number and its children, recursively."""
    with pikepdf.open(project.root / "encyclopedia.pdf") as pdf, pdf.open_outline() as outline:

        def convert_items(items):
            return {
                item.title: (pikepdf.Page(item.destination[0]).index + 1, convert_items(item.children))
                for item in items
            }

        return convert_items(outline.root)


def read_link_targets(project):
    with pikepdf.open(project.root / "encyclopedia.pdf") as pdf:
        links = [link for page in pdf.pages for link in page.get("/Annots", ())]
        assert all(link.Dest in pdf.Root.Dests for link in links if "/Dest" in link)
        return {str(link.Dest if "/Dest" in link else link.A.URI) for link in links}


def test_pdf_is_complete_and_contains_no_local_path(project, set_limits, monkeypatch):
    set_limits(max_print_bytes=1)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    project.write_file(
        "entries.toml", format_entry_toml("alpha", definition="See [[beta]] and [[aside]].") + format_entry_toml("beta")
    )
    project.write_file("notes/aside.md", "---\nunlisted: true\n---\nText.")
    project.write_file("notes/뒤 100%.md", "---\ntitle: Later\n---\nzlater\n\n## Outer\n\n### Inner\n")
    project.write_file("notes/folded.md", "> [!note]- Title\n> zfolded\n")
    pages = print_pdf(project)
    assert "2 entries 2 articles" in pages[0] and "a part of" not in pages[0]
    assert "How to read an entry" in pages[2]
    assert "See beta (p. 4) and aside." in pages[3] and "zfolded" in "".join(pages)
    later_page_number = int(re.search(r"Later (\d+)", pages[1])[1])
    assert "zlater" in pages[later_page_number - 1]
    assert read_outline(project)["Later"] == (
        later_page_number,
        {"Outer": (later_page_number, {"Inner": (later_page_number, {})})},
    )
    targets = read_link_targets(project)
    assert "/page:beta" in targets and all(target.startswith("/page:") for target in targets)
    assert {path.name for path in project.root.iterdir()} == {
        ".encyclopedia",
        "encyclopedia.pdf",
        "entries.toml",
        "notes",
    }
    pdf_bytes = (project.root / "encyclopedia.pdf").read_bytes()
    with pikepdf.open(project.root / "encyclopedia.pdf") as pdf:
        assert "/StructTreeRoot" in pdf.Root and b"/StructElem" not in pdf_bytes, "tags are kept, and compressed"
    print_pdf(project)
    assert (project.root / "encyclopedia.pdf").read_bytes() == pdf_bytes


@pytest.mark.parametrize("uses_minimal_template", [False, True])
def test_page_numbers_match_the_printed_pages(project, tmp_path, uses_minimal_template):
    """The notes have little HTML for their height, so the first estimates of their page numbers have too few digits."""
    project.write_file("entries.toml", "")
    for n in range(24):
        links = f"[[n{(n * 7 + 3) % 24:02}]] and [[n{(n + 1) % 24:02}#Tail|ztail{(n + 1) % 24:02}]]"
        paragraphs = "Line.\n\n" * 30
        project.write_file(
            f"notes/n{n:02}.md",
            f"---\ntitle: Note {n:02}x\n---\nzbody{n:02} {links}\n\n{paragraphs}## Tail\n\nzend{n:02}\n",
        )
    if uses_minimal_template:
        project.write_file("templates/html/all.html", MINIMAL_TEMPLATE)
    wrapper, log_path = tmp_path / "browser", tmp_path / "print.log"
    wrapper.write_text(BROWSER_WRAPPER.format(python=sys.executable, log_path=str(log_path)))
    wrapper.chmod(0o755)
    pages = print_pdf(project, "--browser", str(wrapper))
    assert log_path.read_text().split() == ["draft", "draft", "final"]
    contents = pages[0 if uses_minimal_template else 1]
    for text, pattern, marker in (
        (contents, r"Note (\d+)x (\d+)", "zbody"),
        (" ".join(pages), r"\bn(\d+) \(p\. ?(\d+)\)", "zbody"),
        (" ".join(pages), r"ztail(\d+) \(p\. ?(\d+)\)", "zend"),
    ):
        references = re.findall(pattern, text)
        assert len(references) == 24 and max(int(number) for _, number in references) > 10
        assert all(f"{marker}{note}" in pages[int(number) - 1] for note, number in references)


def test_long_book_is_divided_by_letter_and_has_guide_words(project):
    ids = [f"{letter}{n:02}" for letter in "ab" for n in range(50)]
    project.write_file("entries.toml", "".join(format_entry_toml(id, definition=f"zbody{id}") for id in ids))
    pages, outline = print_pdf(project), read_outline(project)
    assert [*outline["A"][1], *outline["B"][1]] == ids
    page_number = outline["B"][0]
    assert "zbodyb00" in pages[page_number - 1] and "zbodya49" not in pages[page_number - 1]
    last_id = max(id for id, (number, _) in outline["B"][1].items() if number == page_number)
    assert pages[page_number - 1].startswith(f"Encyclopedia b00 – {last_id} ")


@pytest.fixture
def series_project(project):
    """A project with two volumes, tags, a concordance and a bibliography."""
    project.write_file(
        "entries.toml",
        '[site]\nurl = "https://example.org/s/"\nconcordance = "terms.toml"\nbibliography = "works.bib"\n'
        + format_entry_toml("loose", 'tags = ["soil/clay"]', definition="zloose [@doe]")
        + format_entry_toml("tagged", 'tags = ["water"]', definition="ztagged"),
    )
    for number, name in ((1, "roots"), (2, "leaves")):
        project.write_file(f"{name}/chapters/ch01_start.md", f"# About {name}\n\nOn {name}-term and more.\n")
        project.write_file(
            f"volumes/{name}.toml",
            f'[volume]\nnumber = {number}\ntitle = "All {name}"\nrepo = "{name}"\n'
            + format_entry_toml(
                f"{name}-term", 'kind = "result"', definition=f"z{name} [[tagged]] [[loose]] [@{name}]"
            ),
        )
    project.write_file(
        "terms.toml",
        '[[row]]\ntsk = "Radix"\nentries = ["roots-term", "tagged"]\n'
        '[[row]]\ntsk = "Folium"\nentries = ["leaves-term"]\n',
    )
    project.write_file(
        "works.bib",
        "".join(
            f"@book{{{key}, author = {{{key.title()}, A.}}, title = {{Zwork{key}}}, year = 2020}}\n"
            for key in ("doe", "roots", "leaves")
        ),
    )
    project.write_file("notes/aside.md", "---\nunlisted: true\n---\nText.")
    return project


def test_part_has_only_the_selected_pages_and_their_back_matter(series_project):
    pages = print_pdf(series_project, "--sources", ".", "--volume", "1", "--tag", "#Soil")
    assert "a part of the encyclopedia" in pages[0] and "All roots" in pages[0] and "tagged Soil" in pages[0]
    text, outline = " ".join(pages), read_outline(series_project)
    assert "zloose" in text and not any(word in text for word in ("ztagged", "Zworkleaves", "Folium"))
    assert "leaves-term" not in outline
    loose_number, roots_number = outline["loose"][0], outline["roots-term"][0]
    assert f"zroots tagged loose (p. {loose_number})" in text
    assert "https://example.org/s/tagged.html" in read_link_targets(series_project)
    back_matter = " ".join(pages[outline["Index by kind"][0] - 1 :])
    assert f"roots-term, {roots_number}" in back_matter.partition("Index by chapter")[0]
    assert f"About roots roots-term, {roots_number}" in back_matter
    assert f"soil/clay loose, {loose_number}" in back_matter
    assert f"Radix roots-term (p. {roots_number})" in back_matter and "tagged" not in back_matter
    assert "Zworkroots" in back_matter and "Zworkdoe" in back_matter


def test_indexes_list_ledger_rows_and_lean_files(project):
    shutil.copytree(REPOSITORY_ROOT / "tests/browser/specimen", project.root, dirs_exist_ok=True)
    pages = print_pdf(project, "sorting", "notes/guide/fieldwork.md")
    outline = read_outline(project)
    back_matter = " ".join(pages[outline["Index by kind"][0] - 1 :])
    assert all(f"{heading} Sorting, {outline['Sorting'][0]}" in back_matter for heading in ("S-2", "Checked.lean"))


@pytest.mark.parametrize(
    ("arguments", "expected_messages"),
    [
        (["--volume", "leafs"], ['no volume "leafs"', 'did you mean "leaves"?']),
        (["--volume", "7"], ['no volume "7"', "Volume 1, All roots; Volume 2, All leaves"]),
        (["--tag", "watter"], ['no page has the tag "watter"', 'did you mean "water"?']),
        (["--tag", "so"], ["the tags are soil/clay; water"]),
        (["tagged", "lose"], ['named "lose"', 'did you mean "loose"?']),
        (["aside"], ['"aside" is unlisted']),
    ],
)
def test_unknown_selection_is_refused_before_printing(series_project, arguments, expected_messages):
    result = series_project.run_command("pdf", "--sources", ".", "--browser", "false", *arguments, expected_exit_code=1)
    assert all(message in result.stderr for message in expected_messages), result.stderr


def test_numbers_are_unbroken_and_wide_content_fits_the_page(project):
    def format_table(rows):
        return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], ["-"] * len(rows[0]), *rows[1:]))

    scaled_values = [f"0.1234{n:02}" for n in range(15)]
    split_values = [f"-1.5{n:02}e-07" for n in range(40)]
    long_path = "/".join(["directory"] * 20)
    # Some of the numbers fall at the end of a line.
    prose = " ".join(f"{'i' * (n % 7)} 2.5e-11 and 12 345 678" for n in range(60))
    blocks = [
        "zreference",
        format_table([["run"] * 15, scaled_values]),
        format_table([["name", *["run"] * 40], ["zrow", *split_values]]),
        format_table([["path", "value"], [f"`{long_path}/7654321.25`", "zlast"]]),
        prose,
        f"`{','.join(['98765.4321'] * 40)}`",
        "$$" + " + ".join(["x"] * 70) + r" + \text{zformula}$$",
        "<details><summary>Folded</summary>\n\n"
        + format_table([["run"] * 21, ["a", *["55555.55"] * 20]])
        + "\n\n</details>",
    ]
    project.write_file("entries.toml", "")
    project.write_file("notes/a.md", "\n\n".join(blocks))
    print_pdf(project)
    text = run_pdftotext(project, "-raw")
    assert all(value in text for value in (*scaled_values, *split_values, "7654321.25", "zlast", "zformula"))
    assert text.count("zrow") > 1, "each part of a split table repeats its first column"
    assert [text.count(number) for number in ("2.5e-11", "12 345 678", "98765.4321", "55555.55")] == [60, 60, 40, 20]
    boxes = re.findall(r'xMin="([\d.]+)".*xMax="([\d.]+)".*>(.*)</word>', run_pdftotext(project, "-bbox"))
    right_margin_points = (210 - 17) / 25.4 * 72
    assert max(float(right) for _, right, _ in boxes) < right_margin_points + 1
    (width,) = (float(right) - float(left) for left, right, word in boxes if word == "zreference")
    assert width > 43, "the browser shrank the page"


def test_print_page_has_no_scroll_timelines(project, browser):
    """Scroll timelines make the print time quadratic in the length of the book."""
    project.write_file("entries.toml", "")
    project.write_file("notes/a.md", "$$x$$\n\n| a |\n| - |\n| b |\n\n```python\nx = 1\n```\n")
    project.run_command("build")
    page, animation_counts = browser.new_page(), []
    for name in ("a.html", "special/all.html"):
        page.goto((project.site_directory / name).as_uri())
        animation_counts.append(
            page.evaluate("[...document.all].filter(e => getComputedStyle(e).animationName != 'none').length")
        )
    page.close()
    assert animation_counts == [3, 0]


def test_errors_name_the_cause_or_the_fix(project):
    project.write_file("entries.toml", format_entry_toml("a"))
    assert "special/all.html" in project.run_command("pdf", "--browser", "./absent", expected_exit_code=1).stderr
    assert "printed no PDF" in project.run_command("pdf", "--browser", "false", expected_exit_code=1).stderr
    assert (
        "not a PDF"
        in project.run_command("pdf", "--browser", "false", "--out", "entries.toml", expected_exit_code=1).stderr
    )
    assert project.read_file("entries.toml") == format_entry_toml("a")


@pytest.mark.parametrize(
    ("href", "site_url", "expected_href"),
    [
        ("../a.html#b", "https://example.org/m/", "https://example.org/m/a.html#b"),
        ("#page:a%2520b:c", "https://example.org/m/", "https://example.org/m/a%20b.html#c"),
        ("../a.html", "", ""),
        ("#page:a", "", ""),
        ("file:///home/me/a", "https://example.org/", ""),
        ("//example.org/?a&amp;b", "", "https://example.org/?a&amp;b"),
        ("#page:here:absent", "", "#page:here"),
        ("../here.html", "https://example.org/", "#page:here"),
    ],
)
def test_links_lead_to_a_printed_page_or_the_site_or_are_removed(href, site_url, expected_href):
    html = '<article id="page:here"><a class="x"{}>A</a></article>'
    document = resolve_print_links("", html.format(f' href="{href}"'), site_url)
    assert fill_page_numbers(document, {}, {}) == html.format(expected_href and f' href="{expected_href}"')


def test_link_in_a_diagram_has_no_page_number():
    link = '<a href="#page:b">B</a>'
    document = resolve_print_links("", f'<svg>{link}</svg>{link}<article id="page:b"></article>', "")
    html = fill_page_numbers(document, {"page:b": 7}, {"page:b": 1})
    assert html.startswith(f'<svg>{link}</svg><a href="#page:b">B<span class="page-reference">7</span></a>')


def test_text_that_resembles_an_attribute_is_printed(project):
    project.write_file("entries.toml", format_entry_toml("alpha"))
    project.write_file("notes/page.md", 'Write `<img loading="lazy">` there.')
    assert '<img loading="lazy">' in " ".join(print_pdf(project, "page"))
