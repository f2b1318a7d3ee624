"""The preview that `serve` renders for a saved note before the full build finishes."""

import pytest
from harness import format_entry_toml

from encyclopedia.commands.serve.note_preview import NotePreviewRenderer
from encyclopedia.commands.workspace import Workspace


@pytest.fixture
def edit_and_preview(project):
    """Return a function that adds `prefix` and `suffix` to the file at `path` and renders its preview."""
    project.write_file("entries.toml", '[repos]\nme = "."\n' + format_entry_toml("a", 'article = "long"'))
    project.write_file("notes/long.md", "Long, with [[n]].\n")
    project.write_file("notes/d/n.md", "First, with [[a]] and `me/entries.toml:1`.\n")
    project.write_file("notes/plan.md", "---\ndraft: true\n---\nokapi\n")
    workspace = Workspace(project.root)
    renderer = NotePreviewRenderer(workspace.load_project())

    def edit_and_render(path, suffix, prefix=""):
        project.write_file(path, prefix + project.read_file(path) + suffix)
        return renderer.render_note_page(workspace.root / path)

    return edit_and_render


@pytest.mark.parametrize(("note_path", "output_path"), [("notes/d/n.md", "d/n.html"), ("notes/long.md", "a.html")])
def test_preview_equals_built_page(project, edit_and_preview, note_path, output_path):
    preview = edit_and_preview(note_path, "\n## New\n\nMore $x^2$, [[nowhere]] and ![[plan]]. %% okapi %%\n")
    project.run_command("build")
    assert (
        preview == (output_path, project.read_output_files()[output_path])
        and b"More" in preview[1]
        and b"okapi" not in preview[1]
    )


@pytest.mark.parametrize(
    ("path", "prefix", "suffix"),
    [
        ("notes/d/n.md", "---\ndraft: true\n---\n", ""),
        ("notes/d/n.md", "", "`me/entries.toml:2`"),
        ("notes/d/n.md", "", "```example\ntext = 'x'\n```"),
        ("notes/plan.md", "", "More."),
        ("entries.toml", "", "# More."),
    ],
)
def test_edit_that_needs_checking_has_no_preview(edit_and_preview, path, prefix, suffix):
    assert edit_and_preview(path, suffix, prefix) is None
