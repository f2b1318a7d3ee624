"""A build never deletes a foreign file from the output directory, and a failed build preserves the previous site."""

import errno

import pytest
from harness import format_entry_toml


@pytest.fixture
def built_project(project):
    project.write_file("entries.toml", format_entry_toml("a") + format_entry_toml("b"))
    project.write_file("notes/d/n.md", "Text.")
    project.run_command("build")
    return project


def test_only_generated_files_are_deleted(built_project):
    built_project.write_file("site/CNAME", "example.org")
    built_project.write_file("site/d/mine.txt", "mine")
    built_project.write_file("entries.toml", format_entry_toml("a"))
    (built_project.root / "notes/d/n.md").unlink()
    built_project.run_command("build")
    files = built_project.read_output_files()
    assert {"CNAME", "d/mine.txt", "a.html"} <= set(files) and not {"b.html", "b.md", "d/n.html"} & set(files)


@pytest.mark.parametrize("foreign_path", ["site/c.html", "site/e", "site/c.md/x"])
def test_conflicting_foreign_file_is_not_replaced(built_project, foreign_path):
    built_project.write_file(foreign_path, "mine")
    built_project.write_file("entries.toml", format_entry_toml("c"))
    built_project.write_file("notes/e/n.md", "Text.")
    original_files = built_project.read_output_files()
    assert "in the way" in built_project.run_command("build", expected_exit_code=1).stderr
    assert built_project.read_output_files() == original_files


@pytest.mark.parametrize("output_directory", [".", "..", "notes", "figures", "entries.toml", ".git/x", "other"])
def test_unsafe_output_directory_is_rejected(built_project, output_directory):
    built_project.write_file("other/mine.txt", "mine")
    original_files = sorted(built_project.root.rglob("*"))
    built_project.run_command("build", "--out", output_directory, expected_exit_code=1)
    assert sorted(built_project.root.rglob("*")) == original_files


def test_manifest_cannot_delete_files_outside_the_site(built_project, tmp_path):
    outside_file = tmp_path / "victim.txt"
    outside_file.write_text("mine")
    built_project.write_file("site/.git/config", "mine")
    manifest_lines = f"../../victim.txt\n{outside_file}\nd/../../../victim.txt\n.git/config\n..\\..\\victim.txt\n"
    built_project.write_file(
        "site/.encyclopedia-files", built_project.read_file("site/.encyclopedia-files") + manifest_lines
    )
    built_project.run_command("build")
    (built_project.site_directory / "link").symlink_to(tmp_path)
    built_project.write_file(
        "site/.encyclopedia-files", built_project.read_file("site/.encyclopedia-files") + "link/victim.txt\n"
    )
    built_project.run_command("build", expected_exit_code=1)
    assert outside_file.read_text() == built_project.read_file("site/.git/config") == "mine"


def test_symlink_at_a_page_path_is_not_followed(built_project, tmp_path):
    (tmp_path / "victim").write_text("mine")
    (built_project.site_directory / "a.html").unlink()
    (built_project.site_directory / "a.html").symlink_to(tmp_path / "victim")
    assert "Something." in built_project.build_and_read_page("a").text and (tmp_path / "victim").read_text() == "mine"


@pytest.mark.parametrize(
    "template",
    [
        "line\n{{ page.nothing }}",
        "line\n{% if %}",
        "line\n{{ head.title.__class__.__mro__ }}",
        "line\n{% include '../entries.toml' %}",
    ],
)
def test_template_error_has_a_location_and_preserves_the_site(built_project, template):
    original_files = built_project.read_output_files()
    built_project.write_file("templates/html/entry.html", template)
    assert (
        "templates/html/entry.html:2:1: error[bad-template]"
        in built_project.run_command("build", expected_exit_code=1).stderr
    )
    assert built_project.read_output_files() == original_files


def test_templates_are_overridden_file_by_file(built_project):
    built_project.write_file("templates/markdown/entry.md", "Only {{ head.title }}")
    built_project.write_file("templates/static/extra.css", "a {}")
    assert "Something." in built_project.build_and_read_page("a").text
    assert (built_project.read_file("site/a.md"), built_project.read_file("site/special/static/extra.css")) == (
        "Only a\n",
        "a {}",
    )


def test_full_disk_preserves_the_previous_site(built_project, monkeypatch):
    original_files, calls = built_project.read_output_files(), []

    def open_until_disk_is_full(*arguments, **options):
        calls.append(arguments)
        if len(calls) > 3:
            raise OSError(errno.ENOSPC, "No space left on device")
        return open(*arguments, **options)

    built_project.write_file("entries.toml", format_entry_toml("a", title="Another") + format_entry_toml("c"))
    monkeypatch.setattr("encyclopedia.write.staging.open", open_until_disk_is_full, raising=False)
    assert "No space left" in built_project.run_command("build", expected_exit_code=1).stderr
    assert built_project.read_output_files() == original_files


def test_check_writes_only_the_cache(project):
    project.write_file("entries.toml", '[repos]\nme = "."\n' + format_entry_toml("a", 'evidence = "me/entries.toml:1"'))
    project.run_command("check")
    assert sorted(path.name for path in project.root.iterdir()) == [".encyclopedia", "entries.toml"]


def test_dates_come_from_git_or_the_environment_and_output_has_no_local_path(built_project, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2001-02-03T12:00:00Z")
    built_project.commit_all()
    assert "2001-02-03" in built_project.build_and_read_page("a").sections["Status"]
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    assert "1970-01-02" in built_project.build_and_read_page("a").sections["Status"]
    assert (
        built_project.find_output_files_containing(built_project.root.name)
        == built_project.find_output_files_containing(str(built_project.root.parent))
        == []
    )


@pytest.mark.parametrize("limit", ["max_print_pages", "max_print_bytes"])
def test_print_page_over_a_limit_refers_to_the_pdf_command(project, set_limits, limit):
    project.write_file("entries.toml", format_entry_toml("a") + format_entry_toml("b"))
    set_limits(**{limit: 1})
    text = project.build_and_read_page("special/all").text
    assert "encyclopedia pdf" in text and "Something." not in text and project.find_broken_links() == []


@pytest.mark.parametrize("is_first_build", [True, False])
def test_output_path_cannot_be_both_a_file_and_a_directory(project, is_first_build):
    project.write_file("entries.toml", format_entry_toml("a"))
    if not is_first_build:
        project.run_command("build")
    project.write_file("notes/a.html/b.md", "Text.")
    assert "both a file and a directory" in project.run_command("build", expected_exit_code=1).stderr
    assert project.site_directory.exists() != is_first_build and not list(project.root.rglob(".encyclopedia-staging*"))


def test_failed_first_build_leaves_no_output_directory(project):
    project.write_file("entries.toml", format_entry_toml("a"))
    project.write_file("templates/html/entry.html", "{{ page.nothing }}")
    project.run_command("build", expected_exit_code=1)
    assert sorted(path.name for path in project.root.iterdir()) == [".encyclopedia", "entries.toml", "templates"]
