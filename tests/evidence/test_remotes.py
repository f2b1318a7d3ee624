"""Only a remote with a web interface gives permalinks."""

import re

import pytest
from harness import format_entry_toml

from encyclopedia.model.provenance import infer_repository_url


@pytest.mark.parametrize(
    ("remote", "expected"),
    [
        ("git@github.com:a/b.git", "https://github.com/a/b"),
        ("git@GitHub.com-work:a/b.git", "https://github.com/a/b"),
        ("org-1@github.com:a/b.git", "https://github.com/a/b"),
        ("ssh://git@gitlab.example.org:2222/a/b/c.git", "https://gitlab.example.org/a/b/c"),
        ("forgejo@forgejo.example.org:a/b.git", "https://forgejo.example.org/a/b"),
        ("https://git.example.org/a/b.git", "https://git.example.org/a/b"),
        ("user@gpu3.example.org:/srv/lab.git", ""),
        ("git@example.org:a/b.git", ""),
        ("ssh://example.org/~user/lab.git", ""),
        ("git://example.org/a/b.git", ""),
        ("user@gitlab.example.org:a/b.git", ""),
        ("git@gitlab.example.org:/data/b.git", ""),
        ("git@gitlab-runner.example.org:a/b.git", ""),
    ],
)
def test_web_address_is_inferred_only_for_http_and_code_hosts(remote, expected):
    assert infer_repository_url(remote) == expected


def test_plain_ssh_remote_is_linked_only_through_an_explicit_url(project):
    project.write_file(
        "entries.toml", '[repos]\nlab = { path = "." }\n' + format_entry_toml("a", 'evidence = "lab/runs.md:1"')
    )
    project.write_file("runs.md", "One.\n")
    commit = project.commit_all()
    project.run_git("remote", "add", "origin", "user@gpu3.example.org:/srv/lab.git")
    project.run_command("build")
    assert project.find_output_files_containing("gpu3") == []
    project.replace_in_file("entries.toml", '"." }', '".", url = "git@gpu3.example.org:a/b.git" }')
    assert (
        f"https://gpu3.example.org/a/b/blob/{commit}/runs.md?plain=1#L1"
        in project.build_and_read_page("a").list_links()
    )


@pytest.fixture
def lab_project(project):
    """Return a committed project that cites its own repository, and whose remote URL has a password."""
    project.write_file("entries.toml", '[repos]\nlab = "."\n' + format_entry_toml("a", 'evidence = "lab/runs.md:1"'))
    project.write_file("runs.md", "One.\n")
    project.commit_all()
    project.run_git("remote", "add", "origin", "https://user:okapi@github.com/a/old.git")
    project.run_command("build")
    return project


@pytest.mark.parametrize("config_file", [".git/config", ".git/included"])
def test_rebuild_uses_a_changed_remote(lab_project, config_file):
    if config_file != ".git/config":
        lab_project.run_git("remote", "remove", "origin")
        lab_project.run_git("config", "include.path", "included")
    for name in ("first", "second"):
        lab_project.run_git("config", "--file", config_file, "remote.origin.url", f"https://github.com/a/{name}.git")
        links = lab_project.build_and_read_page("a").list_links()
        assert any(link.startswith(f"https://github.com/a/{name}/blob/") for link in links)


def test_password_of_a_remote_is_not_cached(lab_project):
    cache_content = (lab_project.root / ".encyclopedia/cache.db").read_bytes()
    assert b"https://github.com/a/old" in cache_content
    assert b"okapi" not in cache_content


def test_unchanged_rebuild_starts_one_git_process_for_each_repository(lab_project, monkeypatch, tmp_path_factory):
    lab_project.commit_all()
    lab_project.run_command("build")
    trace_file = tmp_path_factory.mktemp("trace") / "git.log"
    monkeypatch.setenv("GIT_TRACE", str(trace_file))
    lab_project.run_command("build")
    assert re.findall(r"built-in: git (\S+)", trace_file.read_text()) == ["rev-parse", "rev-parse"]
