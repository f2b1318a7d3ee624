"""The unparsed source text in which citations are written, including text that is not published."""

import os
import posixpath
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from encyclopedia.model.citation import CitationKey, CitationOccurrence, Reference, contains_reference
from encyclopedia.model.project import EntrySource, Project
from encyclopedia.read.file_system import DiskFileSystem, SourceReadError, decode_text, read_file
lazy from encyclopedia.diagnostics.locations import SourceMap


def read_source_text(root: Path, file: str) -> str:
    """Return the text of `file` under `root`, or "" if it cannot be read."""
    path = root / file
    with suppress(SourceReadError, OSError):
        # A symbolic link is not followed, since its target may be outside the project.
        return "" if path.is_symlink() else decode_text(read_file(str(path), file) or b"", file)
    return ""


class CitingTexts:
    """Reads source files on demand. No name or text of a private note is stored or published."""

    def __init__(
        self, root: Path, project: Project, toml_texts: Mapping[str, str], entry_offsets: Mapping[str, list[int]]
    ) -> None:
        self.root, self.project, self._toml_texts, self._entry_offsets = root, project, toml_texts, entry_offsets
        self._notes_directory = root / project.site.notes.replace("\\", "/")
        self._texts = dict(toml_texts)
        self._source_maps: dict[str, tuple[SourceMap, list[str]]] = {}

    @cached_property
    def _notes_prefix(self) -> str:
        return f"{Path(os.path.relpath(self._notes_directory, self.root)).as_posix()}/".removeprefix("./")

    def get_text(self, file: str) -> str:
        """Return the text of `file`, whose path is relative to the project."""
        if file not in self._texts:
            self._texts[file] = read_source_text(self.root, file)
        return self._texts[file]

    def get_lines(self, citation_key: CitationKey, occurrences: Iterable[CitationOccurrence]) -> list[tuple[str, str]]:
        """Return the file and the stripped source line of each of `occurrences` that has `citation_key`."""
        source_lines = []
        for location in (occurrence.location for occurrence in occurrences if occurrence.citation_key == citation_key):
            if location.file not in self._source_maps:
                text = self.get_text(location.file)
                self._source_maps[location.file] = (
                    SourceMap(text, self._entry_offsets.get(location.file, ())),
                    text.split("\n"),
                )
            source_map, lines = self._source_maps[location.file]
            line_number = source_map.resolve_location(location).line
            if 0 < line_number <= len(lines) and contains_reference(lines[line_number - 1], citation_key.reference):
                source_lines.append((location.file, lines[line_number - 1].strip()))
        return source_lines

    def is_suspended(self, citation_key: CitationKey) -> bool:
        """Return whether the page of the unused `citation_key` is retired, or contains it in unpublished text."""
        page = self.project.pages.get(citation_key.page_id)
        if isinstance(page, EntrySource):
            if page.entry.retired:
                return True
            page = page.article
        if not citation_key.page_id.isprintable() or ".." in citation_key.page_id.split("/"):
            return False  # An edited lock may contain a page id that is not under the notes directory.
        file = page.file if page else f"{self._notes_prefix}{citation_key.page_id}.md"
        is_unpublished = page is not None or file not in self._published_files
        return is_unpublished and contains_reference(self.get_text(file), citation_key.reference)

    def has_private_reference(self, reference: Reference) -> bool:
        """Return whether a private note or a TOML comment contains `reference`."""
        name, texts = posixpath.basename(reference.path), (self._toml_comments, *self._private_notes)
        return any(name in text and contains_reference(text, reference) for text in texts)

    def has_private_line(self, line: str) -> bool:
        """Return whether a private note contains `line`."""
        return any(line in text for text in self._private_notes)

    @cached_property
    def _published_files(self) -> set[str]:
        retired_files = {
            source.article.file for source in self.project.entry_sources if source.article and source.entry.retired
        }
        return {article.file for article in self.project.list_all_articles()} - retired_files

    @cached_property
    def _toml_comments(self) -> str:
        lines = (line for text in self._toml_texts.values() for line in text.split("\n"))
        return "\n".join(line for line in lines if line.lstrip().startswith("#"))

    @cached_property
    def _private_notes(self) -> list[str]:
        """The text of each unpublished note that contains a code span, including those in ignored directories."""
        file_system, texts = DiskFileSystem(self.root / self._notes_prefix), []
        with suppress(SourceReadError):
            paths = file_system.list_files(skip=file_system.is_output_directory)
            files = (self._notes_prefix + path for path in paths if path.lower().endswith(".md"))
            texts = [read_source_text(self.root, file) for file in files if file not in self._published_files]
        return [text for text in texts if "`" in text]
