"""The verdict of a measurement depends on which of its sources were read."""

import pytest
from harness import format_entry_toml

LEDGER = """| Claim | ID | Class |
|---|---|---|
| The hit rate is 0.31. <!-- was 0.87 --> | C-1 | [demonstrated] |
| The miss rate is 0.69. | **C-2** | [demonstrated] |
| The error rate is 0.97. | C-3 (run 38) | [refuted] |
"""
FOUND, NOT_FOUND, UNCHECKED = "numbers in source", "not in source", "not checked"


def write_sources_row(project, claim, source):
    project.write_file("entries.toml", '[repos]\nbook = "."\n' + format_entry_toml("cache", 'book_records = ["1.1"]'))
    project.write_file("LEDGER.md", LEDGER)
    project.write_file("runs.md", "gain 4.25\n\nloss 0.5\n")
    project.write_file("large.bin", "version https://git-lfs.github.com/spec/v1\nsize 12\n")
    table = f"| Section | Claim | Source |\n|---|---|---|\n| 1.1 | {claim} | {source} |\n"
    project.write_file("chapters/ch01.md", f"# Chapter 1. Speed\n\nThe cache is fast.\n\n## Sources\n\n{table}")
    project.commit_all()


@pytest.mark.parametrize(
    ("claim", "source", "expected_verdict", "expected_remark"),
    [
        ("0.31", "`book/LEDGER.md` row C-1", FOUND, ""),
        ("0.31, 0.69", "`book/LEDGER.md` rows C-1, C-2", FOUND, ""),
        ("0.69, 4.25", "`book/LEDGER.md` C-1 to C-3 and `book/runs.md:1`", FOUND, ""),
        ("0.97", "`book/LEDGER.md` row 38", FOUND, ""),
        ("4.25", "`other/a.md:1`; `book/runs.md:1`", FOUND, ""),
        ("4.25 <!-- 0.77123 --> %%0.77123%%", "`book/runs.md:1`", FOUND, ""),
        ("$g = 4.25 % was 0.77123$", "`book/runs.md:1`", FOUND, ""),
        ("0.97", "`book/LEDGER.md` rows C-1 and C-2", NOT_FOUND, "Not found in the cited lines: 0.97."),
        ("0.87", "`book/LEDGER.md` row C-1 <!-- 0.77123 -->", NOT_FOUND, "0.87"),
        ("0.97", "`book/LEDGER.md:1-5` row C-1", NOT_FOUND, "0.97"),
        ("0.87", "`book/LEDGER.md:3`", NOT_FOUND, "0.87"),
        ("4.25", "`book/runs.md:2`", NOT_FOUND, "4.25"),
        ("0.62", "`book/runs.md`", NOT_FOUND, "Not found in the cited source: 0.62."),
        ("4.25", "`book/runs.md`", UNCHECKED, "A whole file is cited"),
        ("0.97", "`book/LEDGER.md:1-5` row C-9", UNCHECKED, "does not identify table rows"),
        ("0.97", "`book/LEDGER.md` rows C-1, C-9", UNCHECKED, "does not identify table rows"),
        ("0.62", "`other/a.md:1`; `book/runs.md:1`", UNCHECKED, '"other/a.md:1" was not read'),
        ("0.5", "`book/runs.md:1`, `:3` <!-- 0.77123 -->", UNCHECKED, "was not read"),
        ("0.62", "`book/runs.md:1`; <https://example.org/a>", UNCHECKED, "was not read"),
        ("0.62", "`book/runs.md:1` and the lab notebook", UNCHECKED, '"the lab notebook" was not read'),
        ("0.62", "`book/large.bin`", UNCHECKED, "Git LFS pointer"),
        ("0.62", "`book/chapters`", UNCHECKED, "it has no text"),
        ("0.62", "", UNCHECKED, "No source is cited."),
        ("about 9", "`book/runs.md:1`", UNCHECKED, "possibly an approximation"),
        ("is fast", "`book/runs.md:1`", UNCHECKED, "The claim has no number to check."),
    ],
)
def test_verdict_of_a_sources_row(project, claim, source, expected_verdict, expected_remark):
    write_sources_row(project, f"cache {claim}", source)
    section = project.build_and_read_page("cache").sections["Measurements"]
    assert [verdict for verdict in (FOUND, NOT_FOUND, UNCHECKED) if verdict in section] == [expected_verdict]
    assert expected_remark in section
    assert ("number-not-in-source" in project.collect_diagnostic_codes()) == (expected_verdict == NOT_FOUND)
    assert not project.find_output_files_containing("0.77123")


@pytest.mark.parametrize("claim", ["cache 4.25", "cache 7.5"])
def test_changed_citation_is_not_compared_with_the_present_text(project, claim):
    write_sources_row(project, claim, "`book/runs.md:1`")
    project.run_command("build")
    project.replace_in_file("runs.md", "4.25", "7.5")
    section = project.build_and_read_page("cache").sections["Measurements"]
    assert UNCHECKED in section and "it changed after it was cited" in section


def test_problem_is_located_at_the_sources_row(project):
    write_sources_row(project, "cache 0.97", "`book/LEDGER.md` row C-1")
    project.run_command("build")
    (problem,) = project.collect_diagnostics()
    assert (problem["file"], problem["line"]) == ("chapters/ch01.md", 9)
    assert problem["message"] == "0.97 is not in the named rows of book/LEDGER.md"


def test_hint_explains_a_number_that_differs_only_in_sign(project):
    write_sources_row(project, "cache -4.25", "`book/runs.md:1`")
    (problem,) = project.collect_diagnostics()
    assert problem["code"] == "number-not-in-source" and "sign" in problem["hint"]


def test_see_also_row_has_a_verdict_but_no_problem(project):
    write_sources_row(project, "disk 0.62", "`book/runs.md:1`")
    assert NOT_FOUND in project.build_and_read_page("cache").sections["See also"]
    assert project.collect_diagnostic_codes() == []
