"""Citations track their text, with and without git history."""

import random
import shutil

import pytest

from encyclopedia.model.citation import Reference, parse_reference
from encyclopedia.model.provenance import Provenance, convert_remote_to_url

LOG_EDITS = [
    (lambda log: log + "more\n", ("ok", "2-3")),
    (lambda log: "\ufeff" + log.replace("\n", " \r\n").rstrip(), ("ok", "2-3")),
    (lambda log: "a\fb\u2028c\rd\n" + log, ("moved", "3-4")),
    (lambda log: log.replace("0.43", "0.34"), ("changed", "2-3")),
]


@pytest.mark.parametrize("history", ["committed", "uncommitted", "none"])
@pytest.mark.parametrize(("edit", "expected_state"), LOG_EDITS)
def test_citation_tracks_its_text(lab_project, edit, expected_state, history):
    lab_project.cite_and_build("log.md:2-3")
    lock = lab_project.read_file("encyclopedia.lock")
    lab_project.write_log(edit(lab_project.initial_log), commit=history == "committed")
    if history == "none":
        shutil.rmtree(lab_project.root / "lab/.git")
    lab_project.run_command("build")
    assert (
        lab_project.get_citation_states() == [expected_state]
        and lab_project.read_file("encyclopedia.lock") == lock
        and "okapi" not in lock
    )
    assert ("no-history" in lab_project.collect_diagnostic_codes()) == (
        history == "none" and expected_state[0] == "changed"
    )


@pytest.mark.parametrize(
    ("text", "expected_state"),
    [
        ("new\n\ntitle\nalpha okapi 0.44\nbeta 0.90\n\ngamma\ndelta\n", ("changed", "4-5")),
        ("title\nalpha okapi 0.43\nbetween\nbeta 0.90\n\ngamma\ndelta\n", ("changed", "2-4")),
        ("title\n\ngamma\ndelta\nalpha okapi 0.43\nbeta 0.90\n", ("moved", "5-6")),
        ("title\n\ngamma\ndelta\n", ("gone", "")),
        ("", ("gone", "")),
    ],
)
def test_history_distinguishes_moved_changed_and_deleted(lab_project, text, expected_state):
    lab_project.cite_and_build("log.md:2-3")
    lab_project.write_log(text)
    assert lab_project.get_citation_states() == [expected_state]


def test_moved_text_links_to_head_and_changed_text_to_its_pinned_commit(lab_project):
    lab_project.cite_and_build("log.md:2-3", "log.md:5", settings=", quote = true")
    assert "alpha okapi" in lab_project.read_page("m").text
    head_commit = lab_project.write_log("new\n" + lab_project.initial_log.replace("gamma", "GAMMA"))
    page = lab_project.build_and_read_page("m")
    assert f"https://github.com/someone/lab/blob/{head_commit}/log.md?plain=1#L3-L4" in page.list_links()
    assert f"https://github.com/someone/lab/blob/{lab_project.first_commit}/log.md?plain=1#L5" in page.list_links()
    assert "changed since it was cited" in page.text and "GAMMA" not in page.text
    assert lab_project.collect_diagnostic_codes() == ["citation-moved", "citation-changed"]


def test_diff_disambiguates_repeated_text(lab_project):
    log = "one\nsame\ntwo\nthree\nsame\nfour\n"
    lab_project.write_log(log)
    lab_project.cite_and_build("log.md:2", "log.md:5")
    lab_project.write_log("a\nb\nc\n" + log.replace("three\nsame", "three\nsane").replace("one", "one\nx"))
    assert lab_project.get_citation_states() == [("moved", "6"), ("changed", "9")]
    shutil.rmtree(lab_project.root / "lab/.git")
    assert [state for state, _ in lab_project.get_citation_states()] == [
        "changed",
        "changed",
    ] and "no-history" in lab_project.collect_diagnostic_codes()


@pytest.mark.parametrize("rename_mode", ["committed", "uncommitted", "no git"])
def test_renamed_file_is_tracked(lab_project, rename_mode):
    lab_project.cite_and_build("log.md:2-3", "log.md")
    (lab_project.root / "lab/old").mkdir()
    (lab_project.root / "lab/log.md").rename(
        lab_project.root / ("lab/old/log.md" if rename_mode == "no git" else "lab/old/new name.md")
    )
    if rename_mode == "committed":
        lab_project.commit_all("lab")
    elif rename_mode == "no git":
        shutil.rmtree(lab_project.root / "lab/.git")
    assert lab_project.get_citation_states() == [("moved", "2-3"), ("moved", "")]
    lab_project.run_command("pin")
    if rename_mode == "no git":
        # A short text in a file of the same name may be another run's.
        assert (
            lab_project.get_citation_states() == [("moved", "2-3"), ("ok", "")]
            and "not certain" in lab_project.build_and_read_page("m").text
        )
        lab_project.run_command("pin", "--accept", "m")
    assert "'lab/old/" in lab_project.read_file("entries.toml") and lab_project.collect_diagnostics() == []


def test_deleted_file_is_a_warning_until_the_citation_names_a_commit(lab_project):
    lab_project.cite_and_build("log.md:2-3")
    (lab_project.root / "lab/log.md").unlink()
    lab_project.commit_all("lab")
    assert (
        lab_project.collect_diagnostic_codes() == ["citation-gone"]
        and "deleted" in lab_project.build_and_read_page("m").text
    )
    lab_project.cite_and_build(f"log.md:2-3@{lab_project.first_commit[:8]}")
    assert lab_project.collect_diagnostics() == [] and any(
        lab_project.first_commit in link for link in lab_project.read_page("m").list_links()
    )


def test_shallow_clone_reports_missing_history(lab_project):
    lab_project.cite_and_build("log.md:2-3", f"log.md:5@{lab_project.first_commit[:8]}")
    lab_project.write_log("new\n" + lab_project.initial_log)
    (lab_project.root / "lab").rename(lab_project.root / "full")
    lab_project.run_git("clone", "--quiet", "--depth=1", (lab_project.root / "full").as_uri(), "lab")
    assert lab_project.get_citation_states() == [
        ("moved", "3-4"),
        ("ok", "5"),
    ] and lab_project.collect_diagnostic_codes() == [
        "citation-moved",
        "no-history",
    ]
    (lab_project.root / "encyclopedia.lock").unlink()
    assert lab_project.collect_diagnostic_codes() == ["unknown-commit"]


def test_uncommitted_text_has_no_permalink_until_it_is_committed(lab_project):
    lab_project.write_log(lab_project.initial_log + "more\n", commit=False)
    lab_project.cite_and_build("log.md:7")
    assert "uncommitted" in lab_project.read_page("m").text and not [
        link for link in lab_project.read_page("m").list_links() if "log.md" in link
    ]
    assert "commit =" not in lab_project.read_file("encyclopedia.lock")
    head_commit = lab_project.commit_all("lab")
    assert "uncommitted" not in lab_project.build_and_read_page(
        "m"
    ).text and f'commit = "{head_commit}"' in lab_project.read_file("encyclopedia.lock")


def test_unrelated_commit_changes_no_output(lab_project):
    lab_project.cite_and_build("log.md:2-3")
    original_output = lab_project.read_output_files()
    lab_project.write_file("lab/other.md", "other")
    lab_project.commit_all("lab")
    lab_project.run_command("build")
    assert lab_project.read_output_files() == original_output


def test_repository_at_a_revision_ignores_its_working_tree(lab_project):
    lab_project.run_git("tag", "v1", repo="lab")
    lab_project.write_log("later\n")
    lab_project.cite_and_build("log.md:2-3", settings=', rev = "v1", quote = true')
    assert (
        "alpha okapi" in lab_project.read_page("m").text
        and lab_project.first_commit in lab_project.read_page("special/provenance").text
    )
    lab_project.replace_in_file("entries.toml", "v1", "--output=x")
    assert lab_project.collect_diagnostic_codes() == ["missing-repo"]


def test_registry_citations_are_pinned_at_the_registry_commit(lab_project):
    lab_project.write_log("new\n" + lab_project.initial_log)
    test_table = '[[test]]\nclaim = "c"\nentries = ["m"]\noutcome = "survived"\nrecord = "lab/log.md:2"\n'
    lab_project.write_file(
        "claims/transformations/r.toml", f'[registry]\ncommit = "{lab_project.first_commit[:7]}"\n{test_table}'
    )
    lab_project.cite_and_build()
    assert lab_project.get_citation_states() == [("moved", "3")] and lab_project.collect_diagnostics() == []
    lab_project.write_log("new\n" + lab_project.initial_log.replace("0.43", "0.5"))
    assert lab_project.collect_diagnostic_codes() == ["citation-changed"]
    lab_project.run_command("pin", "--accept", "m")
    assert lab_project.collect_diagnostics() == [] and lab_project.read_file("claims/transformations/r.toml").endswith(
        test_table
    )


def test_directories_and_binary_files_are_citations_but_globs_and_commands_are_not(lab_project):
    lab_project.write_file("lab/plots/a@2x.png", b"\x89\xff\0")
    lab_project.write_file(
        "notes/n.md", "`lab/plots/`, `lab/plots/a@2x.png`, `lab/*.md`, `lab/run.py --all`, `http://a/b:80`"
    )
    lab_project.cite_and_build()
    assert [citation["ref"] for citation in lab_project.get_page_status("n")["citations"]] == [
        "lab/plots",
        "lab/plots/a@2x.png",
    ]
    assert lab_project.collect_diagnostics() == []


def test_symlink_out_of_a_repository_is_an_error(lab_project):
    lab_project.cite_and_build()
    (lab_project.root / "lab/out.md").symlink_to(lab_project.root / "entries.toml")
    lab_project.write_file("notes/n.md", "`lab/out.md:1`")
    assert lab_project.collect_diagnostic_codes() == ["outside-path"]


@pytest.mark.parametrize(
    ("remote", "expected_url"),
    [
        ("git@github.com:a/b.git", "https://github.com/a/b/blob/c0/d/x%20y.md?plain=1#L2-L3"),
        ("https://me:pa/ss@gitlab.com/a/b/c.git/", "https://gitlab.com/a/b/c/-/blob/c0/d/x%20y.md?plain=1#L2-3"),
        ("ssh://git@codeberg.org:22/a/b", "https://codeberg.org/a/b/src/commit/c0/d/x%20y.md?display=source#L2-L3"),
        ("https://example.org/a?token=t", "https://example.org/a/blob/c0/d/x%20y.md?plain=1#L2-L3"),
        ("/home/me/b", ""),
        ("file:///home/me/b", ""),
        ("C:/work/b", ""),
        ("javascript://x", ""),
    ],
)
def test_permalinks_contain_no_credentials_or_local_paths(remote, expected_url):
    assert (
        Provenance("r", "git", "c0", 0, convert_remote_to_url(remote), "d/").build_permalink("x y.md", ((2, 3),))
        == expected_url
    )


@pytest.mark.parametrize("seed", range(5))
def test_equivalent_notations_parse_to_the_same_reference(seed):
    rng = random.Random(seed)
    for _ in range(200):
        path = "/".join(rng.choices(["a", "b c", "é.1", "x@2", "한글"], k=rng.randint(1, 3))) + ".md"
        ranges = tuple((line, line + rng.randrange(3)) for line in rng.sample(range(1, 99), rng.randrange(3)))
        reference = Reference("lab", path, ranges, rng.choice(["", "abc1234", "v1.2"] if ranges else ["", "abc1234"]))
        lines = rng.choice([",", ", "]).join(
            f"{first}{rng.choice(['-', '–', ' - ', '—'])}{last}" for first, last in ranges
        )
        reference_text = f"lab/{path}".replace("/", rng.choice("/\\")) + (f":{lines}" if lines else "")
        assert parse_reference(reference_text + (f"@{reference.commit}" if reference.commit else "")) == reference
        assert parse_reference(str(reference)) == reference


@pytest.mark.parametrize("seed", range(6))
def test_random_edits_never_map_to_a_wrong_line(lab_project, seed):
    rng = random.Random(seed)
    rows = [(row_id, f"| row {row_id} | {rng.getrandbits(60):x} |") for row_id in range(40)]
    lab_project.write_log("\n".join(text for _, text in rows))
    lab_project.cite_and_build(*(f"log.md:{row_id + 1}" for row_id in range(40)))
    edited_rows = set()
    for step in range(12):
        index = rng.randrange(len(rows))
        action = rng.choice(["insert", "delete", "edit", "move"])
        if action == "insert":
            rows.insert(index, (None, f"unlike any other, step {step}"))
        elif action == "edit":
            rows[index] = rows[index][0], rows[index][1] + " now longer"
            edited_rows.add(rows[index][0])
        elif (row := rows.pop(index)) and action == "move" and row[0] not in edited_rows:
            rows.insert(rng.randrange(len(rows)), row)
    lab_project.write_log("\n".join(text for _, text in rows))
    lines = {row_id: str(line) for line, (row_id, _) in enumerate(rows, 1)}
    for row_id, (state, line) in enumerate(lab_project.get_citation_states()):
        if row_id not in lines:
            assert state in ("gone", "changed")
        else:
            assert (state, line) == (
                "changed" if row_id in edited_rows else "ok" if line == str(row_id + 1) else "moved",
                lines[row_id],
            )
