"""Copy a real project with its book, and select a definition that a benchmark can edit."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from encyclopedia.commands.workspace import Workspace
from encyclopedia.model.sections import SectionId

# Words after which a sentence can be inserted in any format.
_PLAIN_WORDS = re.compile(r"(?<= )[a-z]{2,} [a-z]{2,} [a-z]{2,} ")


class Definition(NamedTuple):
    """An entry whose definition quotes the chapter `path`, in which `offset` is within the quoted text."""

    chapter_size: int
    entry_id: str
    title: str
    toml_path: str
    repository: Path
    path: str
    offset: int


class BookProject(NamedTuple):
    """A project in `root` whose book is in `repository`. `sources` is the directory to pass as `--sources`, if any."""

    root: Path
    repository: Path
    sources: Path | None
    definition: Definition

    @property
    def options(self) -> list[str]:
        """The options that each command needs."""
        return ["--sources", str(self.sources)] if self.sources else []


@contextmanager
def copy_book_project(project: Path, sources: Path | None) -> Iterator[BookProject]:
    """Yield a copy of `project` and of its book's repository, which is in `project` or else directly in `sources`."""
    with tempfile.TemporaryDirectory() as work_directory:
        root, sources_copy = Path(work_directory, "project").resolve(), None
        shutil.copytree(project, root, symlinks=True, ignore=shutil.ignore_patterns(".encyclopedia"))
        definition = _select_definition(root, sources)
        repository = definition.repository
        if sources:
            sources_copy = Path(work_directory, "sources")
            repository = sources_copy / repository.name
            shutil.copytree(definition.repository, repository, symlinks=True)
            for directory in sources.resolve().iterdir():
                if directory.name != repository.name:
                    (sources_copy / directory.name).symlink_to(directory)
        elif not repository.is_relative_to(root):
            raise SystemExit(f"the book of {project} is outside it, so pass --sources")
        yield BookProject(root, repository, sources_copy, definition)


def _select_definition(root: Path, sources: Path | None) -> Definition:
    """Return the median of the entries that quote a definition, by the size of its chapter."""
    result, definitions = Workspace(root, sources).load_project().read_result, []
    for source in result.project.entry_sources:
        records = result.resolved_pages[source.entry.id].resolved_entry.records
        record = next((item for item in records if item.section == SectionId.DEFINITION and item.origin), None)
        if not (record and record.origin.ranges and re.fullmatch(r"[\w -]+", source.entry.title)):
            continue
        repo, path, line = record.origin.repo, record.origin.path, record.origin.ranges[0][0]
        repository = result.project.repos[repo][0].resolve_directory(repo, result.sources_directory).resolve()
        text = (repository / path).read_text(encoding="utf-8")
        start, end = (len("\n".join(text.split("\n")[:count])) for count in (line - 1, record.origin.ranges[0][1]))
        matches = (match for match in _PLAIN_WORDS.finditer(text, start, end) if match[0] in record.content)
        if match := next(matches, None):
            entry, toml_path = source.entry, source.location.file
            definitions.append(Definition(len(text), entry.id, entry.title, toml_path, repository, path, match.end()))
    if not definitions:
        raise SystemExit("no entry quotes a definition from the book, so run `encyclopedia new --glossary`")
    return sorted(definitions)[len(definitions) // 2]
