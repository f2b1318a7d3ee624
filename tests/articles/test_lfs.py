"""A Git LFS pointer is never published in place of its content."""

import pytest
from harness import format_entry_toml

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'1' * 64}\nsize 12345\n"


@pytest.mark.parametrize(
    "path",
    ["notes/p.png", "notes/p.svg", "notes/p.pdf", "notes/p.md", "figures/a.png", "templates/static/logo.png"],
)
@pytest.mark.parametrize("pointer", [POINTER, POINTER.replace("oid", f"ext-0-x sha256:{'2' * 64}\r\noid")])
def test_pointer_is_an_error_and_is_omitted_if_the_check_is_off(wiki_project, path, pointer):
    wiki_project.write_file("entries.toml", format_entry_toml("a"))
    wiki_project.write_notes(page=f"![[{path[6:]}]]" if path.startswith("notes/") else "Text.")
    wiki_project.write_file(path, pointer)
    (error,) = (diagnostic for diagnostic in wiki_project.collect_diagnostics() if diagnostic["severity"] == "error")
    assert (error["code"], error["message"]) == ("missing-repo", f"{path} is only a Git LFS pointer")
    wiki_project.write_file("entries.toml", '[checks]\nmissing-repo = "off"\n' + format_entry_toml("a"))
    wiki_project.run_command("build")
    assert wiki_project.find_output_files_containing("git-lfs") == []
    assert not any(name.endswith(path.rpartition("/")[2]) for name in wiki_project.read_output_files())


def test_unused_pointer_is_not_reported(wiki_project):
    wiki_project.write_notes(page="Text.")
    wiki_project.write_file("notes/p.png", POINTER)
    assert wiki_project.collect_diagnostic_codes() == []
