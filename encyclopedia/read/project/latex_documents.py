"""Scan a repository's LaTeX files without expanding macros, to tell roots from chapters and to compare sizes."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from encyclopedia.read.file_system import DiskFileSystem, get_path_sort_key, read_text_or_empty

_MIN_CHAPTER_COUNT = 3
# This many documents at the top of a repository are its chapters, even if nothing else relates them.
_MIN_UNRELATED_CHAPTER_COUNT = 8
_MIN_SHARE = 0.8
_COMMENT = re.compile(r"%(?<!\\%).*")
_INCLUDE = re.compile(r"\\(?:input|include|subfile|(?:sub)?import\*?\{([^{}]*)\})(?:\s*\{([^{}]+)\}|\s+([\w./-]+))")
_CHAPTER_NAME = re.compile(
    r"(?:^|/)(?:chapters/|lectures/|(?:ch|chap|chapter|lec|lecture|unit|week)?[_ -]?\d)[^/]*$", re.I
)
_ORDER_FILES = ("Makefile", "makefile", "README.md", "README")


class LatexDocuments:
    """The `.tex` files of `file_system`."""

    def __init__(self, file_system: DiskFileSystem) -> None:
        self._file_system = file_system
        self._texts: dict[str, str] = {}

    def count_characters(self, paths: Iterable[str]) -> int:
        """Return the total length of the files at `paths`, without comments."""
        return sum(len(self._read_text(path)) for path in paths)

    def list_included_files(self, root_path: str) -> set[str]:
        """Return the existing files that `root_path` includes, directly or not."""
        paths, pending_paths = {root_path}, [root_path]
        while pending_paths:
            parent_path = pending_paths.pop()
            for directory, braced_name, bare_name in _INCLUDE.findall(self._read_text(parent_path)):
                name = (braced_name or bare_name).strip().removesuffix(".tex") + ".tex"
                for base_path in (root_path, parent_path):
                    path = posixpath.normpath(posixpath.join(posixpath.dirname(base_path), directory, name))
                    if path not in paths and self._read_text(path):
                        paths.add(path)
                        pending_paths.append(path)
        return paths - {root_path}

    def find_standalone_chapters(self, sibling_paths: Sequence[str]) -> list[str]:
        """Return the documents among `sibling_paths`, which share a directory, if they are the chapters of one book.

        They are if they share a preamble or are named like chapters, unless they are editions of one shared text.
        """
        paths = [path for path in sibling_paths if self._is_sectioned_document(path)]
        if len(paths) < _MIN_CHAPTER_COUNT:
            return []
        include_counts = Counter(included for path in paths for included in self.list_included_files(path))
        shared_paths = [path for path, count in include_counts.items() if count >= _MIN_SHARE * len(paths)]
        if any(re.search(r"\\chapter\*?\s*[{\[]", self._read_text(path)) for path in shared_paths):
            return []
        is_related = shared_paths or sum(bool(_CHAPTER_NAME.search(path)) for path in paths) >= _MIN_SHARE * len(paths)
        return paths if is_related or ("/" not in paths[0] and len(paths) >= _MIN_UNRELATED_CHAPTER_COUNT) else []

    def sort_chapters(self, paths: Sequence[str]) -> tuple[list[str], str]:
        """Return `paths` in the order in which a Makefile or README beside them names most of them, and that file.

        Without such a file, they are in natural order and the second result is empty.
        """
        stems = {path: posixpath.basename(path).removesuffix(".tex") for path in sorted(paths, key=get_path_sort_key)}
        for name in _ORDER_FILES:
            order_path = posixpath.join(posixpath.dirname(paths[0]), name)
            text = re.sub(r"(?m)^#.*", "", read_text_or_empty(self._file_system, order_path))
            indexes = {word: index for index, word in enumerate(dict.fromkeys(re.findall(r"[\w-]+", text)))}
            if sum(stem in indexes for stem in stems.values()) >= _MIN_SHARE * len(paths):
                return sorted(stems, key=lambda path: indexes.get(stems[path], len(indexes))), order_path
        return list(stems), ""

    def _is_sectioned_document(self, path: str) -> bool:
        _, _, body = self._read_text(path).partition(r"\begin{document}")
        return re.search(r"\\(?:section|chapter)\b", body) is not None and r"\begin{frame}" not in body

    def _read_text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = _COMMENT.sub("", read_text_or_empty(self._file_system, path))
        return self._texts[path]
