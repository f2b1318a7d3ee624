import pytest
from harness import format_entry_toml

INITIAL_LOG = "title\nalpha okapi 0.43\nbeta 0.90\n\ngamma\ndelta\n"


@pytest.fixture
def lab_project(project):
    """Return a project with the committed repository `lab`, which contains log.md, and helpers to cite and edit it."""

    def cite_and_build(*references, settings=""):
        """Write the entry "m" with `references` as its evidence, and build. `settings` extends the [repos] table."""
        repos = f'[repos]\nlab = {{ path = "lab", url = "https://github.com/someone/lab"{settings} }}\n'
        project.write_file(
            "entries.toml",
            repos + format_entry_toml("m", f"evidence = {[f'lab/{reference}' for reference in references]}"),
        )
        project.run_command("build")

    def write_log(text, commit=True):
        """Replace log.md with `text`. Return the new commit id, or None if `commit` is false."""
        project.write_file("lab/log.md", text)
        return project.commit_all("lab") if commit else None

    project.initial_log = INITIAL_LOG
    project.cite_and_build = cite_and_build
    project.write_log = write_log
    project.get_citation_states = lambda: [
        (citation["state"], citation["lines"]) for citation in project.get_page_status("m")["citations"]
    ]
    project.first_commit = write_log(INITIAL_LOG)
    return project
