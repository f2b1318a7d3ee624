"""An existing citation keeps its pin through edits of the project, and a new citation pins the current text."""

import json
import shutil
import tomllib

import pytest
from harness import format_entry_toml

REPOS = '[repos]\nlab = { path = "lab", quote = true }\n'
CITING_LINE = "The first run scored well `lab/log.md:2`.\n"
EVIDENCE = 'evidence = ["lab/log.md:2"]'
MOVED, NEW, CHANGED = [("moved", "3")], [("ok", "2")], [("changed", "2")]


def get_citation_states(project, page_id):
    return [(citation["state"], citation["lines"]) for citation in project.get_page_status(page_id)["citations"]]


def read_pins(project):
    return tomllib.loads(project.read_file("encyclopedia.lock")).get("pins", {})


def write_entries(project, *entries):
    project.write_file("entries.toml", REPOS + "".join(entries))


def rename_file(project, old_path, new_path):
    project.write_file(new_path, project.read_file(old_path))
    (project.root / old_path).unlink()


def shift_log(project):
    project.write_log("new\n" + project.initial_log)


def create_project(lab_project, commit_mode):
    """Pin a citation in notes/n.md. `commit_mode` is how often `build_and_commit` commits."""

    def build_and_commit(is_first=False):
        lab_project.run_command("build")
        if commit_mode == "always" or (is_first and commit_mode == "once"):
            lab_project.commit_all()

    lab_project.build_and_commit = build_and_commit
    lab_project.write_file(".gitignore", "lab\nsite\n")
    lab_project.write_file("notes/n.md", CITING_LINE)
    lab_project.write_file("notes/other.md", "Other.\n")
    write_entries(lab_project, format_entry_toml("m"))
    build_and_commit(is_first=True)
    return lab_project


@pytest.fixture(params=["never", "once", "always"])
def pinned_project(lab_project, request):
    return create_project(lab_project, request.param)


@pytest.fixture
def committed_project(lab_project):
    return create_project(lab_project, "always")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("notes/n.md", "---\ndraft: true\n---\n" + CITING_LINE),
        ("notes/n.md", f"Text.\n\n%% {CITING_LINE} %%\n"),
        ("notes/private/secret-name.md", CITING_LINE),
    ],
)
def test_pin_survives_while_its_citation_is_unpublished(pinned_project, path, text):
    (pinned_project.root / "notes/n.md").unlink()
    pinned_project.write_file(path, text)
    pinned_project.build_and_commit()
    shift_log(pinned_project)
    pinned_project.write_file("notes/other.md", "An unrelated claim, written today: `lab/log.md:5`.\n")
    pinned_project.build_and_commit()
    assert set(read_pins(pinned_project)) == {"n", "other"}
    (pinned_project.root / path).unlink()
    pinned_project.write_file("notes/n.md", CITING_LINE)
    pinned_project.build_and_commit()
    assert get_citation_states(pinned_project, "n") == MOVED


def test_pin_survives_a_gitignore_pattern(committed_project):
    committed_project.run_git("rm", "--cached", "notes/n.md")
    committed_project.write_file(".gitignore", "lab\nsite\nnotes/n.md\n")
    committed_project.build_and_commit()
    shift_log(committed_project)
    committed_project.write_file(".gitignore", "lab\nsite\n")
    committed_project.build_and_commit()
    assert get_citation_states(committed_project, "n") == MOVED


def test_new_citation_does_not_inherit_from_a_draft(pinned_project):
    pinned_project.write_file("notes/n.md", "---\ndraft: true\n---\n" + CITING_LINE)
    pinned_project.build_and_commit()
    shift_log(pinned_project)
    write_entries(pinned_project, format_entry_toml("m", EVIDENCE))
    pinned_project.build_and_commit()
    pinned_project.write_file("notes/n.md", CITING_LINE)
    assert (get_citation_states(pinned_project, "m"), get_citation_states(pinned_project, "n")) == (NEW, MOVED)


def test_renamed_and_reworded_note_inherits_its_pin(pinned_project):
    shift_log(pinned_project)
    rename_file(pinned_project, "notes/n.md", "notes/runs/first.md")
    pinned_project.replace_in_file("notes/runs/first.md", "well", "very well")
    pinned_project.build_and_commit()
    assert get_citation_states(pinned_project, "runs/first") == MOVED and set(read_pins(pinned_project)) == {
        "runs/first"
    }


@pytest.mark.parametrize(
    "tables",
    [
        format_entry_toml("m", EVIDENCE),
        format_entry_toml("m", 'retired = "Withdrawn."'),
        "".join(f"# {line}\n" for line in format_entry_toml("m", EVIDENCE).split("\n")),
    ],
    ids=["renamed", "retired", "commented"],
)
def test_entry_keeps_its_pin(pinned_project, tables):
    write_entries(pinned_project, format_entry_toml("m", EVIDENCE))
    pinned_project.build_and_commit()
    write_entries(pinned_project, tables)
    pinned_project.build_and_commit()
    shift_log(pinned_project)
    for entry_id in ("m", "renamed"):
        write_entries(pinned_project, format_entry_toml(entry_id, EVIDENCE))
        pinned_project.build_and_commit()
        assert get_citation_states(pinned_project, entry_id) == MOVED


def test_pin_follows_the_article_key_in_both_directions(pinned_project):
    shift_log(pinned_project)
    for keys, page_id in ((['article = "n.md"'], "m"), ([], "n")):
        write_entries(pinned_project, format_entry_toml("m", *keys))
        pinned_project.build_and_commit()
        assert get_citation_states(pinned_project, page_id) == MOVED and set(read_pins(pinned_project)) == {page_id}


def test_changed_article_pin_overrides_the_entry_pin_until_accepted(pinned_project):
    pinned_project.write_log(pinned_project.initial_log.replace("0.43", "0.5"))
    write_entries(pinned_project, format_entry_toml("m", EVIDENCE))
    pinned_project.build_and_commit()
    assert get_citation_states(pinned_project, "m") == NEW
    write_entries(pinned_project, format_entry_toml("m", EVIDENCE, 'article = "n.md"'))
    pinned_project.build_and_commit()
    assert get_citation_states(pinned_project, "m") == [("changed", "2")]
    pinned_project.run_command("pin", "--accept", "m")
    assert get_citation_states(pinned_project, "m") == NEW


@pytest.mark.parametrize("order", [("n", "other"), ("other", "n")])
def test_citation_moves_between_pages_with_a_build_between(pinned_project, order):
    shift_log(pinned_project)
    for name in order:
        pinned_project.write_file(f"notes/{name}.md", CITING_LINE if name == "other" else "Empty.\n")
        pinned_project.build_and_commit()
    assert get_citation_states(pinned_project, "other") == MOVED and set(read_pins(pinned_project)) == {"other"}


def test_restored_note_recovers_its_dropped_pin(committed_project):
    (committed_project.root / "notes/n.md").unlink()
    committed_project.build_and_commit()
    assert read_pins(committed_project) == {}
    shift_log(committed_project)
    committed_project.write_file("notes/n.md", CITING_LINE)
    assert get_citation_states(committed_project, "n") == MOVED


def test_unused_pin_expires(pinned_project):
    shift_log(pinned_project)
    pinned_project.write_file("notes/n.md", "Empty.\n")
    pinned_project.build_and_commit()
    pinned_project.write_file("notes/other.md", "`lab/log.md:5`\n")
    pinned_project.build_and_commit()
    assert set(read_pins(pinned_project)) == {"other"}


@pytest.mark.parametrize("is_committed_first", [False, True])
def test_new_citation_of_rewritten_lines_pins_the_current_text(committed_project, is_committed_first):
    shift_log(committed_project)
    committed_project.run_command("pin")
    committed_project.write_file(
        "notes/n.md", committed_project.read_file("notes/n.md") + "\n" + CITING_LINE.replace("first", "second")
    )
    write_entries(committed_project, format_entry_toml("m", EVIDENCE))
    if is_committed_first:
        committed_project.commit_all()
    assert (
        get_citation_states(committed_project, "n") == [("ok", "3"), *NEW]
        and get_citation_states(committed_project, "m") == NEW
    )


def test_edited_reference_pins_the_current_text(committed_project):
    shift_log(committed_project)
    committed_project.run_command("pin")
    committed_project.commit_all()
    committed_project.write_file("notes/n.md", CITING_LINE)
    assert get_citation_states(committed_project, "n") == NEW


def test_unrelated_text_does_not_inherit_from_a_deleted_note(committed_project):
    shift_log(committed_project)
    (committed_project.root / "notes/n.md").unlink()
    committed_project.write_file("notes/other.md", "See how this heading is spelt: `lab/log.md:2`.\n")
    assert get_citation_states(committed_project, "other") == NEW


@pytest.mark.parametrize("method", ["merge", "no-commit", "squash", "rebase"])
def test_merged_line_recovers_the_pin_of_its_branch(committed_project, method):
    committed_project.write_file("notes/n.md", CITING_LINE + "\nx\n\ny\n\nz\n")
    committed_project.build_and_commit()
    committed_project.run_git("checkout", "-b", "topic")
    committed_project.write_file("notes/n.md", committed_project.read_file("notes/n.md") + "\nTwo `lab/log.md:2`\n")
    committed_project.build_and_commit()
    committed_project.run_git("checkout", "main")
    shift_log(committed_project)
    committed_project.run_command("pin")
    committed_project.commit_all()
    if method == "rebase":
        committed_project.run_git("rebase", "main", "topic")
    else:
        committed_project.run_git("merge", "--no-edit", *([] if method == "merge" else [f"--{method}"]), "topic")
    assert get_citation_states(committed_project, "n") == [("ok", "3"), *MOVED]
    committed_project.run_command("pin")
    assert get_citation_states(committed_project, "n") == [("ok", "3")]


def test_pin_at_does_not_replace_an_inherited_committed_pin(committed_project):
    shift_log(committed_project)
    rename_file(committed_project, "notes/n.md", "notes/renamed.md")
    assert "has a committed pin" in committed_project.run_command("pin", "--at", "lab=HEAD").stdout
    assert get_citation_states(committed_project, "renamed") == MOVED


@pytest.mark.parametrize("has_history", [False, True])
def test_text_commented_out_in_place_is_changed_until_accepted(lab_project, has_history):
    lab_project.cite_and_build("log.md:2-3")
    lab_project.run_command("review", "m", "--by", "X")
    lab_project.write_log(lab_project.initial_log.replace("title", "<!--").replace("\n\n", "\n-->\n"))
    if not has_history:
        shutil.rmtree(lab_project.root / "lab/.git")
    assert (lab_project.get_citation_states(), lab_project.get_page_status("m")["review"]) == (
        [("changed", "2-3")],
        "suspect",
    )
    lab_project.run_command("pin", "--accept", "m")
    assert (lab_project.get_citation_states(), lab_project.get_page_status("m")["review"]) == (
        [("ok", "2-3")],
        "suspect",
    )


def test_citation_follows_the_correction_and_not_the_comment(lab_project):
    result = "test: precision 0.824, recall 0.764, f1 0.792 on all rows\n"
    lab_project.write_log(f"title\n{result}end\n")
    lab_project.cite_and_build("log.md:2")
    lab_project.write_log(f"title\n{result.replace('0.792', '0.412')}end\n\n<!-- wrong:\n{result}-->\n")
    lab_project.run_command("pin")
    assert lab_project.get_citation_states() == [("changed", "2")]


@pytest.mark.parametrize("text", ["<!--\nalpha\n-->\n", "title\nalpha <!-- remark -->\n"])
@pytest.mark.parametrize("commit", [False, True])
def test_comment_that_was_pinned_is_not_a_change(lab_project, text, commit):
    lab_project.write_log(text, commit=commit)
    lab_project.cite_and_build("log.md:2")
    assert lab_project.get_citation_states() == NEW
    lab_project.write_log("new\n\n" + text, commit=commit)
    assert lab_project.get_citation_states() == [("moved", "4")]


@pytest.fixture
def two_repositories(project):
    for name in ("one", "two"):
        project.write_file(f"{name}/log.md", "The gain is 5.\n")
        project.commit_all(name)
        project.run_git("tag", "old", repo=name)
        project.write_file(f"{name}/log.md", "The gain is 6.\n")
        project.commit_all(name)
    entries = (format_entry_toml(name, f'evidence = ["{name}/log.md:1"]') for name in ("one", "two"))
    project.write_file("entries.toml", '[repos]\none = "one"\ntwo = "two"\n' + "".join(entries))
    return project


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [("one=old", "two=old", ["changed", "changed"]), ("two=HEAD", "old", ["changed", "ok"])],
)
def test_repeated_at_applies_to_each_repository(two_repositories, first, second, expected):
    two_repositories.run_command("pin", "--at", first, "--at", second)
    assert [get_citation_states(two_repositories, name)[0][0] for name in ("one", "two")] == expected


@pytest.mark.parametrize(("command", "option"), [("pin", "--at"), ("status", "--since")])
def test_two_commits_for_one_repository_are_refused(two_repositories, command, option):
    result = two_repositories.run_command(command, option, "one=old", option, "one=HEAD", expected_exit_code=1)
    assert 'different commits for the repository "one"' in result.stderr


def test_repeated_since_applies_to_each_repository(two_repositories):
    two_repositories.run_command("build")
    result = two_repositories.run_command("status", "--since", "one=old", "--since", "two=old", "--format", "json")
    assert [row["id"] for row in json.loads(result.stdout)] == ["one", "two"]


def rename_repository(project, directory="lab"):
    """Declare `directory` as "runs" in place of "lab", and update every citation."""
    project.replace_in_file("entries.toml", 'lab = { path = "lab"', f'runs = {{ path = "{directory}"')
    for file in (project.root / "entries.toml", *project.root.glob("notes/*.md")):
        file.write_text(file.read_text().replace("lab/log.md", "runs/log.md"))


def change_log(project, commit=True):
    project.write_log(project.initial_log.replace("0.43", "0.34"), commit=commit)


@pytest.mark.parametrize("directory", ["lab", "moved"])
def test_renamed_repository_keeps_its_pins(pinned_project, directory):
    write_entries(pinned_project, format_entry_toml("m", EVIDENCE))
    pinned_project.build_and_commit()
    pin = read_pins(pinned_project)["n"]["lab/log.md:2"]
    change_log(pinned_project)
    rename_repository(pinned_project, directory)
    (pinned_project.root / "lab").rename(pinned_project.root / directory)
    pinned_project.run_command("build")
    assert read_pins(pinned_project) == {"m": {"runs/log.md:2": pin}, "n": {"runs/log.md:2": pin}}
    assert get_citation_states(pinned_project, "m") == CHANGED


def test_page_and_repository_are_renamed_in_one_edit(pinned_project):
    change_log(pinned_project)
    rename_repository(pinned_project)
    rename_file(pinned_project, "notes/n.md", "notes/renamed.md")
    pinned_project.build_and_commit()
    assert get_citation_states(pinned_project, "renamed") == CHANGED and set(read_pins(pinned_project)) == {"renamed"}


def test_new_citation_does_not_inherit_during_a_repository_rename(pinned_project):
    change_log(pinned_project)
    write_entries(pinned_project, format_entry_toml("m", EVIDENCE))
    rename_repository(pinned_project)
    assert (get_citation_states(pinned_project, "m"), get_citation_states(pinned_project, "n")) == (NEW, CHANGED)


def test_unrelated_text_does_not_inherit_during_a_repository_rename(committed_project):
    change_log(committed_project)
    (committed_project.root / "notes/n.md").unlink()
    committed_project.write_file("notes/other.md", "Okapi counts, measured today: `lab/log.md:2`.\n")
    rename_repository(committed_project)
    assert get_citation_states(committed_project, "other") == NEW


def test_draft_keeps_its_pin_through_a_repository_rename(pinned_project):
    change_log(pinned_project)
    pinned_project.write_file("notes/n.md", "---\ndraft: true\n---\n" + CITING_LINE)
    rename_repository(pinned_project)
    pinned_project.build_and_commit()
    pinned_project.replace_in_file("notes/n.md", "draft: true", "draft: false")
    assert get_citation_states(pinned_project, "n") == CHANGED


def test_pin_at_does_not_replace_a_committed_pin_of_a_renamed_repository(committed_project):
    change_log(committed_project)
    rename_repository(committed_project)
    assert "has a committed pin" in committed_project.run_command("pin", "--at", "runs=HEAD").stdout
    assert get_citation_states(committed_project, "n") == CHANGED


@pytest.mark.parametrize("first_line", ["title", "title\nanother result"], ids=["same text", "different text"])
def test_different_repository_does_not_inherit(pinned_project, first_line):
    pinned_project.write_file("other/log.md", pinned_project.initial_log.replace("title", first_line) + "other\n")
    commit = pinned_project.commit_all("other")
    rename_repository(pinned_project, "other")
    pinned_project.run_command("build")
    assert read_pins(pinned_project)["n"]["runs/log.md:2"]["commit"] == commit


def test_subdirectory_with_the_same_commit_does_not_inherit(lab_project):
    lab_project.write_file("lab/other/log.md", "title\nanother result\n")
    lab_project.commit_all("lab")
    project = create_project(lab_project, "never")
    rename_repository(project, "lab/other")
    assert get_citation_states(project, "n") == NEW


def test_repository_that_is_still_declared_is_not_renamed(pinned_project):
    change_log(pinned_project)
    rename_repository(pinned_project)
    pinned_project.replace_in_file("entries.toml", "[repos]\n", REPOS)
    assert get_citation_states(pinned_project, "n") == NEW


@pytest.mark.parametrize(
    ("commit_mode", "directory", "remaining_text", "expected"),
    [
        ("always", "lab", "", CHANGED),
        ("never", "lab", "gamma", CHANGED),
        ("never", "lab", "", NEW),
        ("always", "other", "gamma", NEW),
    ],
    ids=["same declaration", "another pin matches", "no evidence", "different declaration"],
)
def test_repository_outside_git_is_identified_by_declaration_or_text(
    lab_project, commit_mode, directory, remaining_text, expected
):
    (lab_project.root / "lab/.git").rename(lab_project.root / "lab/.former-git")
    project = create_project(lab_project, commit_mode)
    project.write_file("notes/other.md", "See `lab/log.md:5`.\n")
    project.build_and_commit()
    project.write_file(f"{directory}/log.md", f"title\nalpha okapi 0.34\nbeta 0.90\n\n{remaining_text}\ndelta\n")
    rename_repository(project, directory)
    if commit_mode == "always":
        project.commit_all()
    assert get_citation_states(project, "n") == expected


def test_pin_without_a_commit_inherits_if_another_pin_identifies_the_repository(lab_project):
    project = create_project(lab_project, "never")
    project.write_log(project.initial_log + "epsilon 1\n", commit=False)
    project.write_file("notes/other.md", "See `lab/log.md:7`.\n")
    project.run_command("build")
    pin = read_pins(project)["other"]["lab/log.md:7"]
    project.write_log(project.initial_log + "epsilon 2\n", commit=False)
    rename_repository(project)
    project.run_command("build")
    assert "commit" not in pin and read_pins(project)["other"] == {"runs/log.md:7": pin}


def test_pin_survives_a_build_between_renaming_the_repository_and_the_citation(pinned_project):
    change_log(pinned_project)
    pinned_project.replace_in_file("entries.toml", "lab = ", "runs = ")
    pinned_project.build_and_commit()
    pinned_project.replace_in_file("notes/n.md", "lab/", "runs/")
    assert get_citation_states(pinned_project, "n") == CHANGED
