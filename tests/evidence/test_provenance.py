"""A page's content comes from the commit that it names, or else the page is labelled as uncommitted."""

import re
import subprocess
import tomllib
from contextlib import closing

import pytest
import tomli_w
from harness import format_entry_toml

from encyclopedia.read.file_system import DiskFileSystem
from encyclopedia.read.git.client import GitClient
from encyclopedia.read.git.commit_file_system import CommitFileSystem
from encyclopedia.read.lean.inputs import hash_lean_inputs, read_lean_inputs

SVG = '<svg xmlns="http://www.w3.org/2000/svg"><text>old</text></svg>'
CLAIM = '[[test]]\nclaim = "An old claim."\nentries = ["claimed"]\noutcome = "predicted"\n'
# Exactly one entry uses each of these files.
ENTRY_ID_BY_INPUT = {
    "notes/long.md": "adopter",
    "notes/deep/inner.md": "embedder",
    "figures/figured.svg": "figured",
    "figures/captions.toml": "figured",
    "examples.toml": "worked",
    "claims/transformations/a.toml": "claimed",
    "entries/more.toml": "apart",
}
ENTRY_IDS = {*ENTRY_ID_BY_INPUT.values(), "plain"}


@pytest.fixture
def inputs_project(project):
    entry_tables = [format_entry_toml(entry_id) for entry_id in ("plain", "figured", "worked", "claimed")]
    entry_tables += [
        format_entry_toml("adopter", 'article = "long.md"'),
        format_entry_toml("embedder", definition="![[Outer]]"),
    ]
    files = {
        "entries.toml": "[macros]\nq = 'z'\n" + "".join(entry_tables),
        "entries/more.toml": format_entry_toml("apart", definition="An old $\\q$."),
        "notes/long.md": "An old article.\n",
        "notes/a.md": "---\ntitle: Outer\n---\n![[inner#Part]]\n",
        "notes/deep/inner.md": "---\nunlisted: true\n---\n## Part\n\nAn old part.\n",
        "figures/figured.svg": SVG,
        "figures/captions.toml": 'figured = "An old caption."\n',
        "examples.toml": 'worked = "An old example."\n',
        "claims/transformations/a.toml": CLAIM,
        ".gitignore": "site\n",
    }
    for path, text in files.items():
        project.write_file(path, text)
    project.commit_all()
    return project


def find_uncommitted_entries(project):
    project.run_command("build", "--strict")
    return {entry_id for entry_id in ENTRY_IDS if "uncommitted" in project.read_page(entry_id).text}


@pytest.mark.parametrize(("path", "entry_id"), ENTRY_ID_BY_INPUT.items())
def test_edit_labels_the_dependent_entry_until_it_is_committed(inputs_project, path, entry_id):
    assert find_uncommitted_entries(inputs_project) == set()
    inputs_project.replace_in_file(path, "old", "new")
    assert (
        find_uncommitted_entries(inputs_project) == {entry_id}
        and "uncommitted" in inputs_project.read_page("special/provenance").text
    )
    head_commit = inputs_project.commit_all()
    assert (
        find_uncommitted_entries(inputs_project) == set()
        and f"commit {head_commit[:12]}" in inputs_project.read_page(entry_id).text
    )


def test_removed_claim_labels_its_entry(inputs_project):
    inputs_project.write_file("claims/transformations/a.toml", "")
    assert find_uncommitted_entries(inputs_project) == {"claimed"}


@pytest.mark.parametrize("path", ["claims/transformations/a.toml", "examples.toml", "figures/captions.toml"])
def test_deleted_file_labels_its_entry_until_the_deletion_is_committed(inputs_project, path):
    (inputs_project.root / path).unlink()
    assert find_uncommitted_entries(inputs_project) == {ENTRY_ID_BY_INPUT[path]}
    head_commit = inputs_project.commit_all()
    assert (
        find_uncommitted_entries(inputs_project) == set()
        and f"commit {head_commit[:12]}" in inputs_project.read_page(ENTRY_ID_BY_INPUT[path]).text
    )


def test_macro_edit_labels_the_entries_of_every_file(inputs_project):
    inputs_project.replace_in_file("entries.toml", "'z'", "'y'")
    assert find_uncommitted_entries(inputs_project) == ENTRY_IDS


def test_comments_and_line_endings_label_no_entry(inputs_project):
    inputs_project.write_file("examples.toml", "# A remark.\n" + inputs_project.read_file("examples.toml"))
    for path in ("entries.toml", "notes/long.md"):
        inputs_project.write_file(path, inputs_project.read_file(path).replace("\n", "\r\n"))
    assert find_uncommitted_entries(inputs_project) == set()


def test_provenance_page_omits_unlisted_notes(inputs_project):
    text = inputs_project.build_and_read_page("special/provenance").text
    assert "notes/long.md" in text and "inner" not in text


def test_unused_note_does_not_change_an_entry_commit(inputs_project):
    inputs_project.replace_in_file("entries.toml", "![[Outer]]", "![[plain]] ![[figured.svg]]")
    head_commit = inputs_project.commit_all()
    inputs_project.replace_in_file("notes/deep/inner.md", "old", "new")
    inputs_project.commit_all()
    assert f"commit {head_commit[:12]}" in inputs_project.build_and_read_page("embedder").text


def test_notes_in_a_nested_repository_label_no_entry(inputs_project):
    inputs_project.run_git("rm", "-r", "--cached", "notes")
    inputs_project.write_file(".gitignore", "site\nnotes\n")
    inputs_project.commit_all("notes")
    inputs_project.commit_all()
    assert find_uncommitted_entries(inputs_project) == set()


SOURCES_TABLE = "\n## Sources\n\n| Section | Claim | Source |\n|---|---|---|\n| 1 | It is 7. | runs/x.md |\n"
BOOK_ENTRY_IDS = {"first", "second", "sourced", "equated", "unused"}


@pytest.fixture
def book_project(project):
    entry_tables = [
        format_entry_toml("first", title="Apple"),
        format_entry_toml("second", title="Pear"),
        format_entry_toml("unused", title="Quince"),
    ]
    entry_tables += [
        format_entry_toml("sourced", 'book_records = ["runs/x"]'),
        format_entry_toml("equated", 'equations = ["3.1"]'),
    ]
    project.write_file("entries.toml", '[repos]\nlab = "lab"\n[book]\nrepo = "lab"\n' + "".join(entry_tables))
    project.write_file(".gitignore", "site\nlab\n")
    project.write_file("lab/chapters/ch1.md", "# One\n\nAn apple.\n" + SOURCES_TABLE)
    project.write_file("lab/chapters/ch2.md", "# Two\n\nA pear.\n")
    project.write_file("lab/chapters/ch3.md", "# Three\n\n$$x = 1 \\tag{3.1}$$\n" + SOURCES_TABLE)
    project.commit_all("lab")
    project.commit_all()
    return project


def find_labelled_entries(project):
    """Build, and return the ids of entries labelled as uncommitted. The Book and Commits rows must agree."""
    project.run_command("build", "--strict")
    counts = {entry_id: project.read_file(f"site/{entry_id}.md").count("uncommitted") for entry_id in BOOK_ENTRY_IDS}
    assert 1 not in counts.values()
    return {entry_id for entry_id, count in counts.items() if count}


@pytest.mark.parametrize(
    ("chapter", "text", "expected_ids"),
    [
        ("ch2", "# Two\n\nA ripe pear.\n", {"second"}),
        ("ch2", "# Two\r\n\r\nA pear.\r\n", set()),
        ("ch2", "# Two\n\nA quince.\n", {"second", "unused"}),
        ("ch2", None, {"second"}),
        ("ch4", "# Four\n\nA quince.\n", {"unused"}),
        ("ch1", "# One\n\nAn apple.\n", {"first", "sourced"}),
        ("ch3", "# Three\n\n$$x = 2 \\tag{3.1}$$\n", {"equated", "sourced"}),
    ],
)
def test_chapter_edit_labels_entries_that_use_either_version(book_project, chapter, text, expected_ids):
    assert find_labelled_entries(book_project) == set()
    original_output = book_project.read_output_files()
    file = book_project.root / f"lab/chapters/{chapter}.md"
    file.write_bytes(text.encode()) if text else file.unlink()
    assert find_labelled_entries(book_project) == expected_ids
    if text:
        new_output = book_project.read_output_files()
        assert {
            entry_id
            for entry_id in BOOK_ENTRY_IDS
            if new_output[f"{entry_id}.html"] != original_output[f"{entry_id}.html"]
        } == expected_ids
    book_project.commit_all("lab")
    assert find_labelled_entries(book_project) == set()


def test_chapter_that_is_unreadable_at_head_labels_every_entry(book_project):
    (book_project.root / "lab/chapters/ch2.md").write_bytes("# Two\n\nA pear.\n".encode("utf-16"))
    book_project.commit_all("lab")
    book_project.write_file("lab/chapters/ch2.md", "# Two\n\nA pear.\n")
    assert find_labelled_entries(book_project) == BOOK_ENTRY_IDS


def test_symlinked_chapter_is_compared_at_its_target(book_project):
    (book_project.root / "lab/chapters/ch2.md").rename(book_project.root / "lab/two.md")
    (book_project.root / "lab/chapters/ch2.md").symlink_to("../two.md")
    book_project.commit_all("lab")
    assert find_labelled_entries(book_project) == set()
    book_project.write_file("lab/two.md", "# Two\n")
    assert find_labelled_entries(book_project) == {"second"}


def run_shell(project, script):
    subprocess.run(script, shell=True, cwd=project.root / "lab", check=True, capture_output=True)


SYMLINK_DIRECTORY_SCRIPT = "mv chapters text; ln -s text chapters"
SYMLINK_CHAPTER_SCRIPT = (
    "mv chapters/ch2.md old.md; echo '# Two\n\nA quince.' > new.md; ln -s ../old.md chapters/ch2.md"
)


@pytest.mark.parametrize(
    ("setup_script", "edit_script"),
    [
        ("", "rm chapters/ch2.md"),
        ("", "mv chapters/ch2.md two.md"),
        ("", f"{SYMLINK_DIRECTORY_SCRIPT}; echo '# Two' > text/ch2.md"),
        (SYMLINK_DIRECTORY_SCRIPT, "rm text/ch2.md"),
        (f"{SYMLINK_DIRECTORY_SCRIPT}; cp -r text next; echo '# Two' > next/ch2.md", "ln -sfn next chapters"),
        (SYMLINK_CHAPTER_SCRIPT, "ln -sf ../new.md chapters/ch2.md"),
        (SYMLINK_CHAPTER_SCRIPT, "rm chapters/ch2.md"),
        ("cp chapters/ch3.md chapters/ch4.md", "echo '# Three' > chapters/ch3.md"),
    ],
)
def test_unlabelled_page_equals_a_build_at_the_commit_that_it_names(book_project, tmp_path, setup_script, edit_script):
    def build_pages():
        book_project.run_command("build")
        return {entry_id: book_project.read_file(f"site/{entry_id}.md") for entry_id in BOOK_ENTRY_IDS}

    def verify_unlabelled_pages():
        unlabelled_pages = {entry_id: page for entry_id, page in build_pages().items() if "uncommitted" not in page}
        original_entries = book_project.read_file("entries.toml")
        for commit in {re.search(r"lab at (\w+)", page)[1] for page in unlabelled_pages.values()}:
            book_project.replace_in_file("entries.toml", 'lab = "lab"', f'lab = {{ path = "lab", rev = "{commit}" }}')
            pages_at_commit = build_pages()
            book_project.write_file("entries.toml", original_entries)
            for entry_id, page in unlabelled_pages.items():
                assert page.partition("## Status")[0] == pages_at_commit[entry_id].partition("## Status")[0]
        return set(unlabelled_pages)

    run_shell(book_project, setup_script)
    book_project.commit_all("lab")
    assert verify_unlabelled_pages() == BOOK_ENTRY_IDS
    run_shell(book_project, edit_script)
    assert verify_unlabelled_pages() < BOOK_ENTRY_IDS
    assert (
        "committed first"
        in book_project.run_command("publish", "--to", str(tmp_path / "out"), expected_exit_code=1).stderr
    )
    head_commit = book_project.commit_all("lab")
    book_project.write_file("lab/unread.txt", "")
    book_project.commit_all("lab")
    assert verify_unlabelled_pages() == BOOK_ENTRY_IDS and f"lab at {head_commit[:7]}" in build_pages()["second"]


def test_deleted_symlink_to_an_outside_path_does_not_lose_the_commit(book_project):
    run_shell(book_project, "ln -s ../../../elsewhere.md chapters/ch0.md; echo '# Two' > chapters/ch2.md")
    book_project.commit_all("lab")
    run_shell(book_project, "rm chapters/ch0.md")
    head_commit = book_project.commit_all("lab")
    assert f"lab at {head_commit[:7]}" in book_project.build_and_read_page("first").text


def test_chapters_in_a_submodule_label_every_entry(book_project):
    book_project.write_file("lab/appendices/a.md", "# A\n\nA quince.\n")
    book_project.commit_all("lab/appendices")
    book_project.commit_all("lab")
    book_project.write_file("lab/appendices/a.md", "# A\n")
    assert find_labelled_entries(book_project) == BOOK_ENTRY_IDS


def test_cyclic_symlinks_are_listed_alike_on_disk_and_at_a_commit(book_project):
    run_shell(book_project, "ln -s .. chapters/up; ln -s . chapters/here; ln -s loop loop; ln -s ../.. chapters/out")
    run_shell(book_project, "mkdir a b; touch a/x b/y; ln -s ../b a/on; ln -s ../a b/back")
    head_commit = book_project.commit_all("lab")
    with closing(GitClient.discover_repository(book_project.root / "lab")) as git:
        commit = CommitFileSystem(git, head_commit)
        assert (
            commit.list_files() == DiskFileSystem(book_project.root / "lab").list_files()
            and "a/on/y" in commit.list_files()
        )
        assert commit.read_bytes("loop") is None and commit.read_bytes("a/on/y") == b""


def test_tree_entry_with_zero_padded_mode_is_a_directory(book_project):
    def run_git(*arguments, stdin=None):
        return subprocess.run(
            ["git", *arguments], cwd=book_project.root / "lab", input=stdin, capture_output=True
        ).stdout

    padded = b"0" + run_git("cat-file", "tree", "HEAD^{tree}")
    tree = run_git("hash-object", "-t", "tree", "-w", "--literally", "--stdin", stdin=padded).strip()
    run_git("reset", "--hard", run_git("commit-tree", "-m", "Import", tree).strip())
    assert run_git("cat-file", "tree", "HEAD^{tree}") == padded and find_labelled_entries(book_project) == set()


@pytest.fixture
def verified_project(project):
    """Return a project with a theorem whose verification depends on a file that nothing cites."""
    project.write_file("entries.toml", '[repos]\nlab = "lab"\n' + format_entry_toml("m", 'lean = ["lab:A.lean"]'))
    project.write_file(".gitignore", "site\nlab\n")
    files = {"lakefile.toml": 'name = "a"\n', "A.lean": "import Base\ntheorem t : P := p\n", "Base.lean": "-- proved\n"}
    for path, text in files.items():
        project.write_file(f"lab/{path}", text)
    sources_hash = hash_lean_inputs(read_lean_inputs(DiskFileSystem(project.root / "lab"), "A.lean"))
    verified = {"lean": "4.0.0", "sources": sources_hash, "theorems": {"t": {"verified": True, "axioms": []}}}
    project.write_file("encyclopedia.lock", tomli_w.dumps({"version": 1, "verified": {"lab/A.lean": verified}}))
    project.commit_all()
    return project


def test_theorem_is_verified_only_at_a_commit_that_contains_its_imports(verified_project, tmp_path):
    verified_project.write_file("lab/Base.lean", "-- sorry\n")
    verified_project.commit_all("lab")
    verified_project.write_file("lab/Base.lean", "-- proved\n")
    text = verified_project.build_and_read_page("m").text
    assert "verified" in text and "uncommitted" in text
    stderr = verified_project.run_command("publish", "--to", str(tmp_path / "out"), expected_exit_code=1).stderr
    assert "1 input" in stderr and "lab/Base.lean (changed)" in stderr
    head_commit = verified_project.commit_all("lab")
    text = verified_project.build_and_read_page("m").text
    assert (
        f"lab at {head_commit[:7]}" in text
        and "uncommitted" not in text
        and not verified_project.find_output_files_containing("Base.lean")
    )


def test_deleted_import_must_be_committed_before_publishing(verified_project, tmp_path):
    verified_project.commit_all("lab")
    (verified_project.root / "lab/Base.lean").unlink()
    assert (
        "lab/Base.lean (deleted)"
        in verified_project.run_command("publish", "--to", str(tmp_path / "out"), expected_exit_code=1).stderr
    )


def test_build_reports_its_changes_to_the_lock(project):
    project.write_file(
        "entries.toml", '[repos]\nlab = "."\n' + format_entry_toml("m", 'evidence = ["lab/log.md:1", "lab/log.md:2"]')
    )
    project.write_file("log.md", "one\ntwo\n")
    project.write_file(".gitignore", "site\n")
    assert "Updated encyclopedia.lock: 2 citations pinned." in project.run_command("build").stdout
    project.replace_in_file("entries.toml", ', "lab/log.md:2"', "")
    head_commit = project.commit_all()
    assert ": 1 pin tied to a commit, 1 unused pin dropped." in project.run_command("build").stdout
    assert tomllib.loads(project.read_file("encyclopedia.lock"))["pins"]["m"]["lab/log.md:1"]["commit"] == head_commit
    assert "lock" not in project.run_command("build").stdout
