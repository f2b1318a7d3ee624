"""Git features that change how a repository is read: filters, partial clones, remote branches and ownership."""

import shutil

import pytest
from harness import HtmlPage, format_entry_toml


def clone_lab(lab_project, *options):
    """Move the repository `lab` to `upstream`, and clone it back with `options`."""
    lab_project.run_git("config", "uploadpack.allowFilter", "true", repo="lab")
    (lab_project.root / "lab").rename(lab_project.root / "upstream")
    lab_project.run_git("clone", "--quiet", *options, (lab_project.root / "upstream").as_uri(), "lab")
    shutil.rmtree(lab_project.root / ".encyclopedia", ignore_errors=True)


def configure_filter(project, repo, pattern, clean, smudge="cat"):
    project.run_git("config", "filter.test.clean", clean, repo=repo)
    project.run_git("config", "filter.test.smudge", smudge, repo=repo)
    project.write_file(f"{repo}/.gitattributes", f"{pattern} filter=test\n")


def commit_project(lab_project):
    lab_project.write_file(".gitignore", "lab\nsite\n")
    lab_project.commit_all()


def test_reversible_filter_keeps_permalinks_and_diffs(lab_project):
    rot13 = "tr a-zA-Z n-za-mN-ZA-M"
    configure_filter(lab_project, "lab", "*.md", rot13, rot13)
    commit = lab_project.write_log(lab_project.initial_log + "end\n")
    lab_project.cite_and_build("log.md:2")
    page = lab_project.read_page("m")
    assert any(commit in url for url in page.list_links()) and "uncommitted" not in page.text
    lab_project.write_log(lab_project.initial_log.replace("0.43", "0.44"))
    assert "-alpha okapi 0.43" in lab_project.run_command("status", "m").stdout


def test_ident_attribute_in_a_subdirectory_counts_as_committed(project):
    project.write_file("lab/.gitattributes", "*.md ident\n")
    project.write_file("lab/runs/log.md", "$Id$\nresult\n")
    project.commit_all("lab")
    (project.root / "lab/runs/log.md").unlink()
    project.run_git("checkout", "--", ".", repo="lab")
    project.write_file(
        "entries.toml", '[repos]\nlab = "lab/runs"\n' + format_entry_toml("m", 'evidence = "lab/log.md:2"')
    )
    assert "uncommitted" not in project.build_and_read_page("m").text


def test_publish_reads_the_commit_if_a_clean_filter_removes_lines(lab_project, tmp_path):
    configure_filter(lab_project, "lab", "*.md", "sed /^OUTPUT/d")
    lab_project.write_log("OUTPUT 1\n" + lab_project.initial_log)
    lab_project.cite_and_build("log.md:3")
    assert "uncommitted" in lab_project.read_page("m").text
    commit_project(lab_project)
    result = lab_project.run_command("publish", "--to", str(tmp_path / "www"))
    assert "lab was read from HEAD, because a git filter changes log.md" in result.stderr
    assert any(url.endswith("log.md?plain=1#L2") for url in HtmlPage(tmp_path / "www/m.html").list_links())

    lab_project.write_log("OUTPUT 1\n" + lab_project.initial_log + "edit\n", commit=False)
    result = lab_project.run_command("publish", "--to", str(tmp_path / "www"), expected_exit_code=1)
    assert "lab/log.md (changed)" in result.stderr


def test_publish_names_the_filter_that_strips_a_project_file(project, tmp_path):
    project.write_file("entries.toml", format_entry_toml("m", 'article = "long"'))
    project.write_file("notes/long.md", "Public.\n\nLOCAL okapi\n")
    project.run_git("init", "--quiet")
    configure_filter(project, ".", "*.md", "sed /^LOCAL/d")
    project.commit_all()
    result = project.run_command("publish", "--to", str(tmp_path / "www"), expected_exit_code=1)
    assert "clean filter changes notes/long.md" in result.stderr and "commit the changes" not in result.stderr
    project.write_file("notes/long.md", "Public.\n\n")
    project.run_command("publish", "--to", str(tmp_path / "www"))


@pytest.mark.parametrize("remote", ["origin", "upstream"])
def test_rev_may_name_a_remote_tracking_branch(lab_project, remote):
    lab_project.run_git("branch", "paper", repo="lab")
    lab_project.write_log("rewritten\n")
    clone_lab(lab_project, "--origin", remote)
    lab_project.cite_and_build("log.md:2", settings=', rev = "paper"')
    assert any(lab_project.first_commit in url for url in lab_project.read_page("m").list_links())


@pytest.mark.parametrize(("options", "expected"), [((), "--all --tags"), (("--depth=1",), "--unshallow")])
def test_hint_for_a_missing_rev_suits_the_clone(lab_project, options, expected):
    lab_project.cite_and_build("log.md:2")
    lab_project.write_log("rewritten\n")
    clone_lab(lab_project, *options)
    lab_project.replace_in_file("entries.toml", '"lab",', '"lab", rev = "absent",')
    assert lab_project.collect_diagnostics()[0]["hint"].endswith(f"git fetch {expected}")


def test_offline_blobless_clone_follows_a_file_to_another_directory(lab_project):
    text = "a line that is long enough to be distinctive in any repository\n"
    lab_project.write_log(text)
    lab_project.cite_and_build("log.md:1")
    (lab_project.root / "lab/log.md").unlink()
    lab_project.write_file("lab/archive/results.md", "heading\n" + text)
    lab_project.commit_all("lab")
    clone_lab(lab_project, "--filter=blob:none")
    shutil.rmtree(lab_project.root / "upstream")
    assert lab_project.get_citation_states() == [("moved", "2")]


def test_offline_blobless_clone_does_not_claim_a_deletion(lab_project):
    lab_project.cite_and_build("log.md:2")
    lab_project.write_log("rewritten\n")
    clone_lab(lab_project, "--filter=blob:none")
    shutil.rmtree(lab_project.root / "upstream")
    (note,) = (item for item in lab_project.collect_diagnostics() if item["code"] == "no-history")
    assert "partial clone" in note["hint"]
    lab_project.replace_in_file("entries.toml", '"lab",', f'"lab", rev = "{lab_project.first_commit}",')
    (error,) = lab_project.collect_diagnostics()
    assert error["code"] == "missing-repo" and "lacks the content of log.md" in error["message"]


def test_dubious_ownership_reports_the_remedy_of_git(lab_project, monkeypatch, tmp_path):
    lab_project.cite_and_build("log.md:2")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    (error,) = lab_project.collect_diagnostics()
    assert "git config --global --add safe.directory" in error["hint"] and "my project/lab" in error["hint"]
    lab_project.run_git("config", "--global", "--add", "safe.directory", str(lab_project.root / "lab"))
    assert lab_project.collect_diagnostics() == []


@pytest.mark.parametrize(
    ("remote", "host", "expected"),
    [
        ("git@bitbucket.org:a/b.git", "", "https://bitbucket.org/a/b/src/{}/log.md#lines-2:3"),
        ("git@git.sr.ht:~a/b", "", "https://git.sr.ht/~a/b/tree/{}/item/log.md?view-source#L2-3"),
        ("git@code.example.org:a/b.git", "gitlab", "https://code.example.org/a/b/-/blob/{}/log.md?plain=1#L2-3"),
        ("https://x.example/a/b", "forgejo", "https://x.example/a/b/src/commit/{}/log.md?display=source#L2-L3"),
        (
            "https://x.example/scm/a/b.git",
            "bitbucket-server",
            "https://x.example/projects/a/repos/b/browse/log.md?at={}#2-3",
        ),
        (
            "ssh://git@x.example:7999/a/b.git",
            "bitbucket-server",
            "https://x.example/projects/a/repos/b/browse/log.md?at={}#2-3",
        ),
        ("gh:a/b", "", "https://github.com/a/b/blob/{}/log.md?plain=1#L2-L3"),
        ("https://gitlab.com/a/b", "", "https://gitlab.com/a/b/-/blob/{}/log.md?plain=1#L2-3"),
    ],
)
def test_permalink_has_the_format_of_its_host(lab_project, remote, host, expected):
    lab_project.run_git("remote", "add", "origin", remote, repo="lab")
    lab_project.run_git("config", "url.git@github.com:.insteadOf", "gh:", repo="lab")
    lab_project.run_git("config", "url.https://mirror.example/.insteadOf", "https://gitlab.com/", repo="lab")
    settings = '[repos.lab]\npath = "lab"\n' + f'host = "{host}"\n' * bool(host)
    lab_project.write_file("entries.toml", settings + format_entry_toml("m", 'evidence = "lab/log.md:2-3"'))
    assert expected.format(lab_project.first_commit) in lab_project.build_and_read_page("m").list_links()
