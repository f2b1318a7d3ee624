import pytest


@pytest.fixture
def wiki_project(project):
    """Return a project without entries. `write_notes(name=text)` writes notes, with `__` in a name for a slash."""

    def write_notes(**texts):
        for name, text in texts.items():
            project.write_file(f"notes/{name.replace('__', '/')}.md", text)

    project.write_file("entries.toml", '[site]\ntitle = "Wiki"\n')
    project.write_notes = write_notes
    return project
