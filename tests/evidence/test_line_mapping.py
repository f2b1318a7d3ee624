"""Duplicate text, rewritten rows, renames and random edits never map a citation to a wrong line."""

import random
import shutil

import pytest

from encyclopedia.read.citations.cited_file import CitedFile
from encyclopedia.read.citations.line_mapping import map_range_by_diff, map_range_by_hash, map_range_by_text
from encyclopedia.read.git.line_diff import compute_diff_hunks

TABLE = "| ID | Claim |\n|---|---|\n| K-1 | pending |\n| K-2 | the second claim holds |\n| K-3 | pending too |\n"


def test_line_edited_in_place_is_not_mapped_to_a_new_copy(lab_project):
    lab_project.write_log("run one\nresult: pass\nend of one\n")
    lab_project.cite_and_build("log.md:2")
    lab_project.run_command("review", "m", "--by", "X")
    lab_project.write_log("run one\nresult: fail\nend of one\nrun two\nresult: pass\n")
    assert (
        lab_project.get_citation_states() == [("changed", "2")]
        and lab_project.get_page_status("m")["review"] == "suspect"
    )


def test_duplicate_that_shifts_into_the_cited_range_is_not_ok(lab_project):
    lab_project.write_log("first run\npass\nsecond run\npass\nthe end\n")
    lab_project.cite_and_build("log.md:4")
    lab_project.write_log("a preface\n\nfirst run\npass\nsecond run\nfail\nthe end\n")
    assert lab_project.get_citation_states() == [("changed", "6")]
    lab_project.write_log("first run\npass\nsecond run\npass\nanother end\n")
    assert lab_project.get_citation_states() == [("ok", "4")]


def test_remaining_duplicate_does_not_replace_the_deleted_line(lab_project):
    lab_project.write_log("pass\na\nb\npass\nc\nd\ne\n")
    lab_project.cite_and_build("log.md:1")
    lab_project.write_log("a\nb\nc\nd\ne\npass\n")
    assert (
        lab_project.get_citation_states() == [("gone", "")]
        and "perhaps deleted" in lab_project.build_and_read_page("m").text
    )


def test_table_row_is_tracked_by_its_key(lab_project):
    lab_project.write_log(TABLE)
    lab_project.cite_and_build("log.md:3", "log.md:4")
    header = TABLE.partition("| K-1")[0]
    lab_project.write_log(
        header + "| K-3 | the second claim holds now |\n| K-9 | new |\n| **K-1** | A wholly new statement. |\n"
    )
    assert lab_project.get_citation_states() == [("changed", "5"), ("gone", "")]


def test_output_file_is_not_a_rename_candidate(project):
    line = "A sentence that is long enough to be told from any other."
    project.write_file("data/log.md", f"{line}\n")
    project.write_file("entries.toml", '[repos]\nlab = "."\n')
    project.write_file("notes/n.md", f"`lab/data/log.md:1`\n\n{line}\n")
    project.commit_all()
    project.run_command("build")
    (project.root / "data/log.md").unlink()
    assert project.get_page_status("n")["citations"][0]["state"] == "gone"


def test_files_in_a_renamed_directory_are_found_by_name(lab_project, set_limits):
    for number in range(9):
        lab_project.write_file(f"lab/out/{number}.txt", f"Run {number} finished, with a line that is like no other.\n")
    lab_project.commit_all("lab")
    lab_project.cite_and_build(*(f"out/{number}.txt:1" for number in range(9)))
    (lab_project.root / "lab/out").rename(lab_project.root / "lab/results")
    set_limits(max_rename_candidates=2)
    actual = [(citation["state"], citation["path"]) for citation in lab_project.get_page_status("m")["citations"]]
    assert actual == [("moved", f"results/{number}.txt") for number in range(9)]


def test_pinned_version_is_reread_only_after_the_file_or_clone_changes(lab_project):
    lab_project.cite_and_build("log.md:2")
    blob_id = lab_project.run_git("rev-parse", "HEAD:log.md", repo="lab")
    pinned_blob = lab_project.root / "lab/.git/objects" / blob_id[:2] / blob_id[2:]
    for prefix, line in (("new\n", "3"), ("new\nnewer\n", "4")):
        lab_project.write_log(prefix + lab_project.initial_log.replace("0.43", "0.44"))
        assert lab_project.get_citation_states() == [("changed", line)]
        # Without the pinned version, only the cache can supply the new line number.
        hidden_blob = pinned_blob.rename(lab_project.root / "hidden-blob")
        assert lab_project.get_citation_states() == [("changed", line)]
        hidden_blob.rename(pinned_blob)
    shutil.rmtree(lab_project.root / "lab/.git")
    lab_project.commit_all("lab")
    assert lab_project.get_citation_states() == [("changed", "2")]


def generate_file_versions(rng):
    """Return two versions of a file with many repeated lines, as (original line number or None, text) pairs."""
    common_lines = ["", "pass", "fail", "}", "a long line that is nevertheless written more than once"]

    def generate_line():
        return rng.choice(common_lines) if rng.random() < 0.4 else f"{rng.getrandbits(rng.choice([24, 200])):x}"

    old = [(number, generate_line()) for number in range(1, rng.randint(6, 40))]
    new = list(old)
    for _ in range(rng.randint(1, 4)):
        index, length, action = rng.randrange(len(new) + 1), rng.randint(1, 3), rng.randrange(4)
        block = new[index : index + length]
        if action == 0:
            new[index:index] = [(None, generate_line()) for _ in range(length)]
        elif action == 1:
            new[index : index + length] = [(None, f"{text} edited") for _, text in block]
        else:
            del new[index : index + length]
            target_index = rng.randrange(len(new) + 1)
            new[target_index:target_index] = block if action == 2 else []
    return old, new


@pytest.mark.parametrize("seed", range(3))
def test_mapped_ranges_are_valid_and_unique_unchanged_text_is_found(seed):
    rng = random.Random(seed)
    cases = [generate_file_versions(rng) for _ in range(60)]
    files = [
        [CitedFile("".join(f"{text}\n" for _, text in version).encode(), "f") for version in case] for case in cases
    ]
    diffs = compute_diff_hunks([(old.lines, new.lines) for old, new in files])
    for (_, new_version), (old, new), hunks in zip(cases, files, diffs, strict=True):
        for first in range(1, len(old.lines) + 1):
            last = min(first + rng.randrange(3), len(old.lines))
            expected_lines, is_repeated = (
                old.lines[first - 1 : last],
                len(old.find_occurrences(old.lines[first - 1 : last])) > 1,
            )
            mapping = map_range_by_text(old, new, first, last) or map_range_by_diff(old, new, first, last, hunks)
            for result in (
                mapping,
                map_range_by_hash(new, first, last, old.hash_ranges(((first, last),)), is_repeated),
            ):
                assert result.first_line > result.last_line or new.contains_ranges(
                    ((result.first_line, result.last_line),)
                )
                assert not result.is_unchanged or new.lines[result.first_line - 1 : result.last_line] == expected_lines
            if (
                not is_repeated
                and len(occurrences := new.find_occurrences(expected_lines)) == 1
                and new_version[occurrences[0] - 1][0] == first
            ):
                assert (mapping.is_unchanged and mapping.first_line == occurrences[0]) or mapping.uncertainty_reason


def test_occurrences_of_repetitive_lines_agree_with_a_direct_comparison():
    rng = random.Random(3)
    for _ in range(500):
        lines, pattern = rng.choices("aab", k=rng.randint(1, 30)), rng.choices("aab", k=rng.randint(1, 5))
        expected = [index + 1 for index in range(len(lines)) if lines[index : index + len(pattern)] == pattern]
        assert CitedFile("\n".join(lines).encode(), "log.txt").find_occurrences(pattern) == expected
