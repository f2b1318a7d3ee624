"""`init` beside an existing entries.toml prints the settings that it lacks, and changes nothing in it."""

import re
import textwrap
import tomllib

import pytest
import tomli_w
from harness import Project, format_entry_toml

from encyclopedia.commands.init.chapter_detection import detect_chapter_patterns

CHAPTER = "# {title}\n\n## On {title}\n\nThe rank.\n\n$$ a = 1 \\tag{{{number}.1}} $$\n"
PAGE = '<h1>{title}</h1><h2 id="on">On {title}</h2>'
REGISTRY = '[[test]]\nclaim = "It holds."\noutcome = "predicted"\nentries = ["rank"]\n'
GITMODULES = '[submodule "two"]\npath = docs/two\nurl = https://github.com/example/second.git\nbranch = site\n'
ENTRY_LINES = ('glossary = "rank"', 'equations = ["1.1"]', 'ledger = ["R-1"]', 'lean = "text:lean/Rank.lean"')


@pytest.fixture
def existing(project):
    """Return a project without settings, in the repository `lab`, beside its book, a volume and a website."""
    for number, title in enumerate(("Sums", "Trees"), 1):
        project.write_file(f"text/src/ch0{number}_{title.lower()}.md", CHAPTER.format(title=title, number=number))
        project.write_file(f"web/docs/text/ch0{number}.html", PAGE.format(title=title))
        project.write_file(f"lab/chapters/ch0{number}_decoy.md", "# Decoy\n")
    for number, title in enumerate(("Maps", "Sets", "Drafts"), 1):
        project.write_file(f"second/part_{number}/ch0{number}_{title}.md", CHAPTER.format(title=title, number=number))
        if title != "Drafts":
            project.write_file(f"second/ch{number}_{title}.html", PAGE.format(title=title))
    files = {
        "text/src/glossary.md": "**rank.** A number.\n",
        "text/lean/Rank.lean": "theorem one : 1 = 1 := rfl\n",
        "web/docs/CNAME": "example.org\n",
        "web/docs/text/index.html": "<title>The Text</title>",
        "web/docs/text/lean/Rank.html": "<pre></pre>",
        "web/.gitmodules": GITMODULES,
        "lab/claims/LEDGER.md": "| ID | Claim | Class |\n|---|---|---|\n| R-1 | The rank holds. | `[proved]` |\n",
        "lab/tests/scale.toml": REGISTRY,
        "lab/tests/unrelated.toml": "x = 1\n",
    }
    for path, text in files.items():
        project.write_file(path, text)
    for name in ("text", "second", "web"):
        project.commit_all(name)
        project.run_git("remote", "add", "origin", f"https://github.com/example/{name}", repo=name)
    project.run_git("branch", "site", repo="second")
    inner = Project(project.root / "lab/encyclopedia")
    repos = "".join(f'{name} = "{name}"\n' for name in ("lab", "text", "web", "absent"))
    inner.write_file("entries.toml", f"[repos]\n{repos}" + format_entry_toml("rank", *ENTRY_LINES))
    volume_entry = format_entry_toml("map", 'evidence = "second/part_1/ch01_Maps.md:5"', title="rank of a map")
    inner.write_file("volumes/second.toml", f'[volume]\nrepo = "second"\n{volume_entry}')
    inner.write_file("other_terms.toml", '[[row]]\ntsk = "order"\nentries = ["rank"]\n')
    for name in ("index", "rank", "lean", "other", "ledger", "news"):
        inner.write_file(f"old/{name}.html", '<title>Old</title><a href="https://github.com/example/second/blob/x/y">')
    return inner


def collect_suggestions(project):
    """Run `init`, and return the tables that it prints by file."""
    blocks = re.findall(r"^Add to (.*):\n((?:\n|    .*\n)+)", project.run_command("init").stdout, re.M)
    return {file: tomllib.loads(textwrap.dedent(text)) for file, text in blocks}


def apply_suggestions(project, suggestions):
    for file, tables in suggestions.items():
        document = tomllib.loads(project.read_file(file))
        project.write_file(file, tomli_w.dumps(document | {key: document.get(key, {}) | tables[key] for key in tables}))


def test_printed_settings_make_the_project_build_with_live_links(existing):
    text = existing.read_file("entries.toml")
    suggestions = collect_suggestions(existing)
    assert existing.read_file("entries.toml") == text
    settings = suggestions["entries.toml"]
    assert settings["site"] == {
        "sources": "../..",
        "title": "Old",
        "concordance": "other_terms.toml",
        "registries": ["lab/tests/scale.toml"],
    }
    assert settings["book"] == {
        "repo": "text",
        "chapters": ["src/ch[0-9]*.md"],
        "glossary": "src/glossary.md",
        "ledger": "lab/claims/LEDGER.md",
        "title": "The Text",
    }
    special_pages = {"lean": "special/theorems", "ledger": "special/ledger", "other": "special/concordance"}
    assert settings["redirects"] == special_pages | {"news": "index"}
    assert settings["html"] == {"https://example.org/text/": "web/docs/text", "https://example.org/two/": "second@site"}
    assert settings["repos"]["absent"] == {"path": "absent", "external": True}

    apply_suggestions(existing, suggestions)
    existing.run_command("build", "--strict")
    expected_urls = {"https://example.org/text/ch01.html#on", "https://example.org/text/lean/Rank.html"}
    assert expected_urls <= set(existing.read_page("rank").list_links())
    volume_urls = existing.read_page("map").list_links()
    assert "https://example.org/two/ch1_Maps.html" in volume_urls
    assert any(url.startswith("https://github.com/example/second/blob/") for url in volume_urls)
    assert existing.find_output_files_containing("github.com/example/text") == []
    assert collect_suggestions(existing) == {}


def test_absent_book_is_declared_external_and_linked(existing, project):
    (project.root / "text").rename(project.root / "elsewhere")
    apply_suggestions(existing, collect_suggestions(existing))
    existing.run_command("build", "--strict")
    assert "https://example.org/text/lean/Rank.html" in existing.read_page("rank").list_links()


def test_edition_of_another_book_with_the_same_file_names_is_not_suggested(existing, project):
    for number in (1, 2):
        project.write_file(f"web/docs/text/ch0{number}.html", PAGE.format(title="Unrelated"))
    assert "text" not in collect_suggestions(existing)["entries.toml"]["repos"]


def test_ignored_build_directory_is_suggested_for_a_book_with_online(project):
    project.write_file("chapters/ch1.md", CHAPTER.format(title="Sums", number=1))
    project.write_file("_book/ch1.html", PAGE.format(title="Sums"))
    project.write_file(".gitignore", "_book\n")
    project.write_file("entries.toml", '[repos]\nbook = "."\n[book]\nonline = "https://example.org/b/{stem}.html"\n')
    project.commit_all()
    assert collect_suggestions(project) == {"entries.toml": {"html": {"https://example.org/b/": "book/_book"}}}


def test_latex_book_is_detected_by_its_labels(project):
    body = r"\chapter{One}\begin{equation}\label{eq:a} a = 1 \end{equation}"
    project.write_file("text/main.tex", rf"\documentclass{{book}}\begin{{document}}{body}\end{{document}}")
    project.write_file("entries.toml", '[repos]\ntext = "text"\n' + format_entry_toml("a", 'equations = ["eq:a"]'))
    assert collect_suggestions(project) == {"entries.toml": {"book": {"repo": "text", "source": "main.tex"}}}


def test_new_project_and_invalid_project_get_no_suggestions(project):
    project.run_command("init")
    assert collect_suggestions(project) == {}
    project.write_file("entries.toml", "[site\n")
    assert "cannot be parsed" in project.run_command("init").stdout


def test_parts_that_do_not_sort_in_reading_order_are_listed():
    paths = ["part_v/ch5.md", "part_ix/ch9.md", "appendices/appendix_a.md", "logs/2026-01-01.md"]
    assert detect_chapter_patterns(paths, {}) == (
        "part_v/ch[0-9]*.md",
        "part_ix/ch[0-9]*.md",
        "appendices/appendix_*.md",
    )


@pytest.mark.parametrize(("path", "patterns"), [("text/ch01.md", ("text/ch[0-9]*.md",)), ("adr/01-use-git.md", ())])
def test_single_numbered_file_is_a_book_only_if_it_is_named_as_a_chapter(path, patterns):
    assert detect_chapter_patterns([path], {}) == patterns
