import shutil

import pytest
from harness import Project, format_entry_toml

LEDGER = "| ID | Claim | Class |\n|---|---|---|\n| A | On alpha. | `[proved]` |\n| B | On beta. | `[replicated]` |\n"
SETTINGS = """[site]
url = "https://example.org/"
[repos]
lab = { path = "lab", url = "https://github.com/someone/lab", quote = true }
[book]
repo = "lab"
ledger = "lab/LEDGER.md"

"""


@pytest.fixture
def sample_project(project):
    """A project with one input file of each kind, each used by a page."""
    errata = '[[entry.errata]]\nrepo = "lab"\nfile = "ERRATA.md"\nmatch = "bound"'
    results = '[[entry.results]]\nrepo = "lab"\nfile = "r.csv"'
    files = {
        "entries.toml": SETTINGS
        + format_entry_toml(
            "alpha", 'ledger = ["A"]', 'equations = ["1.2"]', 'related = ["beta"]', 'kind = "result"', errata
        )
        + format_entry_toml(
            "beta",
            'ledger = ["B"]',
            'evidence = ["lab/log.md:2-3"]',
            'tags = ["a", "b"]',
            'lean = ["lab:A.lean"]',
            results,
        )
        + format_entry_toml("delta", 'reviewed = "2026-01-02"', "known_as = '''Two\nlines, and [[one]].'''")
        + '[[entry]]\nid = "gamma"\ntitle = "gamma"\nglossary = "gamma"\n',
        "examples.toml": 'alpha = "One example."\n',
        "notes/one.md": "---\ntitle: Один\ntags: [a, b]\n---\nSee [[alpha]] and `lab/log.md:1`.\n\n"
        "$$\nx\n=\ny\n$$\n\n## Part\n\nText.\n",
        "notes/sub/two.md": "# Two\n\n![[one#Part]]\n\n| a | b |\n|---|---|\n| 1 | [[beta]] |\n",
        "lab/chapters/ch1.md": "# Chapter 1: First\n\nOn alpha and beta.\n\n$$ a = 1 \\tag{1.2} $$\n",
        "lab/chapters/glossary.md": "**gamma.** The third.\n",
        "lab/LEDGER.md": LEDGER,
        "lab/ERRATA.md": "The bound\nis wrong.\n",
        "lab/log.md": "one\ntwo\nthree\n",
        "lab/r.csv": "run,lift\na,2.5\nb,3\n",
        "lab/A.lean": "theorem t :\n    1 = 1 := rfl\n",
    }
    for path, text in files.items():
        project.write_file(path, text)
    project.files = files
    return project


@pytest.fixture
def build_without_cache(tmp_path):
    """A function that builds a copy of a project, with no cache and no existing site, and returns its output files."""

    def build_copy(project):
        shutil.rmtree(tmp_path / "copy", ignore_errors=True)
        shutil.copytree(project.root, tmp_path / "copy", ignore=shutil.ignore_patterns("site", ".encyclopedia"))
        copy = Project(tmp_path / "copy")
        copy.run_command("build", "--jobs", "1")
        return copy.read_output_files()

    return build_copy
