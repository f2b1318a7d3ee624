"""Obsidian writes an empty value for a checkbox property that was never set."""

import pytest


@pytest.mark.parametrize("front_matter", ["publish:", "draft:", 'draft: ""', "publish: null", "publish: true\ndraft:"])
@pytest.mark.parametrize("opt_in", ["true", "false"])
def test_empty_publish_or_draft_keeps_the_note_private(project, front_matter, opt_in):
    project.write_file("entries.toml", f"[site]\nopt_in = {opt_in}\n")
    project.write_file("notes/page.md", "---\npublish: true\n---\nPublic.\n")
    project.write_file("notes/diary.md", f"---\n{front_matter}\n---\nokapi\n")
    project.run_command("build", "--strict")
    assert project.find_output_files_containing("okapi") == []
