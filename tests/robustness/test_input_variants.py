"""Equivalent input files give the same pages, pins and reviews, and special characters are escaped."""

import json
import tomllib
from xml.etree import ElementTree

import pytest
from harness import HtmlPage
from markdown_it import MarkdownIt

FILE_FORMAT_VARIANTS = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "no final newline": lambda text: text.rstrip("\n"),
    "blank lines at the end": lambda text: text + "\n\n",
}
SYNTAX_VARIANTS = [
    ("entries.toml", 'ledger = ["A"]', 'ledger = "A"'),
    ("entries.toml", 'lean = ["lab:A.lean"]', "lean = 'lab/A.lean'"),
    ("entries.toml", '"2026-01-02"', "2026-01-02"),
    ("entries.toml", '"result"', '"Result"'),
    ("entries.toml", '["1.2"]', "[1.2]"),
    ("entries.toml", '["a", "b"]', '"a, b"'),
    ("entries.toml", "log.md:2-3", "log.md:2–3"),
    ("entries.toml", '"lab/log.md:2-3"', "'lab\\log.md:2-3'"),
    ("entries.toml", 'related = ["beta"]', 'related = ["beta", ""]\nglossary = ""'),
    ("examples.toml", "alpha", "[examples]\nalpha"),
    ("notes/one.md", "[a, b]", "a, b"),
    ("lab/chapters/ch1.md", "\\tag{", "\\tag {"),
    ("lab/LEDGER.md", "| A | On alpha. | `[proved]` |", "A | On alpha. | `[proved]`"),
    ("lab/r.csv", "run,lift\na,2.5\nb,3", "run;lift\na;2.5\nb;3"),
    ("lab/r.csv", "run,lift", "Results\nrun,lift"),
]


def build_and_review(project):
    """Build from scratch and review every page. Return the output files, the lock and the reviews."""
    for file in ("encyclopedia.lock", "reviews.toml"):
        (project.root / file).unlink(missing_ok=True)
    project.run_command("build")
    pages = project.read_output_files()
    project.run_command("review", "alpha", "beta", "gamma", "delta", "one", "sub/two", "--by", "X")
    return pages, project.read_file("encyclopedia.lock"), tomllib.loads(project.read_file("reviews.toml"))


@pytest.mark.parametrize("variant", FILE_FORMAT_VARIANTS)
def test_bom_and_line_endings_do_not_affect_output(sample_project, variant):
    expected = build_and_review(sample_project)
    for path, text in sample_project.files.items():
        sample_project.write_file(path, FILE_FORMAT_VARIANTS[variant](text))
    assert build_and_review(sample_project) == expected


@pytest.mark.parametrize(("path", "old", "new"), SYNTAX_VARIANTS)
def test_equivalent_syntax_does_not_affect_output(sample_project, path, old, new):
    expected = build_and_review(sample_project)
    sample_project.replace_in_file(path, old, new)
    assert build_and_review(sample_project) == expected


@pytest.mark.parametrize(
    "path",
    [
        "entries.toml",
        "examples.toml",
        "notes/one.md",
        "lab/chapters/ch1.md",
        "lab/chapters/glossary.md",
        "lab/LEDGER.md",
        "lab/ERRATA.md",
        "lab/log.md",
        "lab/r.csv",
        "lab/A.lean",
    ],
)
def test_non_utf8_encoding_is_an_error_that_names_the_file(sample_project, path):
    sample_project.write_file(path, sample_project.files[path].encode("utf-16"))
    errors = [problem for problem in sample_project.collect_diagnostics() if problem["severity"] == "error"]
    assert errors and all(
        problem["code"] == "bad-encoding" and path in problem["file"] + problem["message"] for problem in errors
    )


def test_special_characters_are_escaped_in_every_output_format(sample_project):
    text = "<i x='1'>\"a\" & | *b* ]]> </script>--> {{ 6*7 }} [c](d) `e"
    quoted = json.dumps(text)
    sample_project.replace_in_file(
        "entries.toml", "[site]", f"[site]\ntitle = {quoted}\nnotice = {quoted}\ndescription = {quoted}"
    )
    sample_project.replace_in_file("entries.toml", "[book]", f"[book]\ntitle = {quoted}\nedition = {quoted}")
    sample_project.replace_in_file("entries.toml", 'title = "beta"', f"title = {quoted}\nstrict = false")
    sample_project.replace_in_file("entries.toml", '["a", "b"]', f"[{quoted}]")
    sample_project.replace_in_file("notes/one.md", "Один", quoted)
    sample_project.write_file("notes/a&b 'c' #1.md", "Text.")
    sample_project.write_file("lab/log.md", f"{text}\n" * 3)
    sample_project.run_command("review", "beta", "--by", f"{text} <!--/printed-->")
    page = sample_project.build_and_read_page("beta")
    assert page.text.count(text) >= 6 and sample_project.find_broken_links() == []
    markdown = MarkdownIt("gfm-like", {"linkify": False})
    for path, data in sample_project.read_output_files().items():
        if path.endswith((".md", "llms.txt")):
            sample_project.write_file("rendered.html", markdown.render(data.decode()))
        if path.endswith((".html", ".md", "llms.txt")):
            parsed_page = HtmlPage(
                sample_project.site_directory / path
                if path.endswith(".html")
                else sample_project.root / "rendered.html"
            )
            assert (
                not any("x" in attrs for tag, attrs in parsed_page.start_tags if tag == "i")
                and "d" not in parsed_page.list_links()
            ), path
    assert text in [row["title"] for row in json.loads(sample_project.read_file("site/entries.json"))]
    assert ElementTree.fromstring(sample_project.read_file("site/sitemap.xml")).tag.endswith("urlset")


def test_deeply_nested_notes_are_refused(project):
    project.write_file("entries.toml", "")
    project.write_file(f"notes/{'d/' * 70}n.md", "Text.\n")
    (diagnostic,) = project.collect_diagnostics()
    assert diagnostic["code"] == "file-limit" and "notes/d/d/" in diagnostic["message"]
