"""Citations work with each kind of git clone and configuration."""

import hashlib
import os
import shutil

import pytest
from harness import format_entry_toml

from encyclopedia.model.provenance import convert_remote_to_url
from encyclopedia.read.file_system import DiskFileSystem


def build_and_list_permalinks(lab_project):
    return [
        link.partition("/blob/")[2] for link in lab_project.build_and_read_page("m").list_links() if "/blob/" in link
    ]


def recreate_repository(lab_project, *command):
    """Move the repository `lab` to `full`, then run the git `command` that recreates `lab` from it."""
    (lab_project.root / "lab").rename(lab_project.root / "full")
    lab_project.run_git(*command)


@pytest.mark.parametrize("kind", ["worktree", "partial", "sha256", "autocrlf"])
def test_every_kind_of_clone_tracks_and_links_citations(lab_project, kind):
    if kind == "sha256":
        shutil.rmtree(lab_project.root / "lab/.git")
        lab_project.run_git("init", "--quiet", "--object-format=sha256", repo="lab")
        lab_project.commit_all("lab")
    lab_project.cite_and_build("log.md:2", "log.md:3")
    head_commit = lab_project.write_log("new\n" + lab_project.initial_log.replace("0.90", "0.91"))
    lab_project.run_git("config", "uploadpack.allowFilter", "true", repo="lab")
    source = (lab_project.root / "full").as_uri()
    if kind == "worktree":
        recreate_repository(lab_project, "-C", "full", "worktree", "add", "--quiet", "../lab")
    elif kind != "sha256":
        option = "--filter=blob:none" if kind == "partial" else "--config=core.autocrlf=true"
        recreate_repository(lab_project, "clone", "--quiet", option, source, "lab")
    assert (
        lab_project.get_citation_states() == [("moved", "3"), ("changed", "4")]
        and "no-history" not in lab_project.collect_diagnostic_codes()
    )
    assert f"{head_commit}/log.md?plain=1#L3" in build_and_list_permalinks(lab_project)


def test_subdirectory_with_a_name_that_git_quotes_is_tracked(lab_project):
    lab_project.write_file("lab/dé jà/lög.md", lab_project.initial_log)
    lab_project.commit_all("lab")
    repos = '[repos]\nlab = { path = "lab/dé jà", url = "https://github.com/someone/lab" }\n'
    lab_project.write_file("entries.toml", repos + format_entry_toml("m", 'evidence = "lab/lög.md:2"'))
    lab_project.run_command("build")
    lab_project.run_git("mv", "dé jà/lög.md", "dé jà/né.md", repo="lab")
    head_commit = lab_project.commit_all("lab")
    assert f"{head_commit}/dé jà/né.md?plain=1#L2" in build_and_list_permalinks(lab_project)


def test_repository_without_commits_is_marked_uncommitted(lab_project):
    shutil.rmtree(lab_project.root / "lab/.git")
    lab_project.run_git("init", "--quiet", repo="lab")
    lab_project.cite_and_build("log.md:2")
    assert (
        lab_project.collect_diagnostics() == []
        and build_and_list_permalinks(lab_project) == []
        and "uncommitted" in lab_project.read_page("m").text
    )


def test_user_git_config_and_hook_environment_have_no_effect(lab_project, monkeypatch, tmp_path):
    lab_project.cite_and_build("log.md:2", "log.md:3")
    head_commit = lab_project.write_log("new\n" + lab_project.initial_log.replace("0.90", "0.91"))
    (tmp_path / "settings").write_text("[diff]\norderFile = absent\nnoprefix = true\n[color]\nui = always\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "settings"))
    for name in ("GIT_DIR", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE"):
        monkeypatch.setenv(name, str(tmp_path / "other"))
    monkeypatch.setenv("GIT_ICASE_PATHSPECS", "1")
    assert lab_project.get_citation_states() == [
        ("moved", "3"),
        ("changed", "4"),
    ] and f"{head_commit}/log.md?plain=1#L3" in build_and_list_permalinks(lab_project)


@pytest.mark.parametrize(("suffix", "settings"), [("", ""), ("", ', rev = "main"'), ("@main", "")])
def test_permalink_of_a_symlink_points_to_its_target(lab_project, suffix, settings):
    (lab_project.root / "lab/latest.md").symlink_to("log.md")
    head_commit = lab_project.commit_all("lab")
    lab_project.cite_and_build(f"latest.md:2{suffix}", settings=settings)
    assert f"{head_commit}/log.md?plain=1#L2" in build_and_list_permalinks(lab_project)
    assert (
        not [link for link in build_and_list_permalinks(lab_project) if "latest" in link]
        and "uncommitted" not in lab_project.read_page("m").text
    )


def test_directory_is_linked_at_a_commit_that_contains_it(lab_project):
    lab_project.write_file("lab/plots/a.txt", "a")
    lab_project.cite_and_build("log.md:2", "plots")
    assert not [link for link in build_and_list_permalinks(lab_project) if "plots" in link]
    head_commit = lab_project.commit_all("lab")
    assert f"{head_commit}/plots" in build_and_list_permalinks(lab_project)
    lab_project.cite_and_build(f"plots@{head_commit[:8]}")
    assert f"{head_commit}/plots" in build_and_list_permalinks(lab_project)


@pytest.mark.parametrize("threshold", [0, 1000])
def test_lfs_pointer_is_not_treated_as_file_content(lab_project, set_limits, threshold):
    set_limits(blob_size_query_threshold=threshold)
    digest = hashlib.sha256(lab_project.initial_log.encode()).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {len(lab_project.initial_log)}\n"
    lab_project.write_log(pointer)
    lab_project.write_log(lab_project.initial_log, commit=False)
    lab_project.cite_and_build("log.md:2")
    assert "uncommitted" not in lab_project.read_page("m").text
    lab_project.write_log(pointer, commit=False)
    assert (
        lab_project.get_citation_states() == [("unavailable", "2")]
        and "git lfs pull" in lab_project.collect_diagnostics()[0]["hint"]
    )


def test_file_outside_a_sparse_checkout_is_unavailable(lab_project):
    lab_project.cite_and_build("log.md:2")
    lab_project.run_git("sparse-checkout", "set", "--no-cone", "/other", repo="lab")
    assert lab_project.get_citation_states() == [("unavailable", "2")] and lab_project.collect_diagnostic_codes() == [
        "missing-repo"
    ]


def test_uninitialized_submodule_is_unavailable(lab_project):
    lab_project.cite_and_build("log.md:2")
    lab_project.run_git("init", "--quiet")
    lab_project.run_git("update-index", "--add", "--cacheinfo", f"160000,{lab_project.first_commit},lab")
    assert lab_project.collect_diagnostics() == []
    shutil.rmtree(lab_project.root / "lab")
    (lab_project.root / "lab").mkdir()
    assert (
        lab_project.get_citation_states() == [("unavailable", "2")]
        and "git submodule update" in lab_project.collect_diagnostics()[0]["hint"]
    )


def test_pin_replaces_an_unreachable_commit(lab_project):
    lab_project.cite_and_build("log.md:2")
    lab_project.run_git("commit", "--quiet", "--amend", "--message=Reworded", repo="lab")
    head_commit = lab_project.run_git("rev-parse", "HEAD", repo="lab")
    lab_project.run_command("build")
    assert lab_project.first_commit in lab_project.read_file("encyclopedia.lock")
    lab_project.run_command("pin")
    lab_project.write_log(lab_project.initial_log + "more\n")
    lab_project.run_command("pin")
    assert head_commit in lab_project.read_file(
        "encyclopedia.lock"
    ) and lab_project.first_commit not in lab_project.read_file("encyclopedia.lock")


def test_path_case_must_match_on_a_case_insensitive_file_system(lab_project, monkeypatch):
    lab_project.cite_and_build()
    directory = os.path.realpath(lab_project.root / "lab")

    def ignore_case(function):
        def call(path, *arguments, **options):
            is_alias = path == os.path.join(directory, "Log.md")
            return function(os.path.join(directory, "log.md") if is_alias else path, *arguments, **options)

        return call

    monkeypatch.setattr(os.path, "isfile", ignore_case(os.path.isfile))
    monkeypatch.setattr("builtins.open", ignore_case(open))
    assert DiskFileSystem(lab_project.root / "lab").read_bytes("Log.md") == lab_project.initial_log.encode()
    lab_project.write_file("notes/n.md", "`lab/Log.md:2`")
    assert lab_project.collect_diagnostic_codes() == ["missing-file"]


@pytest.mark.parametrize(
    ("remote", "expected_url"),
    [
        ("git@github.com-work:a/b.git", "https://github.com/a/b"),
        ("ssh://git@ssh.github.com:443/a/b", "https://github.com/a/b"),
        ("https://example.org/@a/b", "https://example.org/@a/b"),
        ("https://me:secret/@example.org/a", "https://example.org/a"),
    ],
)
def test_remote_is_converted_to_a_web_url(remote, expected_url):
    assert convert_remote_to_url(remote) == expected_url


def test_permalinks_use_the_fetch_url_of_origin(project):
    project.write_file("entries.toml", '[repos]\nbook = "."\n' + format_entry_toml("a", 'evidence = "book/runs.md:1"'))
    project.write_file("runs.md", "One.\n")
    head_commit = project.commit_all()
    project.run_git("remote", "add", "origin", "https://github.com/o/first")
    project.run_git("remote", "set-url", "--add", "origin", "https://github.com/o/mirror")
    project.run_command("build")
    assert f"https://github.com/o/first/blob/{head_commit}/runs.md?plain=1#L1" in project.read_page("a").list_links()


@pytest.mark.parametrize("committed_line_ending", ["\n", "\r\n"])
@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
@pytest.mark.parametrize("last_line", ["last", "lest", "least", "las", "last" + "s" * 103])
def test_large_file_matches_head_if_only_line_endings_differ(
    lab_project, set_limits, committed_line_ending, line_ending, last_line
):
    set_limits(blob_size_query_threshold=0)
    text = "a line\n" * 102 + "{}\n"
    lab_project.write_log(text.format("last").replace("\n", committed_line_ending))
    lab_project.write_log(text.format(last_line).replace("\n", line_ending), commit=False)
    lab_project.cite_and_build("log.md:2")
    assert ("uncommitted" in lab_project.read_page("m").text) == (last_line != "last")
