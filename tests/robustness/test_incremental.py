"""A rebuild equals a clean build, and renders only what changed."""

import itertools
import random

import pytest
from harness import format_entry_toml

from encyclopedia import api
from encyclopedia.commands.workspace import Workspace


def create_edits(project, rng):
    """Return functions that each make one kind of change to `project`."""
    counter = itertools.count()

    def append_text(path, text):
        project.write_file(path, project.read_file(path) + text)

    def toggle_file(path, text):
        file = project.root / path
        file.unlink() if file.exists() else project.write_file(path, text)

    def swap_text(path, first, second):
        project.replace_in_file(path, *((first, second) if first in project.read_file(path) else (second, first)))

    def corrupt_output_file():
        file = rng.choice(sorted(project.site_directory.rglob("*.html")))
        file.unlink() if rng.random() < 0.5 else file.write_bytes(file.read_bytes().swapcase())

    return [
        lambda: append_text(
            "entries.toml", "\n" + format_entry_toml(f"e{next(counter)}", 'related = ["alpha"]', 'tags = ["a"]')
        ),
        lambda: toggle_file(
            "entries/x.toml", format_entry_toml("x", 'aliases = ["old/x"]', title="Beta too", definition="![[one]]")
        ),
        lambda: swap_text("entries.toml", 'title = "beta"', 'title = "Aardvark"'),
        lambda: swap_text("entries.toml", "[site]\n", '[macros]\nq = "z"\n[site] # !\n'),
        lambda: append_text("notes/one.md", f"\nMore on [[x]] and $\\q$, {next(counter)}.\n"),
        lambda: swap_text("notes/one.md", "title: Один", "draft: true"),
        lambda: swap_text("notes/sub/two.md", "# Two", "---\nunlisted: true\n---\n# 2"),
        lambda: toggle_file("notes/sub/index.md", "Folder text on [[beta]]. ![[p.png]]"),
        lambda: project.write_file("notes/p.png", f"picture {next(counter)}"),
        lambda: toggle_file("lab/chapters/ch2.md", "# Second\n\n## Part\n\nOn delta.\n"),
        lambda: swap_text("lab/LEDGER.md", "[proved]", "[refuted]"),
        lambda: project.write_file("lab/log.md", f"line {next(counter)}\n" + project.read_file("lab/log.md")),
        lambda: swap_text("lab/chapters/glossary.md", "third", "fourth"),
        lambda: toggle_file("templates/markdown/page.md", "{{ head.title }}"),
        lambda: toggle_file("templates/static/site.css", "body {}"),
        lambda: project.commit_all("lab"),
        lambda: project.run_command("review", rng.choice(["alpha", "beta"]), "--by", "X"),
        lambda: project.run_command("pin"),
        corrupt_output_file,
    ]


@pytest.mark.parametrize("seed", range(4))
def test_rebuild_after_random_edits_equals_clean_build(sample_project, build_without_cache, seed):
    rng = random.Random(seed)
    sample_project.commit_all("lab")
    # `serve` reuses one workspace, whereas each `build` command creates a new one.
    long_lived_workspace = Workspace(sample_project.root)
    long_lived_workspace.build_site()
    edits = create_edits(sample_project, rng)
    for edit in rng.sample(edits, len(edits)):
        edit()
        old_files = sample_project.read_output_files()
        result = (long_lived_workspace if seed % 2 else Workspace(sample_project.root)).build_site()
        new_files = sample_project.read_output_files()
        assert result.ok, result.diagnostics
        assert new_files == build_without_cache(sample_project)
        assert set(result.deleted) == old_files.keys() - new_files.keys()
        assert {path for path in new_files if new_files[path] != old_files.get(path)} - {".encyclopedia-files"} <= set(
            result.written
        )
        assert Workspace(sample_project.root).build_site().written == ()


@pytest.mark.parametrize(
    ("path", "old", "new", "expected_pages"),
    [
        ("notes/sub/two.md", "| 1 |", "| 2 |", {"sub/two"}),
        ("notes/one.md", "Text.", "Other text.", {"one", "sub/two"}),
        ("entries.toml", "2026-01-02", "2026-01-03", {"delta", "special/status"}),
        ("entries.toml", "[site]", "# A comment.\n\n[site]", set()),
        ("lab/LEDGER.md", "On beta.", "On beta, again.", {"beta", "special/ledger"}),
        ("lab/chapters/ch1.md", "On alpha", "More on alpha", set()),
        ("lab/ERRATA.md", "wrong", "false", {"alpha"}),
    ],
)
def test_edit_renders_only_affected_pages(sample_project, path, old, new, expected_pages):
    api.build(sample_project.root)
    sample_project.replace_in_file(path, old, new)
    written_pages = {
        path.removesuffix(".html") for path in api.build(sample_project.root).written if path.endswith(".html")
    }
    assert written_pages - {"special/all"} == expected_pages


def test_parallel_build_equals_serial_build(sample_project, build_without_cache, worker_start_method):
    expected = build_without_cache(sample_project)
    sample_project.run_command("build", "--jobs", "3")
    assert sample_project.read_output_files() == expected


def test_successive_pools_build_the_same_site(sample_project, build_without_cache, set_limits):
    expected = build_without_cache(sample_project)
    set_limits(min_bytes_to_fork=0, bytes_per_forked_pool=1, jobs_per_forked_pool=4)
    sample_project.run_command("build", "--jobs", "2")
    assert sample_project.read_output_files() == expected


def test_background_scan_detects_modified_output_files(sample_project, set_limits):
    api.build(sample_project.root)
    expected = sample_project.read_output_files()
    set_limits(min_files_for_background_scan=0)
    (sample_project.site_directory / "alpha.html").unlink()
    (sample_project.site_directory / "beta.md").write_text("Changed by hand.")
    assert api.build(sample_project.root, jobs=2).written == ("alpha.html", "beta.md")
    assert sample_project.read_output_files() == expected


@pytest.mark.parametrize("seed", range(12))
def test_corrupt_cache_does_not_change_output(sample_project, seed):
    rng = random.Random(seed)
    sample_project.run_command("build")
    expected = sample_project.read_output_files()
    for file in sorted((sample_project.root / ".encyclopedia").iterdir()):
        data = bytearray(file.read_bytes() or b"empty")
        for _ in range(10 ** (seed % 4)):
            data[rng.randrange(len(data))] = rng.randrange(256)
        file.write_bytes(data[: len(data) // 2] if seed > 9 else data)
    (sample_project.site_directory / "alpha.html").unlink()
    sample_project.run_command("build")
    assert sample_project.read_output_files() == expected
    # Corruption is detected only in rows that are read, so repair may take several builds.
    assert any(api.build(sample_project.root).written == () for _ in range(4))
    assert sample_project.read_output_files() == expected


def test_symlink_or_file_at_cache_path_is_not_used(sample_project, tmp_path):
    (tmp_path / "link-target").mkdir()
    (sample_project.root / ".encyclopedia").symlink_to(tmp_path / "link-target")
    sample_project.run_command("build")
    assert list((tmp_path / "link-target").iterdir()) == []
    (sample_project.root / ".encyclopedia").unlink()
    sample_project.write_file(".encyclopedia", "a file")
    sample_project.run_command("build")
