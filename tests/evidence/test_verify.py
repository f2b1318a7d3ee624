"""Only Lean marks a theorem as verified, and any source edit invalidates the verdict."""

import shutil

import pytest
from harness import format_entry_toml, require_dependency

LAKEFILE = 'name = "p"\n[[lean_lib]]\nname = "P"\nglobs = ["P.+"]\n'


@pytest.fixture
def lean_project(lab_project):
    lab_project.write_file("lab/lean/lakefile.toml", LAKEFILE)
    lab_project.write_file("lab/lean/P/Base.lean", "theorem gap : 1 = 2 := sorry\n")
    lab_project.write_file(
        "lab/lean/P/Top.lean", "import P.Base\ntheorem N.okay : 2 = 2 := rfl\ntheorem leans : 2 = 1 := gap.symm\n"
    )
    lab_project.write_file("lab/.gitignore", ".lake\n")
    lab_project.commit_all("lab")
    lab_project.write_file(
        "entries.toml", '[repos]\nlab = { path = "lab" }\n' + format_entry_toml("m", 'lean = "lab:lean/P/Top.lean"')
    )
    lab_project.get_theorem_states = lambda: {
        theorem["name"]: theorem["state"] for theorem in lab_project.get_page_status("m")["theorems"]
    }
    return lab_project


def test_statement_is_shown_only_with_quote_and_theorem_names_are_checked(lean_project):
    lean_project.run_command("build")
    assert (
        lean_project.get_theorem_states() == {"N.okay": "found", "leans": "found"}
        and lean_project.find_output_files_containing("2 = 2") == []
    )
    lean_project.replace_in_file("entries.toml", '"lab" }', '"lab", quote = true }')
    lean_project.replace_in_file("entries.toml", "lean =", 'theorems = ["okay"]\nlean =')
    text = lean_project.build_and_read_page("m").sections["Machine checked"]
    assert "2 = 2" in text and "leans" not in text
    lean_project.replace_in_file("entries.toml", '"okay"', '"okey"')
    assert [(diagnostic["code"], diagnostic["hint"]) for diagnostic in lean_project.collect_diagnostics()] == [
        ("unknown-theorem", 'did you mean "okay"?')
    ]


def test_verify_reports_that_lean_is_missing(lean_project, monkeypatch, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert "Lean" in lean_project.run_command("verify", expected_exit_code=1).stderr
    assert not (lean_project.root / "encyclopedia.lock").exists()


@pytest.mark.parametrize("at_revision", [False, True])
def test_verdicts_stay_in_the_lock_until_a_source_changes(lean_project, at_revision):
    require_dependency(shutil.which("lean"), "`lean` is not on PATH")
    if at_revision:
        lean_project.replace_in_file("entries.toml", '"lab" }', '"lab", rev = "main" }')
    output = lean_project.run_command("verify", expected_exit_code=1).stdout
    assert "leans uses sorry" in output
    assert "Verified 1 of 2 declarations." in output
    lean_project.run_command("build")
    lean_project.replace_in_file("lab/lean/P/Base.lean", "\n", "\r\n")
    assert lean_project.get_theorem_states() == {"N.okay": "verified", "leans": "incomplete"}
    lean_project.replace_in_file("lab/lean/P/Base.lean", "theorem", "-- edited\ntheorem")
    lean_project.commit_all("lab")
    assert lean_project.get_theorem_states() == {"N.okay": "found", "leans": "incomplete"}
    assert sorted(lean_project.collect_diagnostic_codes()) == ["incomplete-theorem", "stale-verification"]
    assert (
        "last verdict; the sources have changed since"
        in lean_project.build_and_read_page("m").sections["Machine checked"]
    )
