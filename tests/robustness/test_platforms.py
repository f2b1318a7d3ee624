"""File system behaviour of Windows and macOS, simulated, and inaccessible paths."""

import errno
import os
from contextlib import contextmanager
from types import SimpleNamespace
from unicodedata import normalize

import pytest
from harness import format_entry_toml

from encyclopedia.read import file_system


def test_chapter_with_nfd_file_name_matches_its_nfc_name_in_git(project, monkeypatch):
    project.write_file("entries.toml", '[repos]\nbook = "."\n[book]\nrepo = "book"\n' + format_entry_toml("lift"))
    project.write_file("chapters/ch1-résumé.md", "# One\n\nOf lift.\n")
    project.commit_all()
    project.run_command("build")
    expected, scandir = project.read_output_files(), os.scandir

    @contextmanager
    def scan_with_nfd_names(directory):
        with scandir(directory) as directory_entries:
            yield [
                SimpleNamespace(
                    name=normalize("NFD", directory_entry.name),
                    is_dir=directory_entry.is_dir,
                    is_symlink=directory_entry.is_symlink,
                )
                for directory_entry in directory_entries
            ]

    monkeypatch.setattr(file_system, "os", SimpleNamespace(**vars(os) | {"scandir": scan_with_nfd_names}))
    monkeypatch.setattr(file_system, "sys", SimpleNamespace(platform="darwin"))
    project.run_command("build")
    assert project.read_output_files() == expected


def test_git_directory_is_protected_case_insensitively(project):
    project.write_file("entries.toml", format_entry_toml("a"))
    project.write_file(".GIT/config", "A password.")
    (project.root / "n.md").symlink_to(".GIT/config")
    with pytest.raises(file_system.SourceReadError, match="is a link that leaves"):
        file_system.DiskFileSystem(project.root).read_bytes("n.md")
    assert (
        "cannot be the output directory"
        in project.run_command("build", "--out", ".GIT/site", expected_exit_code=1).stderr
    )


@pytest.mark.parametrize("batch_size", [2, 1000])
@pytest.mark.parametrize(("name", "command"), [("a.html", ["build"]), ("entries.toml", ["new", "B"])])
def test_file_locked_by_another_program_is_reported(project, monkeypatch, set_limits, name, command, batch_size):
    set_limits(file_moves_per_batch=batch_size)
    project.write_file("entries.toml", format_entry_toml("a"))
    project.site_directory.mkdir()
    original_replace = os.replace

    def replace_unless_locked(source_path, target_path):
        if os.path.basename(target_path) == name:
            raise PermissionError(errno.EACCES, "Access is denied", source_path)
        original_replace(source_path, target_path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace_unless_locked)
        stderr = project.run_command(*command, expected_exit_code=1).stderr
    assert f"{name}: Access is denied" in stderr and "has it open" in stderr
    assert project.read_file("entries.toml") == format_entry_toml("a") and not list(
        project.root.rglob("*.encyclopedia-new")
    )
    project.run_command(*command)


@pytest.mark.parametrize("name", ["entries.toml", "lab"])
def test_inaccessible_input_path_is_not_reported_as_missing(project, name):
    project.write_file(
        "entries.toml", '[repos]\nlab = "lab"\n' + format_entry_toml("a", definition="See `lab/runs.md:1`.")
    )
    (project.root / name).unlink(missing_ok=True)
    (project.root / name).symlink_to(name)
    assert f"{name}: {os.strerror(errno.ELOOP)}" in project.run_command("build", expected_exit_code=1).stderr


@pytest.mark.parametrize("command", [["build", "--out", "loop/out"], ["init", "loop/new"]])
def test_inaccessible_output_directory_is_reported(project, command):
    project.write_file("entries.toml", format_entry_toml("a"))
    (project.root / "loop").symlink_to("loop")
    assert f"{command[-1]}: {os.strerror(errno.ELOOP)}" in project.run_command(*command, expected_exit_code=1).stderr


@pytest.mark.parametrize(
    ("target", "expected_message"), [("gone.md", "not a file"), ("a.md", os.strerror(errno.ELOOP))]
)
def test_unreadable_note_is_an_error(project, target, expected_message):
    project.write_file("entries.toml", "")
    project.write_file("notes/b.md", "Text.")
    (project.root / "notes/a.md").symlink_to(target)
    stderr = project.run_command("build", expected_exit_code=1).stderr
    assert "notes/a.md" in stderr and "error[unreadable-file]" in stderr and expected_message in stderr
