"""A page's cached results are reused if and only if its inputs and lookup results are unchanged."""

import gc
import json
import random
import re
import shutil
import sqlite3
import subprocess
import sys
from compression.zstd import ZstdDecompressor
from contextlib import closing

import pytest
from harness import HtmlPage, Project, format_entry_toml

from encyclopedia import api
from encyclopedia.commands.workspace import Workspace
from encyclopedia.read.file_system import DiskFileSystem
from encyclopedia.read.lean.inputs import hash_lean_inputs, read_lean_inputs

SOURCES_TABLE = (
    "\n## Sources\n\n| Section | Claim | Source |\n|---|---|---|\n| 1.1 | Lift is 2.5. | `lab/runs.md:1` |\n"
)
BIBLIOGRAPHY = """@book{roe, author = {Roe}, title = {Counting}, year = 2020}
@book{spare, author = {Roe}, title = {Adding}, year = 2020, annote = {Unread}}
"""
EXTRA_ENTRIES = [
    format_entry_toml("premise", 'requires = "alpha"', definition="A premise."),
    format_entry_toml("inference", 'requires = "premise"'),
    format_entry_toml("conclusion", 'requires = ["inference"]'),
    format_entry_toml("by-title", definition="See [[Один]], [[alpha#Ledger]] and [[one#Part]]."),
    format_entry_toml("embedder", definition="![[beta]] ![[one#Part]]"),
    format_entry_toml("rows", 'book_records = ["runs.md"]', 'kind = "result"'),
    format_entry_toml("measured", '[[entry.measurement]]\nclaim = "It is 7."\nsource = "lab/other.md:1"'),
    format_entry_toml("cells", '[[entry.cells]]\nrepo = "lab"\nfile = "table.md"\nmatch = "row"'),
    format_entry_toml("pictured", definition="![[p.png]]"),
    format_entry_toml("drawn", definition="![[q.png]]"),
    format_entry_toml("adopter", 'article = "long.md"'),
    format_entry_toml(
        "worked", '[[entry.example]]\ntext = "0.75"\ngiven = { tp = 3, fp = 1 }\nexpect = { precision = 0.75 }'
    ),
    format_entry_toml("user", "book_terms = ['zeta']"),
    format_entry_toml("figured"),
    format_entry_toml("citer", definition="By @later, on [[beta]] [@roe]."),
    format_entry_toml("recounter", definition="![[citer]]"),
    format_entry_toml("nested", 'aliases = ["lifts"]'),
]
# Each edit is a path, the old text and the new text. It changes one kind of input or lookup result.
EDITS = [
    ("lab/chapters/glossary.md", "third", "fourth"),
    ("lab/chapters/ch1.md", "a = 1", "a = 2"),
    ("lab/chapters/ch1.md", "Lift is 2.5", "Lift is 2.6"),
    ("lab/chapters/ch1.md", "First", "Foremost"),
    ("lab/chapters/ch2.md", "On zeta.", "On zeta.\n\n## Again\n\nOn zeta and alpha."),
    ("lab/chapters/ch2.md", "# Chapter 2", "$$ b \\tag{1.2} $$\n\n# Chapter 2"),
    ("lab/LEDGER.md", "[proved]", "[refuted]"),
    ("lab/LEDGER.md", "| A |", "| Z | New. | `[proved]` |\n| A |"),
    ("lab/ERRATA.md", "wrong", "false"),
    ("lab/table.md", "| 5 |", "| 6 |"),
    ("lab/r.csv", "2.5", "2.75"),
    ("lab/A.lean", "rfl", "sorry"),
    ("lab/log.md", "two", "2"),
    ("lab/log.md", "one", "zero\none"),
    ("lab/other.md", "7", "8"),
    ("lab/runs.md", "2.5", "2.4"),
    ("notes/one.md", "Один", "Два"),
    ("notes/one.md", "## Part", "## Piece"),
    ("notes/one.md", "Text.", "Text on [[gamma]]."),
    ("notes/one.md", "tags: [a, b]", "tags: [B]"),
    ("notes/one.md", "tags:", "draft: true\ntags:"),
    ("notes/one.md", "tags:", "unlisted: true\ntags:"),
    ("notes/long.md", "Long", "Longer"),
    ("notes/p.png", "picture", "another"),
    ("notes/p.png", None, None),
    ("notes/q.png", None, None),
    ("notes/sub/index.md", None, "The folder."),
    ("notes/other.md", None, "---\ntitle: Один\n---\nOf the same name."),
    ("figures/figured.svg", "<svg", '<svg id="a"'),
    ("figures/captions.toml", None, 'figured = "A caption."'),
    ("examples.toml", "One", "Another"),
    ("entries.toml", 'title = "beta"', 'title = "Aardvark"'),
    ("entries.toml", "beta\"\ndefinition = '''", "beta\"\ndefinition = '''Now "),
    ("entries.toml", 'title = "beta"', 'title = "beta"\nretired = "No more."'),
    ("entries.toml", 'title = "beta"', 'title = "beta"\naliases = ["second letter"]'),
    ("notes/long.md", "Long", "---\naliases: [long form]\n---\nLong"),
    ("entries.toml", 'id = "beta"', 'id = "bet"'),
    ("entries.toml", 'title = "delta"', 'title = "delta"\nunknown = 1'),
    ("entries.toml", "precision = 0.75", 'precision = "0.750"'),
    (
        "entries.toml",
        '[[entry]]\nid = "alpha"',
        format_entry_toml("first", 'related = ["beta"]') + '[[entry]]\nid = "alpha"',
    ),
    ("entries.toml", 'title = "figured"', 'title = "lift is"'),
    ("entries.toml", "[repos]", 'language = "de"\n[repos]'),
    ("entries.toml", "quote = true", "quote = false"),
    ("entries.toml", 'repo = "lab"\nledger', 'repo = "lab"\nonline = "https://example.org/{stem}"\nledger'),
    ("entries.toml", "[repos]", '[macros]\nalpha = "z"\n[repos]'),
    ("entries.toml", "[repos]", "line_breaks = true\n[repos]"),
    ("entries.toml", 'path = "lab"', 'path = "absent"'),
    (
        "claims/transformations/a.toml",
        None,
        '[[test]]\nclaim = "It holds."\nentries = ["delta"]\noutcome = "predicted"',
    ),
    ("reviews.toml", '"X"', '"Y"'),
    ("entries.toml", "A premise.", "An axiom."),
    ("entries.toml", 'title = "premise"', 'title = "axiom"'),
    ("entries.toml", 'title = "premise"', 'title = "premise"\nretired = "Unsound."'),
    ("entries.toml", 'requires = "alpha"', 'requires = "gamma"'),
    ("entries.toml", 'requires = "alpha"', 'requires = "conclusion"'),
    ("entries.toml", '["inference"]', '["inference", "alpha"]'),
    ("refs.bib", "Counting", "Weighing"),
    ("refs.bib", "2020", "2021"),
    ("refs.bib", "{roe,", "{rowe,"),
    ("refs.bib", "{spare,", "{later,"),
    ("notes/citing.md", None, "[@spare]"),
    ("entries.toml", 'bibliography = "refs.bib"', "bibliography = []"),
    (
        "templates/words.toml",
        None,
        'frame.lists = "Listen"\nbutton.dark_colours = "Dunkel"\nsection.ledger = "Buch"\nrecord.found = "da"',
    ),
]
# Edits of the settings and files that `LINKED_SETTINGS` adds.
LINK_EDITS = [
    ("web/ch1.html", '"sources"', '"references"'),
    ("web/ch1.html", "Sources", "Other heading"),
    ("lab/chapters/ch1.md", "## Sources", "## Early\n\n## Sources"),
    ("entries.toml", r"example.org/\1", r"example.org/moved/\1"),
    ("entries.toml", '"https://example.org/" =', '"https://example.org/other/" ='),
    ("entries.toml", "public = false", "public = true"),
    ("entries.toml", "external = false", "external = true"),
    ("entries.toml", 'old = "rank"', 'old = "other"'),
    ("entries.toml", "required = []", 'required = ["evidence"]'),
    ("entries.toml", 'sources = "."', 'sources = "lab"'),
    ("lab/tests/a.toml", "holds", "fails"),
    ("lab/tests/b.toml", None, '[[test]]\nclaim = "More."\nentries = ["other"]\noutcome = "predicted"'),
]
LINKED_SETTINGS = r"""[site]
sources = "."
required = []
registries = ["lab/tests/*.toml"]
[book]
repo = "lab"
[redirects]
old = "rank"
[html]
"https://example.org/" = "web"
[repos]
web = "web"
[repos.lab]
url = "https://github.com/someone/lab"
public = false
external = false
links.'chapters/(.*)\.md' = 'https://example.org/\1.html'
"""
# These edits affect the output only through git's status.
GIT_EDITS = [
    ("refs.bib", "Unread", "Skimmed"),
    ("lab/log.md", "three", "three\nfour"),
    ("lab/chapters/ch2.md", "On zeta.", "On zeta again."),
    ("entries.toml", "someone/lab", "another/lab"),
    ("entries.toml", "2026-01-02", "2026-01-03"),
]


@pytest.fixture(scope="module")
def template_directory(tmp_path_factory):
    """The directory from which `committed_project` is copied, so that it is created only once."""
    return tmp_path_factory.mktemp("rich") / "project"


@pytest.fixture
def committed_project(sample_project, template_directory):
    """A committed project without problems, in which each kind of lookup is made by some page."""
    if not template_directory.exists():
        sample_project.write_file("entries.toml", sample_project.read_file("entries.toml") + "".join(EXTRA_ENTRIES))
        sample_project.write_file(
            "lab/chapters/ch1.md", sample_project.read_file("lab/chapters/ch1.md") + SOURCES_TABLE
        )
        sample_project.write_file("lab/chapters/ch2.md", "# Chapter 2: Second\n\nOn zeta.\n")
        sample_project.replace_in_file("entries.toml", "[site]", '[site]\nbibliography = "refs.bib"')
        sample_project.write_file("refs.bib", BIBLIOGRAPHY)
        sample_project.write_file("lab/runs.md", "Lift 2.5\n")
        sample_project.write_file("lab/other.md", "It is 7.\n")
        sample_project.write_file("lab/table.md", "| a | b |\n|---|---|\n| row | 5 |\n")
        sample_project.write_file("notes/long.md", "Long text,\non $\\alpha$.\n")
        sample_project.write_file("notes/p.png", "picture")
        sample_project.write_file("notes/q.png", "picture")
        sample_project.write_file("figures/figured.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
        sample_project.write_file(".gitignore", "site\nlab\n")
        sample_project.commit_all("lab")
        sample_project.run_command(
            "review", "alpha", "embedder", "pictured", "adopter", "figured", "sub/two", "inference", "--by", "X"
        )
        sample_project.run_command("build")
        sample_project.commit_all()
        shutil.copytree(sample_project.root, template_directory, ignore=shutil.ignore_patterns("site", ".encyclopedia"))
    shutil.rmtree(sample_project.root)
    shutil.copytree(template_directory, sample_project.root)
    assert api.build(sample_project.root).diagnostics == ()
    return sample_project


def toggle_edit(project, path, old, new):
    """Apply an edit, or revert it if it is already applied. If `old` is None, create or delete the file."""
    file = project.root / path
    if old is None:
        file.unlink() if file.exists() else project.write_file(path, new or "picture")
    elif file.exists():
        text = project.read_file(path)
        project.write_file(path, text.replace(new, old, 1) if new in text else text.replace(old, new, 1))


def build_and_collect_results(workspace):
    with workspace.acquire_lock():
        statuses = workspace.load_project().check_result.statuses
    result = workspace.build_site()
    return statuses, result.diagnostics, Project(workspace.root).read_output_files() if result.ok else None


@pytest.mark.parametrize("edit", LINK_EDITS, ids=repr)
def test_rebuild_after_link_edit_equals_clean_build(project, tmp_path, edit):
    project.write_file("lab/chapters/ch1.md", "# One\n\n## Sources\n\nOn rank.\n")
    project.write_file("lab/tests/a.toml", '[[test]]\nclaim = "It holds."\nentries = ["rank"]\noutcome = "predicted"')
    project.commit_all("lab")
    project.write_file("web/ch1.html", '<h2 id="sources">Sources</h2>')
    evidence = 'evidence = "lab/chapters/ch1.md:5"'
    entries = [format_entry_toml("rank", evidence), format_entry_toml("citer", evidence), format_entry_toml("other")]
    project.write_file("entries.toml", LINKED_SETTINGS + "".join(entries))
    workspace = Workspace(project.root, jobs=1)
    initial_results = build_and_collect_results(workspace)
    toggle_edit(project, *edit)
    results = build_and_collect_results(workspace)
    assert results != initial_results
    assert results == build_clean_copy(project, tmp_path / "clean")


def test_link_by_full_address_is_resolved_from_its_directory_after_target_is_deleted(project, tmp_path):
    project.write_file("entries.toml", '[site]\ntitle = "Notes"\n')
    for path in ("topic", "near/deep/topic", "far/topic"):
        project.write_file(f"notes/{path}.md", "Text.")
    project.write_file("notes/near/linker.md", "See [[topic]].")
    assert b"(../topic.md)" in build_and_collect_results(Workspace(project.root))[2]["near/linker.md"]
    (project.root / "notes/topic.md").unlink()
    results = build_and_collect_results(Workspace(project.root))
    assert b"(../near/deep/topic.md)" in results[2]["near/linker.md"]
    assert results == build_clean_copy(project, tmp_path / "clean")


def build_clean_copy(project, copy_directory):
    shutil.rmtree(copy_directory, ignore_errors=True)
    shutil.copytree(project.root, copy_directory, ignore=shutil.ignore_patterns("site", ".encyclopedia"))
    return build_and_collect_results(Workspace(copy_directory, jobs=1))


# A first edit to a committed file marks it as uncommitted, which alone would invalidate its pages.
@pytest.mark.parametrize(
    ("edit", "committed"),
    [(edit, False) for edit in EDITS] + [(edit, True) for edit in GIT_EDITS],
    ids=repr,
)
def test_rebuild_after_edit_equals_clean_build(committed_project, tmp_path, edit, committed):
    if not committed:
        for repo in (committed_project.root, committed_project.root / "lab"):
            (repo / ".git").rename(tmp_path / f"{repo.name}.git")
    before = build_and_collect_results(Workspace(committed_project.root))
    toggle_edit(committed_project, *edit)
    expected = build_clean_copy(committed_project, tmp_path / "copy")
    assert expected != before
    assert build_and_collect_results(Workspace(committed_project.root)) == expected


@pytest.mark.parametrize("seed", range(4))
def test_rebuild_after_random_edits_equals_clean_build(committed_project, tmp_path, seed):
    rng, long_lived_workspace = random.Random(seed), Workspace(committed_project.root)
    edits = rng.sample(EDITS + GIT_EDITS, 6)
    for edit in edits + rng.sample(edits, len(edits)):
        toggle_edit(committed_project, *edit)
        if rng.random() < 0.3:
            committed_project.commit_all(rng.choice([".", "lab"]))
        expected = build_clean_copy(committed_project, tmp_path / "copy")
        assert (
            build_and_collect_results(long_lived_workspace if seed % 2 else Workspace(committed_project.root))
            == expected
        )


@pytest.mark.parametrize(
    ("path", "old", "new", "affected_ids", "embedded_ids"),
    [
        ("entries.toml", "[site]", "# A comment.\n[site]", set(), set()),
        ("entries.toml", "2026-01-02", "2026-01-03", {"delta"}, set()),
        # The entries after it move down, and only the last in title order gets a new neighbour.
        ("entries.toml", "[[entry]]", format_entry_toml("zz") + "[[entry]]", {"zz", "worked"}, set()),
        ("lab/r.csv", "2.5", "2.75", {"beta", "embedder"}, {"one"}),
        ("lab/table.md", "| 5 |", "| 6 |", {"cells"}, set()),
        ("notes/sub/two.md", "| 1 |", "| 2 |", {"sub/two"}, {"one"}),
    ],
)
def test_edit_recomputes_only_affected_pages(committed_project, path, old, new, affected_ids, embedded_ids):
    committed_project.replace_in_file(path, old, new)
    workspace = Workspace(committed_project.root)
    assert workspace.build_site().ok
    page_counts = workspace.cache.computed_page_counts
    assert set(page_counts["check"]) == set(page_counts["plan"]) == affected_ids
    # Checking a page also reads the unchanged pages that it embeds.
    assert set(page_counts["read"]) == affected_ids | embedded_ids


def test_writing_first_lock_does_not_invalidate_checks(sample_project):
    workspace = Workspace(sample_project.root)
    workspace.build_site()
    assert workspace.cache.computed_page_counts["check"] == dict.fromkeys(
        ["alpha", "beta", "gamma", "delta", "one", "sub/two"], 1
    )
    workspace = Workspace(sample_project.root)
    assert workspace.build_site().written == ()
    assert not workspace.cache.computed_page_counts["check"]


def test_page_with_a_problem_is_reused(project):
    project.write_file("book/chapters/ch01.md", "# One\n")
    project.write_file("book/chapters/glossary.md", "**Recall.** A rate.\n")
    settings = '[repos]\nbook = "book"\n[book]\nrepo = "book"\n[checks]\nunknown-headword = "warning"\n'
    entry = '[[entry]]\nid = "a"\ntitle = "A"\nglossary = "precision"\nconditions = ["See [[nowhere]]."]\n'
    project.write_file("entries.toml", settings + entry)
    project.write_file("notes/n.md", "[[nowhere]]\n")
    first = api.check(project.root)
    assert {diagnostic.code for diagnostic in first} >= {"unknown-headword", "dead-link"}
    workspace = Workspace(project.root)
    with workspace.acquire_lock():
        assert list(workspace.load_project().get_diagnostics()) == list(first)
    assert not any(workspace.cache.computed_page_counts.values())
    # A hint depends on the rest of the glossary.
    project.write_file("book/chapters/glossary.md", "**Precisions.** A rate.\n")
    assert any("Precisions" in diagnostic.hint for diagnostic in api.check(project.root))


def test_problem_is_reported_at_current_line(project):
    project.write_file("entries.toml", format_entry_toml("a", definition="See [[nowhere]]."))
    (before,) = api.check(project.root)
    project.write_file("entries.toml", format_entry_toml("b") + project.read_file("entries.toml"))
    (after,) = api.check(project.root)
    assert (after.line, after.source) == (before.line + format_entry_toml("b").count("\n"), before.source)


def test_only_edited_entry_is_marked_uncommitted(committed_project):
    committed_project.replace_in_file("entries.toml", "2026-01-02", "2026-01-03")
    committed_project.run_command("build")
    assert (
        "uncommitted" in committed_project.read_page("delta").text
        and "uncommitted" not in committed_project.read_page("alpha").text
    )
    assert "entries.toml (uncommitted)" in committed_project.read_page("special/provenance").text
    committed_project.replace_in_file("entries.toml", "[repos]", '[macros]\nq = "z"\n[repos]')
    assert "uncommitted" in committed_project.build_and_read_page("alpha").text


def test_build_creates_no_reference_cycles(committed_project):
    """A build does not collect garbage, so cycles would leak memory in a program that builds repeatedly."""
    shutil.rmtree(committed_project.root / ".encyclopedia")
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        api.build(committed_project.root)
        gc.collect()
        leaked_types = {cls.__name__ for cls in map(type, gc.garbage) if cls.__module__.startswith("encyclopedia.")}
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert leaked_types == set()


TOML_LAYOUTS = [
    "{a}{b}{c}",
    "[site]\ntitle = 'T'\n{a}{b}{c}",
    "{a}{b}[site]\ntitle = 'T'\n{c}",
    "[repos.x]\npath = '.'\n{a}{b}[repos.y]\npath = '.'\n{c}",
    "{a}{b}{c}[examples]\na = 'One.'\nb = 0.50\n",
    "{a}[examples]\na = 2026-01-02\n{b}{c}",
    "[site]\n{a}[site]\n{b}{c}",
    "entry = []\n{a}{b}{c}",
    "{a}known_as = '''\n[[entry]]\nid = 'quoted'\n'''\n{b}{c}",
    "{a}  [[ 'entry' ]]\nid = 'd'\ntitle = 'd'\n{b}{c}",
    "{a}[[entry]]\ntitle = 'no id'\n{b}nonsense = 1\n{c}",
    "{a}{b}conditions = [\n{c}",
    '{a}{b}known_as = "$\\beta$"\n{c}',
    "{a}{b}{c}{a}",
    "{a}reviewed = 2026-01-02\n{b}[[entry.example]]\ntext = '1'\ngiven = {{ tp = 1e0, fp = 2026-01-02 }}\n{c}",
    "{a}[[entry.example]]\ntext = '0.50'\ngiven = {{ tp = 1, fp = 1 }}\nexpect = {{ precision = 0.50 }}\n{b}{c}",
    "{a}[[entry.example]]\ntext = '1'\ngiven = {{ tp = nan, fp = 99999999999999999999 }}\n{b}{c}",
]


@pytest.mark.parametrize("layout", TOML_LAYOUTS)
def test_chunked_toml_parsing_equals_whole_file_parsing(project, set_limits, layout):
    project.write_file(
        "entries.toml", layout.format(**{name: format_entry_toml(name, definition="[[nowhere]]") for name in "abc"})
    )

    def read_entries():
        shutil.rmtree(project.root / ".encyclopedia", ignore_errors=True)
        checked_project = Workspace(project.root).load_project()
        entries = [
            (source.entry, source.location, source.content_hash)
            for source in checked_project.read_result.project.entry_sources
        ]
        return repr(entries), checked_project.read_result.project.site, checked_project.get_diagnostics()

    set_limits(entries_per_toml_chunk=1)
    chunked_result = read_entries()
    set_limits(entries_per_toml_chunk=0)
    assert chunked_result == read_entries() and chunked_result[2]


def test_batched_site_files_are_complete_after_edit(project, build_without_cache):
    project.write_file("entries.toml", "".join(format_entry_toml(f"e{number}") for number in range(300)))
    api.build(project.root)
    project.replace_in_file(
        "entries.toml",
        format_entry_toml("e150"),
        format_entry_toml("e150a", definition="New words.") + format_entry_toml("added"),
    )
    api.build(project.root)
    assert project.read_output_files() == build_without_cache(project)
    ids = [entry["id"] for entry in json.loads(project.read_file("site/entries.json"))]
    assert ids == sorted({f"e{number}" for number in range(300)} - {"e150"} | {"e150a", "added"})
    assert project.read_file("site/llms.txt").count("\n- [") == len(ids)


def test_home_page_is_first_article_in_llms_txt(project):
    project.write_file("entries.toml", format_entry_toml("b") + format_entry_toml("a"))
    project.write_file("notes/index.md", "The home page.")
    project.write_file("notes/aa.md", "A note.")
    api.build(project.root)
    lines = re.findall(r"## \w+|\w+\.md", project.read_file("site/llms.txt"))
    assert lines == ["## Entries", "a.md", "b.md", "## Articles", "index.md", "aa.md"]
    assert [entry["id"] for entry in json.loads(project.read_file("site/entries.json"))] == ["a", "b"]


def commit_default_setting(project):
    """Commit a change to the settings, which changes the commit of every entry and nothing else on its page."""
    project.replace_in_file("entries.toml", "[site]", "[site]\nline_breaks = false")
    project.commit_all()


def test_commit_does_not_rewrite_search_files_or_llms_txt(committed_project):
    commit_default_setting(committed_project)
    written = api.build(committed_project.root).written
    assert {"alpha.html", "special/provenance.html"} <= set(written)
    assert not [path for path in written if path.startswith(("special/search/", "llms.txt"))]


def test_each_output_directory_keeps_its_manifest(sample_project, tmp_path):
    api.build(sample_project.root)
    api.build(sample_project.root, out=tmp_path / "elsewhere")
    assert api.build(sample_project.root).written == ()
    assert api.build(sample_project.root, out=tmp_path / "elsewhere").written == ()


EXAMPLE = '```example\ntext = "The okapi."\n```\n'
DRAFT = "---\ndraft: true\n---\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"notes/n.md": EXAMPLE}, {"notes/n.md": DRAFT + EXAMPLE}),
        ({"notes/n.md": EXAMPLE + "[[nowhere]] `x/y.md:1`"}, {"notes/n.md": DRAFT + EXAMPLE}),
        (
            {"entries/e.toml": format_entry_toml("e", definition="The okapi.")},
            {"entries/e.toml": format_entry_toml("e")},
        ),
        ({"entries/e.toml": format_entry_toml("e", "equation = 'okapi^'")}, {"entries/e.toml": format_entry_toml("e")}),
        (
            {"notes/n.md": EXAMPLE, "entries/e.toml": format_entry_toml("e", 'article = "n.md"')},
            {"notes/n.md": DRAFT + EXAMPLE, "entries/e.toml": format_entry_toml("e")},
        ),
        (
            {"lab/LEDGER.md": "| ID | Claim | Class |\n|-|-|-|\n| A | a. | [proved] |\n| B | okapi | [proved] |\n"},
            {"lab/LEDGER.md": "| ID | Claim | Class |\n|-|-|-|\n| A | a. | [proved] |\n"},
        ),
    ],
)
def test_cache_evicts_deleted_or_private_text(project, before, after):
    project.write_file(
        "entries.toml",
        '[repos]\nlab = "lab"\n[book]\nledger = "lab/LEDGER.md"\n' + format_entry_toml("a", 'ledger = "A"'),
    )
    project.write_file("lab/LEDGER.md", "| ID | Claim | Class |\n|-|-|-|\n| A | a. | [proved] |\n")
    workspace = Workspace(project.root)
    for files in (before, after):
        for path, text in files.items():
            project.write_file(path, text)
        api.check(project.root)
        result = workspace.build_site()
        assert (b"okapi" in read_cache_bytes(project)) == (files is before)
    assert result.ok


def test_serve_evicts_text_cached_by_another_command(project):
    project.write_file("entries.toml", format_entry_toml("a"))
    serve_workspace = Workspace(project.root)
    serve_workspace.build_site()
    project.write_file("notes/n.md", "The okapi.")
    api.check(project.root)
    assert b"okapi" in read_cache_bytes(project)
    (project.root / "notes/n.md").unlink()
    serve_workspace.build_site()
    assert b"okapi" not in read_cache_bytes(project)


def test_serve_retains_manifest_written_by_another_command(project, tmp_path, set_limits):
    set_limits(rows_per_cache_partition=8)
    project.write_file("entries.toml", format_entry_toml("a"))
    api.build(project.root)
    serve_workspace = Workspace(project.root)
    serve_workspace.build_site(tmp_path / "preview")
    project.write_file("entries.toml", "".join(map(format_entry_toml, "abcdefgh")))
    api.build(project.root)
    serve_workspace.build_site(tmp_path / "preview")
    assert api.build(project.root).written == ()


def test_backlinks_are_reordered_when_entry_becomes_note(project, build_without_cache):
    project.write_file(
        "entries.toml", format_entry_toml("a") + '[[entry]]\nid = "b"\ntitle = "Zebra"\ndefinition = "See [[s/t]]."'
    )
    project.write_file("notes/m.md", "---\ntitle: Mango\n---\nSee [[s/t]].")
    project.write_file("notes/s/t.md", "The target.")
    api.build(project.root)
    project.write_file("entries.toml", format_entry_toml("a"))
    project.write_file("notes/b.md", "---\ntitle: Zebra\n---\nSee [[s/t]].")
    api.build(project.root)
    assert project.read_output_files() == build_without_cache(project)


def read_cache_bytes(project):
    """Return the content of the cache database, followed by every compressed frame in it, decompressed."""
    file = project.root / ".encyclopedia/cache.db"
    with closing(sqlite3.connect(file)) as database:
        values = [value for (value,) in database.execute("SELECT value FROM results")]
    frames = [value[start.start() :] for value in values for start in re.finditer(rb"\x28\xb5\x2f\xfd", value)]
    return b"".join([file.read_bytes(), *(ZstdDecompressor().decompress(frame) for frame in frames)])


def count_cache_rows(project):
    with closing(sqlite3.connect(project.root / ".encyclopedia/cache.db")) as database:
        return database.execute("SELECT count(*) FROM results").fetchone()[0]


def test_cache_does_not_grow_with_edits_or_deleted_output_directories(sample_project, tmp_path):
    api.build(sample_project.root)
    before = count_cache_rows(sample_project)
    for number in range(3):
        sample_project.replace_in_file("entries.toml", "Two", f"Two {number}")
        api.build(sample_project.root, out=tmp_path / f"scratch-{number}")
        shutil.rmtree(tmp_path / f"scratch-{number}")
    api.build(sample_project.root)
    assert count_cache_rows(sample_project) <= before


def test_reused_page_retains_its_cached_function_results(committed_project):
    committed_project.replace_in_file("entries.toml", "2026-01-02", "2026-01-03")
    api.build(committed_project.root)
    commit_default_setting(committed_project)
    workspace = Workspace(committed_project.root)
    assert "alpha.html" in workspace.build_site().written
    assert set(workspace.cache.computed_job_counts) == {"Writing pages"}


def test_page_resolved_on_demand_leaves_no_git_process(sample_project, monkeypatch):
    sample_project.commit_all("lab")
    sample_project.replace_in_file("entries.toml", 'path = "lab"', 'path = "lab", rev = "HEAD"')
    sample_project.write_file(
        "encyclopedia.lock", 'version = 1\nverified."lab/A.lean" = { sources = "0", lean = "4", theorems = {} }\n'
    )
    sample_project.replace_in_file(
        "encyclopedia.lock",
        '"0"',
        json.dumps(hash_lean_inputs(read_lean_inputs(DiskFileSystem(sample_project.root / "lab"), "A.lean"))),
    )
    workspace = Workspace(sample_project.root)
    assert workspace.build_site().ok
    processes, real_popen = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *args, **kwargs: processes.append(real_popen(*args, **kwargs)) or processes[-1]
    )
    sample_project.replace_in_file("entries.toml", 'title = "delta"', 'title = "betb"')
    assert "beta.html" in workspace.build_site().written
    assert processes and all(process.poll() is not None for process in processes)


def test_entry_embedding_edited_entry_is_marked_uncommitted(committed_project):
    committed_project.replace_in_file("entries.toml", 'tags = ["a", "b"]', 'known_as = "New."')
    assert (
        "uncommitted" in committed_project.build_and_read_page("embedder").text
        and "uncommitted" not in committed_project.read_page("worked").text
    )


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_cited_file_renamed_to_non_utf8_name_is_error(sample_project):
    sample_project.commit_all("lab")
    sample_project.run_command("build")
    (sample_project.root / "lab/log.md").rename(sample_project.root / "lab/caf\udce9.md")
    sample_project.commit_all("lab")
    assert set(sample_project.collect_diagnostic_codes()) == {"bad-encoding"}
    assert sample_project.get_page_status("beta")["state"] == "error"


def test_new_entry_rewrites_few_pages_of_paginated_list(project, set_limits):
    set_limits(max_rows_per_page=20)
    project.write_file("entries.toml", "".join(format_entry_toml(f"e{number:03}") for number in range(0, 600, 2)))
    api.build(project.root)
    project.write_file("entries.toml", project.read_file("entries.toml") + format_entry_toml("e005"))
    written = api.build(project.root).written
    pages = sorted(
        project.site_directory.glob("special/page-*/special/kind/concepts.html"),
        key=lambda path: (len(str(path)), path),
    )
    assert len(pages) > 14 and sum(path.endswith("concepts.html") for path in written) <= 2
    listed_links = [
        link.rpartition("/")[2]
        for page in (project.site_directory / "special/kind/concepts.html", *pages)
        for link in HtmlPage(page).list_links()
        if link.rpartition("/")[2].startswith("e")
    ]
    assert listed_links == [f"e{number:03}.html" for number in sorted([5, *range(0, 600, 2)])]
