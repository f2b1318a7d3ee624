"""The `publish` command, tested against a local bare repository."""

import os
import random
import signal
import subprocess
import tempfile
import time
from contextlib import suppress

import pytest
from harness import Project, format_entry_toml

from encyclopedia.read.git.uncommitted_files import find_uncommitted_files
from encyclopedia.write.branch import redact_credentials

SVG = '<svg xmlns="http://www.w3.org/2000/svg">\r\n</svg>'


@pytest.fixture
def remote(project, tmp_path):
    """Build and then commit the project, and return its empty remote repository."""
    bare_repository = Project(tmp_path / "the remote.git")
    bare_repository.run_git("init", "--quiet", "--bare", "--initial-branch=main")
    project.write_file(".gitignore", "site\n")
    project.write_file("entries.toml", '[repos]\nbook = "."\n' + format_entry_toml("a", 'evidence = "book/runs.md:1"'))
    initial_files = {
        "entries/b.toml": format_entry_toml("b"),
        "runs.md": "One.\n",
        "chapters/ch1.md": "# One\n",
        "notes/p.svg": SVG,
    }
    for path, text in (initial_files | {"notes/-é n.md": "![[p.svg]]", "templates/static/own.css": "a{}"}).items():
        project.write_file(path, text)
    project.run_command("build", "--strict")
    project.commit_all()
    project.run_git("remote", "add", "origin", str(bare_repository.root))
    return bare_repository


def list_published_files(remote):
    return set(remote.run_git("ls-tree", "-r", "-z", "--name-only", "gh-pages").split("\0")[:-1])


def push_from_other_clone(remote, path):
    other_clone = Project(remote.root.with_name("other"))
    if remote.run_git("branch", "--list", "gh-pages"):
        other_clone.run_git("clone", "--quiet", "--branch=gh-pages", str(remote.root), ".")
    other_clone.write_file(path, "theirs\n")
    commit = other_clone.commit_all()
    other_clone.run_git("push", "--quiet", str(remote.root), "HEAD:refs/heads/gh-pages")
    return commit


def test_branch_has_the_built_bytes_regardless_of_git_config(project, remote):
    project.write_file(".git/info/attributes", "*.svg text\n*.html working-tree-encoding=UTF-16\n")
    project.write_file(".git/info/exclude", "*.html\n")
    project.run_git("config", "core.autocrlf", "true")
    project.write_file("unrelated.txt", "Staged.")
    project.run_git("add", "unrelated.txt")
    original_contents = [(project.root / name).read_bytes() for name in (".git/index", "encyclopedia.lock")]
    assert "add     a.html" in project.run_command("publish", "--dry-run").stdout and not remote.run_git("branch")
    project.run_command("publish")
    assert original_contents == [(project.root / name).read_bytes() for name in (".git/index", "encyclopedia.lock")]
    assert project.run_git("rev-parse", "HEAD") in remote.run_git("log", "--format=%b", "gh-pages")
    project.run_command("build")
    remote.run_git("clone", "--quiet", "--branch=gh-pages", ".", "copy")
    assert {
        path: (remote.root / "copy" / path).read_bytes() for path in list_published_files(remote)
    } == project.read_output_files() | {".nojekyll": b""}


def test_foreign_files_are_preserved_and_removed_page_is_reported(project, remote):
    foreign_commit = push_from_other_clone(remote, "CNAME")
    project.run_command("publish")
    assert "Nothing to publish" in project.run_command("publish").stdout
    project.write_file("entries/b.toml", "")
    project.commit_all()
    stderr = project.run_command("publish").stderr
    assert "b.html" in stderr and "`retired`" in stderr
    assert "CNAME" in list_published_files(remote) and "b.html" not in list_published_files(remote)
    assert remote.run_git("rev-parse", "gh-pages~2") == foreign_commit


def test_foreign_file_is_never_overwritten(project, remote):
    foreign_commit = push_from_other_clone(remote, "index.html")
    assert "index.html" in project.run_command("publish", expected_exit_code=1).stderr
    assert remote.run_git("rev-parse", "gh-pages") == foreign_commit


def test_every_kind_of_uncommitted_input_is_rejected(project, remote):
    edited_files = {
        "entries/c.toml": format_entry_toml("c"),
        "notes/untracked.md": "New.",
        "notes/p.svg": SVG + " ",
        "runs.md": "One.\nTwo.\n",
        "templates/static/new.css": "",
        "reviews.toml": "version = 1\n",
        "encyclopedia.lock": project.read_file("encyclopedia.lock") + "\n",
    }
    project.write_file(".git/info/exclude", "entries/c.toml\n")
    project.run_git("update-index", "--assume-unchanged", "notes/p.svg")
    for path, text in edited_files.items():
        project.write_file(path, text)
    deleted_paths = ["entries/b.toml", "chapters/ch1.md", "templates/static/own.css"]
    for path in deleted_paths:
        (project.root / path).unlink()
    stderr = project.run_command("publish", expected_exit_code=1).stderr
    assert [path for path in (*edited_files, *deleted_paths) if f"    {path} (" not in stderr] == []
    assert not remote.run_git("branch")


def test_note_changed_to_draft_is_uncommitted_but_new_private_note_is_not(project, remote):
    project.write_file("notes/private/diary.md", "Mine.")
    project.write_file("notes/later.md", "---\ndraft: true\n---\n")
    project.run_command("publish", "--dry-run")
    project.write_file("notes/-é n.md", "---\ndraft: true\n---\n")
    assert "notes/-é n.md (changed)" in project.run_command("publish", "--dry-run", expected_exit_code=1).stderr


@pytest.mark.parametrize(
    ("line", "expected_message"), [('evidence = "book/runs.md:1"', "pinned"), ('related = "x"', "1 error")]
)
def test_errors_and_unpinned_citations_are_rejected(project, remote, line, expected_message):
    project.write_file("entries/b.toml", format_entry_toml("b", line))
    project.commit_all()
    assert expected_message in project.run_command("publish", expected_exit_code=1).stderr
    assert not remote.run_git("branch") and not project.run_git("status", "--porcelain")


def test_source_branches_and_invalid_names_are_rejected(project, remote):
    push_from_other_clone(remote, "README")
    remote.run_git("symbolic-ref", "HEAD", "refs/heads/gh-pages")
    project.run_git("push", "--quiet", "origin", "main:old")
    original_refs = remote.run_git("show-ref")
    messages_by_branch = {
        "main": "sources",
        "old": "sources",
        "gh-pages": "default",
        "--force": "cannot",
        "a:b": "cannot",
    }
    for branch, expected_message in messages_by_branch.items():
        assert expected_message in project.run_command("publish", f"--branch={branch}", expected_exit_code=1).stderr
    assert "no remote" in project.run_command("publish", "--remote=--mirror", expected_exit_code=1).stderr
    assert remote.run_git("show-ref") == original_refs


def test_concurrent_push_is_preserved(project, remote, monkeypatch):
    project.run_command("publish")
    project.write_file("entries/c.toml", format_entry_toml("c"))
    project.commit_all()
    original_popen = subprocess.Popen

    def push_before_publish(command, **options):
        if "push" in command:
            patch.undo()
            push_from_other_clone(remote, "CNAME")
        return original_popen(command, **options)

    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "Popen", push_before_publish)
        assert "someone else" in project.run_command("publish", expected_exit_code=1).stderr
    project.run_command("publish")
    assert {"CNAME", "c.html"} <= list_published_files(remote)


def test_rejected_push_is_reported_without_credentials(project, remote):
    remote.write_file(
        "hooks/pre-receive", "#!/bin/sh\necho closed: https://me:s3/cret@example.org/x?token=s3cret\nexit 1\n"
    )
    (remote.root / "hooks/pre-receive").chmod(0o755)
    stderr = project.run_command("publish", expected_exit_code=1).stderr
    assert "closed: https://example.org/x" in stderr and "cret" not in stderr
    assert redact_credentials("to 'https://a@b:c@example.org/x/': 403") == "to 'https://example.org/x/': 403"


def test_shallow_clone_appends_to_branch_history(project, remote, tmp_path):
    project.run_command("publish")
    project.write_file("entries/c.toml", format_entry_toml("c"))
    project.commit_all()
    project.run_git("push", "--quiet", "origin", "main")
    clone = Project(tmp_path / "shallow")
    clone.run_git("clone", "--quiet", "--depth=1", remote.root.as_uri(), ".")
    assert "shallow" in clone.run_command("publish").stderr
    assert "c.html" in list_published_files(remote) and remote.run_git("rev-list", "--count", "gh-pages") == "2"


def test_symlinked_temporary_directory_works_as_on_macos(project, remote, tmp_path, monkeypatch):
    (tmp_path / "private").mkdir()
    (tmp_path / "var").symlink_to("private")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "var"))
    project.run_command("publish")
    assert ".nojekyll" in list_published_files(remote) and not any((tmp_path / "private").glob("tmp*"))


def test_default_branch_with_a_generated_site_is_updated(project, remote):
    remote.run_git("symbolic-ref", "HEAD", "refs/heads/gh-pages")
    project.run_command("publish")
    project.write_file("entries/c.toml", format_entry_toml("c"))
    project.commit_all()
    project.run_command("publish")
    assert "c.html" in list_published_files(remote)


def test_publishing_to_a_directory_applies_the_same_checks(project, remote, tmp_path):
    output_directory = tmp_path / "www"
    project.run_command("publish", "--to", str(output_directory), "--dry-run")
    assert not output_directory.exists()
    project.run_command("publish", "--to", str(output_directory))
    (output_directory / "CNAME").write_text("example.org")
    assert "Nothing to publish" in project.run_command("publish", "--to", str(output_directory)).stdout
    project.write_file("entries/b.toml", "")
    project.run_command("publish", "--to", str(output_directory), expected_exit_code=1)
    project.commit_all()
    assert "b.html" in project.run_command("publish", "--to", str(output_directory)).stderr
    assert [(output_directory / name).exists() for name in ("CNAME", ".nojekyll", "a.html", "b.html")] == [
        True,
        True,
        True,
        False,
    ]
    assert "sources" in project.run_command("publish", "--to", ".", expected_exit_code=1).stderr


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_kill_at_any_time_leaves_the_branch_complete(project, remote, spawn_command, tmp_path):
    options = {"start_new_session": True, "env": os.environ | {"TMPDIR": str(tmp_path)}}
    start_time = time.monotonic()
    assert spawn_command("publish", **options).wait() == 0
    publish_duration, rng, expected_files = (
        time.monotonic() - start_time,
        random.Random(1),
        list_published_files(remote),
    )
    for version in range(int(os.environ.get("KILLS", 3))):
        project.write_file("entries/b.toml", format_entry_toml("b", definition=f"Version {version}."))
        project.commit_all()
        process = spawn_command("publish", **options)
        with suppress(subprocess.TimeoutExpired):
            process.wait(publish_duration * rng.uniform(0.5, 1))
        process.send_signal(signal.SIGKILL)
        process.communicate()
        assert list_published_files(remote) == expected_files and not project.run_git("status", "--porcelain")
    # A push from a killed command may still complete, in which case the first attempt is rejected.
    project.run_command("publish", expected_exit_code=None)
    assert "Nothing to publish" in project.run_command("publish").stdout
    assert f"Version {version}." in remote.run_git("show", "gh-pages:b.html")
    remote.run_git("fsck", "--strict")


def test_git_attributes_for_one_directory_are_applied(project, remote):
    project.write_file(".git/info/attributes", "/notes/*.svg text\n")
    project.run_git("add", "--renormalize", "notes")
    project.commit_all()
    assert "\r" in project.read_file("notes/p.svg") and "i/lf" in project.run_git("ls-files", "--eol", "notes/p.svg")
    project.run_command("publish", "--dry-run")


def test_file_names_that_git_would_unquote_are_compared(project):
    names = ['"a".md', "b\\n.md", "c\n.md"]
    for name in names:
        project.write_file(name, name)
    project.commit_all()
    assert find_uncommitted_files([project.root / name for name in names], []) == ({}, [])


def test_executable_in_the_project_is_never_run_as_git(project, remote, monkeypatch):
    project.write_file("git", '#!/bin/sh\necho > "$0.ran"\n')
    (project.root / "git").chmod(0o755)
    # Windows searches the current directory first, regardless of PATH.
    monkeypatch.setenv("PATH", os.pathsep + os.environ["PATH"])
    project.run_command("publish")
    assert not (project.root / "git.ran").exists()


def test_missing_remote_error_lists_existing_remotes(project, remote):
    project.run_git("remote", "rename", "origin", "host")
    assert "pass --remote host" in project.run_command("publish", expected_exit_code=1).stderr
