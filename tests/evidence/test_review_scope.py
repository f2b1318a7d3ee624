"""A review covers a theorem's context and completeness, and no record under See also."""

import shutil

import pytest
from harness import format_entry_toml, require_dependency

LEAN_SOURCE = "variable (a b c : Nat) (hb : b = 0) (hc : c = 1)\ninclude hb\ntheorem add_eq : a + b = a := by omega\n"
CHAPTER = """# One

About okapi.

$$x = 1 \\tag{1.1}$$

## Sources

| Section | Claim | Source |
|---|---|---|
| 1 | Another result. | lab/log.md:3 |
| 2 | The okapi result. | lab/log.md:2 |
"""


@pytest.fixture
def theorem_project(project):
    project.write_file("A.lean", LEAN_SOURCE)
    project.write_file(
        "entries.toml", '[repos]\nlab = { path = ".", quote = true }\n' + format_entry_toml("m", 'lean = "lab:A.lean"')
    )
    project.run_command("review", "m", "--by", "Reviewer")
    return project


def test_context_is_shown_only_with_quote(theorem_project):
    section = theorem_project.build_and_read_page("m").sections["Machine checked"]
    assert "variable (a b : Nat) (hb : b = 0) include hb theorem add_eq" in section
    theorem_project.replace_in_file("entries.toml", ", quote = true", "")
    theorem_project.run_command("build")
    assert theorem_project.find_output_files_containing("b = 0") == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("b = 0", "b < 0", "suspect"),
        (": Nat", ": Int", "suspect"),
        ("include hb", "include hb hc", "suspect"),
        ("theorem", "omit hb in\ntheorem", "suspect"),
        ("c = 1", "c = 2", "current"),
        ("(a b c : Nat)", "(a : Nat) (d : Int)\nvariable (b c : Nat)", "current"),
        ("include hb", "include hb in -- A comment.", "current"),
    ],
)
def test_only_a_change_to_the_theorem_context_invalidates_the_review(theorem_project, old, new, expected):
    theorem_project.run_command("build")
    theorem_project.replace_in_file("A.lean", old, new)
    assert theorem_project.get_page_status("m")["review"] == expected


def test_sorry_in_an_import_invalidates_the_review_until_reverified(project):
    require_dependency(shutil.which("lean"), "`lean` is not on PATH")
    project.write_file("lean/lakefile.toml", 'name = "p"\n[[lean_lib]]\nname = "A"\n')
    project.write_file("lean/A.lean", "theorem base : 1 = 1 := rfl\n")
    project.write_file("lean/B.lean", "import A\ntheorem top : 1 = 1 := base\n")
    project.write_file("entries.toml", '[repos]\nlab = "."\n' + format_entry_toml("m", 'lean = "lab:lean/B.lean"'))
    project.run_command("review", "m", "--by", "Reviewer")
    project.replace_in_file("lean/A.lean", "rfl", "sorry")
    project.run_command("verify", expected_exit_code=1)
    assert "+incomplete" in project.run_command("status", "m", expected_exit_code=None).stdout
    project.replace_in_file("lean/A.lean", "sorry", "rfl")
    assert project.get_page_status("m")["review"] == "suspect"
    project.run_command("verify")
    assert project.get_page_status("m")["review"] == "current"


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("chapters/ch1.md", "Another result", "A different result", "current"),
        ("chapters/ch1.md", "| 1 |", "| 0 | New. | lab/log.md:1 |\n| 1 |", "current"),
        ("chapters/ch1.md", "| 1 | Another result. | lab/log.md:3 |\n", "", "current"),
        ("lab/log.md", "0.90", "0.91", "current"),
        ("lab/log.md", "0.43", "0.44", "suspect"),
        ("chapters/ch1.md", "Another result", "Another okapi result", "suspect"),
        ("chapters/ch1.md", "The okapi result", "The result", "suspect"),
        ("chapters/ch1.md", "About okapi", "About something else", "suspect"),
    ],
)
def test_see_also_records_are_not_reviewed(lab_project, file, old, new, expected):
    lab_project.write_file("chapters/ch1.md", CHAPTER)
    selectors = 'book_records = ["log.md"]', 'equations = ["1.1"]'
    lab_project.write_file("entries.toml", '[repos]\nlab = "lab"\n' + format_entry_toml("okapi", *selectors))
    lab_project.run_command("review", "okapi", "--by", "Reviewer")
    lab_project.replace_in_file(file, old, new)
    assert lab_project.get_page_status("okapi")["review"] == expected
