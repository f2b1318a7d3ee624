import pytest
from harness import format_entry_toml

SETTINGS = """[repos]
text = { path = "text", url = "https://github.com/someone/text" }
[book]
title = "On Lift"
edition = "second draft"
repo = "text"
ledger = "text/LEDGER.md"

"""
CHAPTER = r"""# Chapter 2: Gains

## Ranking

The lift of a list is its gain.

$$
L = \frac{p}{b}
\tag{2.10}
$$

## Prices

Nothing here is about that.

$$ C = 3n \tag {2.1} $$

## Sources for this chapter

Section | Claim | Source
--- | --- | ---
2.1 | a lift of 2.5 in 40 percent of lists | `text\runs\log.txt:2`
2.2 | 7 lists were priced | `text/runs/log.txt:3`
"""
LEDGER = """# Claims

| ID | Claim | Class | Notes |
|---|---|---|---|
| C-1 | Lift is a ratio. It has no unit. | `[proved]` | see [notes](notes/one.md) |

| **C-10** | Lift never falls. | `[predicted]` → **MISS** | |
| C-2 (first half) | Prices of $P(a|b)$ rise, by [a run](runs/log.txt). | `[replicated]` | |
| C-2 (second half) | Prices fall. | `[refuted-as-sealed]` | |
| C-3 | Lift is pleasant. | `[felt]` | |
| C-4 | A private claim about walruses. | `[proved]` | |
"""


@pytest.fixture
def book_project(project):
    """Return a project with a small committed book. `write_lift_entry(*lines)` writes its only entry."""
    project.write_file("text/chapters/ch02_gains.md", CHAPTER)
    project.write_file(
        "text/chapters/glossary.md", "# Glossary\n\n**lift.** Precision over\nthe base rate.\n**gain.** More.\n"
    )
    project.write_file("text/LEDGER.md", LEDGER)
    project.write_file("text/runs/log.txt", "header\nlift 2.54, share 0.4\nlists 9\n")
    project.head_commit = project.commit_all("text")
    project.write_lift_entry = lambda *lines: project.write_file(
        "entries.toml", SETTINGS + format_entry_toml("lift", *lines)
    )
    project.write_lift_entry()
    return project
