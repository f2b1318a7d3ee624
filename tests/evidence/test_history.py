"""Each page names the commits that changed its own inputs, and lists the entry's history."""

import random
import re
import shutil
import subprocess
import sys

import pytest
from harness import Project, format_entry_toml

from encyclopedia import api

SETTINGS = """[repos]
lab = { path = "lab", url = "https://github.com/someone/lab", quote = true }
[book]
repo = "lab"
"""
ENTRY_LINES = {
    "plain": [],
    "citing": ['evidence = "lab/runs.md"'],
    "adopter": ['article = "long.md"'],
    "embedder": ['conditions = ["![[inner]]"]'],
    "quoting": ['conditions = ["![[plain]]"]'],
    "figured": [],
    "worked": [],
    "claimed": [],
}
FILES = {
    ".gitignore": "site\n",
    "entries.toml": SETTINGS
    + "".join(format_entry_toml(name, *lines, definition=f"{name} v0.") for name, lines in ENTRY_LINES.items()),
    "notes/long.md": "Article v0.\n",
    "notes/inner.md": "Inner v0.\n\n![[p.png]]\n",
    "notes/p.png": "picture v0",
    "figures/figured.svg": '<svg xmlns="http://www.w3.org/2000/svg"><text>v0</text></svg>',
    "examples.toml": 'worked = "Example v0."\n',
    "claims/transformations/a.toml": '[[test]]\nclaim = "Claim v0."\nentries = ["claimed"]\noutcome = "predicted"\n',
    "lab/chapters/ch1.md": "# One\n\nIt is plain.\n",
    "lab/runs.md": "Runs v0.\n",
    "lab/unread.md": "v0\n",
}
# A file, the text to replace, its replacement, and the entries that show it.
EDITS = [
    ("entries.toml", "citing v0", "citing v1", {"citing"}),
    ("entries.toml", "plain v0", "plain v1", {"plain", "quoting"}),
    ("entries.toml", "[[entry]]", "# A comment.\n[[entry]]", set()),
    ("entries.toml", "[book]\n", '[book]\nedition = "second"\n', set(ENTRY_LINES)),
    ("notes/long.md", "v0", "v1", {"adopter"}),
    ("notes/inner.md", "v0", "v1", {"embedder"}),
    ("notes/p.png", "v0", "v1", {"embedder"}),
    ("figures/figured.svg", "v0", "v1", {"figured"}),
    ("figures/figured.svg", None, None, {"figured"}),
    ("examples.toml", "v0", "v1", {"worked"}),
    ("examples.toml", None, None, {"worked"}),
    ("claims/transformations/a.toml", '["claimed"]', '["worked"]', {"claimed", "worked"}),
    ("lab/runs.md", "v0", "v1", {"citing"}),
    ("lab/unread.md", "v0", "v1", set()),
    ("lab/chapters/ch1.md", "plain", "figured", set(ENTRY_LINES)),
]


@pytest.fixture
def history_project(project):
    for path, text in FILES.items():
        project.write_file(path, text)
    project.first_commit = project.commit_all()
    project.run_git("remote", "add", "origin", "https://github.com/someone/site")
    return project


def apply_edit(project, path, old, new):
    if old is None:
        (project.root / path).unlink(missing_ok=True)
    elif (project.root / path).exists():
        project.write_file(path, project.read_file(path).replace(old, new, 1))


def build_pages(project):
    assert api.build(project.root).ok
    return {name: project.read_file(f"site/{name}.md") for name in ENTRY_LINES}


def get_named_commit(page):
    """Return the commit that `page` names, which is the same for both directories of the one checkout."""
    (commit,) = set(re.findall(r"(?:lab|this encyclopedia) at (\w+)", page))
    return commit


def read_history(project, entry_id):
    """Build, and return the remark and the abbreviated commit of each row of the entry's history."""
    history = build_pages(project)[entry_id].partition("## History")[2].partition("## Status")[0]
    return [(remark, commit) for commit, remark in re.findall(r"\. \[?([0-9a-f]{7})\S* \(([a-z ]+)\)", history)]


@pytest.mark.parametrize(("path", "old", "new", "expected_ids"), EDITS)
def test_commit_is_named_by_exactly_the_pages_that_show_its_change(history_project, path, old, new, expected_ids):
    before = build_pages(history_project)
    apply_edit(history_project, path, old, new)
    commit = history_project.commit_all()
    after = build_pages(history_project)
    assert {name for name, page in after.items() if commit.startswith(get_named_commit(page))} == expected_ids
    assert {name for name in after if after[name] != before[name]} == expected_ids


@pytest.mark.parametrize("seed", range(3))
def test_checkout_of_the_named_commit_gives_the_same_facts(history_project, tmp_path, seed):
    rng = random.Random(seed)
    # A changed citation is reported against the lock, which is no input of a page's commit.
    edits = rng.sample([edit[:3] for edit in EDITS if edit[0] != "lab/runs.md"], 8)
    edits.sort(key=lambda edit: edit[1] is not None)
    for edit in edits[:4]:
        apply_edit(history_project, *edit)
        history_project.commit_all()
        build_pages(history_project)
    # The other edits are on two branches, so that no commit before the merge contains them all.
    for arguments, branch_edits in ((["-b", "side"], edits[4:6]), (["main"], edits[6:])):
        history_project.commit_all()
        history_project.run_git("checkout", "--quiet", *arguments)
        for edit in branch_edits:
            apply_edit(history_project, *edit)
            history_project.commit_all()
    history_project.run_git("merge", "--quiet", "--no-edit", "--strategy-option=ours", "side")
    pages = build_pages(history_project)
    clone = Project(tmp_path / "clone")
    ignore = shutil.ignore_patterns("site", ".encyclopedia")
    shutil.copytree(history_project.root, clone.root, ignore=ignore, dirs_exist_ok=True)
    assert build_pages(clone) == pages
    for commit in {get_named_commit(page) for page in pages.values()}:
        clone.run_git("checkout", "--quiet", "--force", commit)
        old_pages = build_pages(clone)
        for name, page in pages.items():
            if get_named_commit(page) == commit:
                assert old_pages[name] == page


def test_history_lists_the_newest_changes_and_the_first(history_project):
    commits = []
    for version in range(5):
        apply_edit(history_project, "entries.toml", f"adopter v{version}", f"adopter v{version + 1}")
        commits.append(history_project.commit_all()[:7])
    apply_edit(history_project, "notes/long.md", "v0", "v1")
    article_commit, first_commit = history_project.commit_all(), history_project.first_commit[:7]
    assert read_history(history_project, "adopter") == [
        ("article edited", article_commit[:7]),
        *(("entry edited", commit) for commit in commits[:1:-1]),
        ("entry added", first_commit),
    ]
    page = history_project.read_page("adopter")
    assert "2 more changes" in page.text
    assert f"https://github.com/someone/site/commit/{article_commit}" in page.list_links()
    assert read_history(history_project, "plain") == [("entry added", first_commit)]


def test_entry_that_moves_to_another_file_keeps_its_history(history_project):
    table = format_entry_toml("plain", definition="plain v0.")
    apply_edit(history_project, "entries.toml", table, "")
    history_project.write_file("entries/more.toml", table)
    commit = history_project.commit_all()
    expected = [("entry edited", commit[:7]), ("entry added", history_project.first_commit[:7])]
    assert read_history(history_project, "plain") == expected


def test_change_inside_an_invalid_version_is_in_the_named_commit(history_project):
    apply_edit(history_project, "entries.toml", 'id = "worked"', "id = worked")
    history_project.commit_all()
    apply_edit(history_project, "entries.toml", "worked v0", "worked v1")
    history_project.commit_all()
    apply_edit(history_project, "entries.toml", "id = worked", 'id = "worked"')
    commit = history_project.commit_all()
    assert commit.startswith(get_named_commit(build_pages(history_project)["worked"]))


def test_header_inside_a_string_belongs_to_its_entry(history_project):
    example = "'''\n```toml\n[[entry]]\nid = \"x\"\n[[entry]]\nid = \"old\"\n[[entry]]\n```'''"
    apply_edit(history_project, "entries.toml", 'id = "worked"\n', f'id = "worked"\nconditions = [{example}]\n')
    history_project.commit_all()
    apply_edit(history_project, "entries.toml", '"old"', '"new"')
    commit = history_project.commit_all()
    assert commit.startswith(get_named_commit(build_pages(history_project)["worked"]))


@pytest.mark.parametrize("option", ["--depth=2", "--filter=blob:none", "--filter=tree:0"])
def test_incomplete_clone_says_that_earlier_changes_are_unknown(history_project, tmp_path, option):
    for version in range(3):
        apply_edit(history_project, "entries.toml", f"adopter v{version}", f"adopter v{version + 1}")
        history_project.commit_all()
    history_project.run_git("config", "uploadpack.allowFilter", "true")
    clone = Project(tmp_path / "clone")
    subprocess.run(["git", "clone", "--quiet", option, history_project.root.as_uri(), clone.root], check=True)
    clone.run_git("remote", "set-url", "origin", (tmp_path / "absent").as_uri())
    ((remark, _),) = read_history(clone, "plain")
    assert remark == "earlier changes are not known"
    clone.run_git("remote", "set-url", "origin", history_project.root.as_uri())
    clone.run_git("fetch", "--quiet", *["--unshallow"] * option.startswith("--depth"))
    assert read_history(clone, "plain") == [("entry added", history_project.first_commit[:7])]


def test_partial_clone_has_the_history_of_a_project_in_a_subdirectory(project, tmp_path):
    project.write_file("README.md", "A book.\n")
    project.commit_all()
    project.write_file("docs/terms/entries.toml", format_entry_toml("plain"))
    commit = project.commit_all()
    project.run_git("config", "uploadpack.allowFilter", "true")
    subprocess.run(["git", "clone", "-q", "--filter=blob:none", project.root.as_uri(), tmp_path / "clone"], check=True)
    assert api.build(tmp_path / "clone/docs/terms").ok
    assert f"{commit[:7]} (entry added)" in (tmp_path / "clone/docs/terms/site/plain.md").read_text()


@pytest.mark.parametrize("revision", ["", "HEAD~1"])
def test_private_repository_has_no_history(history_project, revision):
    private_settings = '[repos]\nlab = "lab"\n[book]\nrepo = "lab"\nonline = "https://example.org/{stem}.html"\n'
    private_settings = private_settings.replace('lab = "lab"', f'lab = {{ path = "lab", rev = "{revision}" }}')
    apply_edit(history_project, "entries.toml", SETTINGS, private_settings)
    history_project.run_git("remote", "remove", "origin")
    history_project.commit_all()
    assert read_history(history_project, "plain") == []
    assert not history_project.find_output_files_containing("entry added")


def test_page_names_the_commit_that_deleted_its_cited_file(history_project):
    build_pages(history_project)
    history_project.commit_all()
    apply_edit(history_project, "lab/runs.md", None, None)
    assert {name for name, page in build_pages(history_project).items() if "uncommitted" in page} == {"citing"}
    commit = history_project.commit_all()
    pages = build_pages(history_project)
    assert {name for name, page in pages.items() if commit.startswith(get_named_commit(page))} == {"citing"}
    assert "uncommitted" not in pages["citing"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems reject a file name that is not UTF-8")
def test_former_file_name_that_is_not_utf8_does_not_stop_the_build(history_project):
    history_project.write_file("figures/caf\udce9.png", "picture")
    history_project.commit_all()
    apply_edit(history_project, "figures/caf\udce9.png", None, None)
    history_project.commit_all()
    assert read_history(history_project, "plain") == [("entry added", history_project.first_commit[:7])]
