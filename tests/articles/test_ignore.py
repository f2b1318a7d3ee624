"""Notes and attachments that `ignore` or git excludes reach no output."""

import json
import random

import pytest
from harness import Project

from encyclopedia.read.privacy.git_ignore import find_excluded_indexes


def list_published(project):
    """Build, and return the names of the published notes from `write_named_notes`."""
    project.run_command("build")
    pages = {
        path.removesuffix(".md"): data for path, data in project.read_output_files().items() if path.endswith(".md")
    }
    return {name for name, data in pages.items() if f"note:{name}".encode() in data and name != "index"}


def write_named_notes(project, *names, directory="notes"):
    for name in names:
        project.write_file(f"{directory}/{name}.md", f"note:{name}")


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        (["a/**/*.md"], {"c/a/b"}),
        (["notes/A/**/b"], {"c/a/b"}),
        (["./a/**/b.md"], {"c/a/b"}),
        (["a\\**\\b.md"], {"c/a/b"}),
        (["**/a/**/b.md"], set()),
        (["a/*.md"], {"c/a/b"}),
        (["a/**/*.md", "!a/b.md"], {"a/b", "c/a/b"}),
        (["[", "z\\"], {"a/b", "a/x/b", "c/a/b"}),
    ],
)
def test_ignore_matches_gitignore_patterns(wiki_project, patterns, expected):
    wiki_project.write_file("entries.toml", f"[site]\nignore = {json.dumps(patterns)}\n")
    write_named_notes(wiki_project, "a/b", "a/x/b", "c/a/b")
    assert (list_published(wiki_project), wiki_project.collect_diagnostic_codes()) == (expected, [])


def test_negation_does_not_override_a_name_pattern(wiki_project):
    wiki_project.write_file("entries.toml", '[site]\nignore = ["a/*", "!a/b.md"]\n')
    write_named_notes(wiki_project, "a/b", "c")
    assert (list_published(wiki_project), wiki_project.collect_diagnostic_codes()) == ({"c"}, ["unused-pattern"])


@pytest.mark.parametrize("is_repository", [True, False])
@pytest.mark.parametrize(
    ("ignore_files", "expected"),
    [
        ({".": "b.md", "notes/x": "!b.md"}, {"a", "x/b"}),
        ({"notes": "/x/"}, {"a", "b"}),
        ({".": "*.md"}, set()),
        ({".": "/notes/"}, {"a", "b", "x/b"}),
        ({".": "notes/*\n!notes/.gitkeep"}, {"a", "b", "x/b"}),
        ({".": "notes\na.md", "notes/x": "b.md"}, {"b"}),
        ({"notes": "*\n!a.md"}, {"a"}),
        ({"notes": "*\n!deleted.md"}, set()),
    ],
)
def test_gitignore_files_apply(wiki_project, ignore_files, expected, is_repository):
    if is_repository:
        wiki_project.run_git("init", "--quiet")
    write_named_notes(wiki_project, "a", "b", "x/b")
    for directory, text in ignore_files.items():
        wiki_project.write_file(f"{directory}/.gitignore", text)
    assert list_published(wiki_project) == expected


@pytest.mark.parametrize("pattern", ["*.md", "/notes/"])
def test_force_added_note_is_the_only_one_published(wiki_project, pattern):
    wiki_project.write_file(".gitignore", f"/site/\n{pattern}")
    write_named_notes(wiki_project, "a", "b")
    wiki_project.run_git("init", "--quiet")
    wiki_project.run_git("add", "--force", "notes/a.md")
    assert list_published(wiki_project) == {"a"}


def test_publish_omits_ignored_attachments_and_link_targets(wiki_project, tmp_path):
    wiki_project.write_notes(a="![[scan.png]] [[diary]]", diary="okapi")
    wiki_project.write_file("notes/scan.png", b"okapi")
    (wiki_project.root / "notes/link.md").symlink_to("diary.md")
    wiki_project.write_file(".gitignore", "*.png\ndiary.md\n")
    wiki_project.commit_all()
    wiki_project.run_command("publish", "--to", str(tmp_path / "out"))
    contents = [path.read_bytes() for path in (tmp_path / "out").rglob("*.*") if path.is_file()]
    assert (tmp_path / "out/a.html").exists() and not any(b"okapi" in data for data in contents)


@pytest.mark.parametrize("directory", ["notes", "../vault"])
def test_each_repository_applies_its_own_rules(wiki_project, directory):
    wiki_project.write_file("entries.toml", f'[site]\nnotes = "{directory}"\n')
    wiki_project.write_file(".gitignore", "a.md\n")
    write_named_notes(wiki_project, "a", "b", "inner/b", "inner/c", "clone/a", directory=directory)
    for path, patterns in {".": "", directory: "b.md\nclone/", f"{directory}/inner": "c.md"}.items():
        wiki_project.run_git("init", "--quiet", repo=path)
        wiki_project.write_file(f"{path}/.git/info/exclude", patterns)
    wiki_project.run_git("init", "--quiet", repo=f"{directory}/clone")
    assert list_published(wiki_project) == {"a", "inner/b"}


def test_git_failure_is_an_error(wiki_project):
    write_named_notes(wiki_project, "a", "b")
    wiki_project.write_file(".gitignore", "b.md")
    wiki_project.commit_all()
    wiki_project.write_file(".git/index", "corrupt")
    assert wiki_project.collect_diagnostic_codes() == ["unreadable-file"]


def test_init_preserves_what_quartz_skipped(project):
    project.write_file("quartz.config.ts", 'ignorePatterns: ["./work"]')
    write_named_notes(project, "a", "tracked", "work/b", directory="content")
    project.commit_all()
    project.write_file("content/.gitignore", "tracked.md")
    project.run_command("init")
    assert list_published(project) == {"a"}


def test_init_requires_opt_in_for_an_ignored_notes_directory(project):
    write_named_notes(project, "a")
    project.write_file(".gitignore", "/notes/\n")
    project.commit_all()
    project.run_command("init")
    assert list_published(project) == set() and "opt_in = true" in project.read_file("entries.toml")


def test_pattern_matching_agrees_with_git(tmp_path):
    repository, rng = Project(tmp_path / "repository"), random.Random(1)
    repository.run_git("init", "--quiet")
    paths = [directory + name for directory in ("", "a/", "a/b/", "b/a/", "a/b/a/") for name in ("x.md", "y.png")]
    for path in paths:
        repository.write_file(path, "")
    choices = ["*.md", "a", "a/", "/a", "a/*", "a/**", "a/**/x.md", "**/b/", "*/x.md", "a/*/", "[xy].*", "a/b/**"]
    for _ in range(40):
        patterns = [rng.choice(("", "", "!")) + pattern for pattern in rng.sample(choices, 4)]
        repository.write_file(".git/info/exclude", "\n".join(patterns))
        expected = set(repository.run_git("ls-files", "--others", "--ignored", "--exclude-standard").split())
        assert {paths[index] for index in find_excluded_indexes(patterns, "", paths)} == expected, patterns
