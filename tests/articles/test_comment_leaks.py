"""A secret in a comment appears in no output file, whichever input contains it."""

import random
import re
from itertools import count

import pytest
from harness import format_entry_toml

from encyclopedia.read.records.excerpts import select_errata, select_table_rows

# Each marker in a template becomes a comment with a distinct secret.
COMMENTS = {
    "@md": ["<!-- {} -->", "%%{}%%", "<!--{}-->", "%% a, {} %%"],
    "@html": ["<!-- {} -->", "<!--\n{}\n-->"],
    "@mdx": ["{{/* {} */}}", "{{ /*\n\n{} */ }}", "<!-- {} -->"],
    "@tex": [" % {}\n", "% {}\n", "%% three words `a` {}\n", " % }} \\unknown {}\n"],
    "@latex": ["% {}\n", "\\iffalse {}\n\n\\fi", "\n\\begin{{comment}}\n{}\n\\end{{comment}}\n"],
}
FILES = {
    "entries.toml": r"""
[site]
title = "Site @md"
description = "Description @md"
notice = "@md Notice"
language = "en @md"
url = "https://example.org/ @md"
concordance = "concordance.toml"
[repos]
lab = { path = ".", quote = true }
[book]
title = "Book @md"
edition = "First @md"
ledger = "lab/ledger.md"
[macros]
M = '''m@tex'''
[examples]
alpha = "One line @md"

[[entry]]
id = "alpha"
title = "Alpha @md"
aliases = ["First @md"]
tags = "one @md, two"
definition = '''Text @md and $\M$.

$$
f(x)^2@tex
$$'''
conditions = ["Condition @md"]
known_as = "Known @md"
first_stated = "Stated @md"
standing = "Standing @md"
reviewed = "2020-01-01 @md"
online_page = "page @md"
strict = false
equations = "1.1"
equation = ['''y = \M@tex + 1''', '''\broken{@tex''']
ledger = "L1"
book_records = "Rate"
evidence = "lab/runs.md:1"
example = { text = "Recall is 0.5. @md", given = { tp = 1, fp = 1, fn = 1, tn = 1 }, expect = { recall = 0.5 } }
measurement = { claim = "Score 0.93 @md", source = "lab/runs.md:1" }
results = { repo = "lab", file = "results.csv", note = "Note @md" }
cells = [{ repo = "lab", file = "table.md", match = "row" }, { repo = "lab", file = "table.mdx", match = "row" }]
errata = [
  { repo = "lab", file = "errata.md", match = "erratum" },
  { repo = "lab", file = "errata.qmd", match = "erratum" },
  { repo = "lab", file = "errata.Rmd", match = "erratum" },
  { repo = "lab", file = "errata.mdx", match = "erratum" },
  { repo = "lab", file = "errata.tex", match = "erratum" },
  { repo = "lab", file = "errata.html", match = "erratum" },
]
[[entry.invariance]]
claim = "Claim @md"
outcome = "boundary"
record = "lab/runs.md:1"
transformation = "Scaling @md"
witness = "Witness @md"
boundary = "Boundary @md"
absorbed_by = "Absorber @md"
revision = "Revision @md"

[[entry]]
id = "beta"
title = "Beta"
glossary = "Beta"

[[entry]]
id = "gamma"
title = "Gamma"
retired = "Withdrawn @md"
""",
    "volumes/two.toml": """
[volume]
title = "Volume @md"
edition = "Second @md"
number = "2 @md"
slug = "two @md"
standing = "Standing @md"
[[entry]]
id = "delta"
title = "Delta"
definition = "Text."
""",
    "claims/transformations/a.toml": """
[[transformation]]
id = "shift"
family = "Shifts @md"
entries = ["beta"]
[[test]]
transformation = "shift"
claim = "Claim @md"
outcome = "failed"
witness = "Witness @md"
record = "lab/runs.md:1; a notebook @md"
""",
    "concordance.toml": '[[row]]\ntsk = "T @md"\nwhere = "W @md"\nchapter = "1 @md"\nnote = "N @md"\nentries = "beta"',
    "figures/alpha.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1">@html</svg>',
    "figures/captions.toml": 'alpha = "Caption @md"',
    "chapters/ch01.md": (
        "# Chapter 1: One @md\n\n## Section @md\n\nAlpha. @md\n\n$$ x = 1@tex + 2 \\tag{1.1} $$\n\n"
        "## Sources\n\n| Section | Claim | Source |\n|-|-|-|\n| 1 @md | Rate @md | lab/runs.md:1 @md |\n"
    ),
    "chapters/glossary.md": "**Beta.** Text @md\n",
    "ledger.md": "| Key | Claim | Class |\n|-|-|-|\n| L1 | Alpha holds @md | [proved] @md |\n",
    "notes/note.md": (
        '---\ntitle: "Note @md"\ndescription: "About @md"\ntags: ["tag @md"]\naliases: ["Other @md"]\n---\n'
        "## Heading @md\n\nText @md ![[alpha]]\n\n```math\na@tex\n```\n\n\\[ \\broken@tex = 1 \\]\n"
    ),
    "runs.md": "score 0.93 @md\n",
    "results.csv": "a,b\n1,2\n",
    "table.md": "| a @md | b |\n|-|-|\n| row @html | 1 |\n",
    "table.mdx": "| a | b |\n|-|-|\n| row @mdx | 1 |\n",
    "errata.md": "# An erratum @md\n\nText @html\n\n$$\nx = 1@tex$$\n",
    "errata.qmd": "An erratum @html @md\n",
    "errata.Rmd": "An erratum @html @md\n",
    "errata.mdx": "An erratum @mdx\n",
    "errata.tex": "An erratum @latex and more @latex\n",
    "errata.html": "<p>An erratum @html</p>\n",
}


@pytest.mark.parametrize("seed", range(4))
def test_no_output_file_contains_a_comment(project, seed):
    rng, numbers, origins = random.Random(seed), count(), {}

    def create_comment(marker):
        secret = f"secret{next(numbers)}x"
        origins[secret] = marker.string[max(marker.start() - 30, 0) : marker.end()]
        return rng.choice(COMMENTS[marker[0]]).format(secret)

    for path, template in FILES.items():
        project.write_file(path, re.sub(r"@(?:mdx|md|html|tex|latex)", create_comment, template))
    project.commit_all()
    project.run_command("build")
    leaks = {
        (origins[secret.decode()], path)
        for path, data in project.read_output_files().items()
        for secret in re.findall(rb"secret\d+x", data.lower())
    }
    assert not leaks, "\n".join(map(str, sorted(leaks)))
    assert project.read_page("alpha").text.count("An erratum") >= 6


@pytest.mark.parametrize(
    ("title", "expected", "codes"),
    [
        ("A <!-- x --> b", "A b", []),
        ("The %% operator", "The %% operator", []),
        (r"\%%time and \%%timeit", "%%time and %%timeit", []),
        ("A <!-- x", "A", ["unclosed-comment"]),
    ],
)
def test_comments_are_removed_from_plain_text_values(project, title, expected, codes):
    project.write_file("entries.toml", f"[site]\ntitle = '{title}'\n" + format_entry_toml("a"))
    assert project.collect_diagnostic_codes() == codes
    project.run_command("build")
    assert project.read_file("site/llms.txt").split("\n")[0].replace("\\", "") == f"# {expected}"


@pytest.mark.parametrize(
    ("key", "path", "text"),
    [
        ("errata", "a.tex", "Text. % needle\n"),
        ("errata", "a.qmd", "Text. <!--\n\nneedle\n\n-->\n"),
        ("errata", "a.md", "Text $x % needle$.\n"),
        ("cells", "a.mdx", "| a |\n|-|\n| b {/* needle */} |\n"),
    ],
)
def test_selector_does_not_match_a_comment(project, key, path, text):
    project.write_file(path, text)
    selector = f'{key} = {{ repo = "lab", file = "{path}", match = "needle" }}'
    project.write_file("entries.toml", '[repos]\nlab = "."\n' + format_entry_toml("a", selector))
    assert "no-match" in project.collect_diagnostic_codes()
    project.write_file(path, "Text.\n<!--\n\\iffalse\n" + text.replace("-->", ""))
    assert any(f"unclosed comment at {path}:" in problem["message"] for problem in project.collect_diagnostics())


def test_excerpt_content_is_the_text_that_stored_reviews_hash():
    (excerpt,) = select_errata("A fix. % x\n% y\nMore.\n", "fix", "a.tex")
    assert excerpt.text == "```\nA fix.\nMore.\n```"
    assert excerpt.review_text == "```\nA fix. % x\n% y\nMore.\n```"
    (table,) = select_table_rows("| a |\n|-|\n| b {/* x */} |\n", "b", "a.mdx")
    assert (table.rows, table.review_text) == ((("b",),), "a\nb {/* x */}")
