"""Derive glob patterns for a book's Markdown chapters from the names of its repository's files."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from glob import escape

from encyclopedia.read.file_system import get_path_sort_key

_CHAPTER_NAME = re.compile(
    r"(?P<prefix>(?:ch(?:ap(?:ter)?)?|lecture|lesson)[-_ ]?|)(?P<number>\d{1,2})(?!\d).*\.md", re.I
)
_PART_DIRECTORY = re.compile(r"(?<![^/])(part[-_ ]?)(?:\d+|[ivx]+)(?:[-_ ][^/]*)?$", re.I)
_APPENDIX_NAME = re.compile(r"(appendix[-_ ]?).*\.md", re.I)
_PRIMER_NAME = re.compile(r"(primer[-_ ]?).*\.md", re.I)
_APPENDIX_DIRECTORIES = ("appendices", "appendix", "backmatter")
_MIN_CHAPTER_COUNT = 2


def detect_chapter_patterns(paths: Sequence[str], citation_counts: Mapping[str, int]) -> tuple[str, ...]:
    """Return patterns for the primers, chapters and appendices among `paths`, in reading order.

    Of several series of numbered files, the one with the most citations is the book, or else the longest.
    """
    numbers_by_series: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for path in sorted(paths, key=get_path_sort_key):
        directory, name = posixpath.split(path)
        if match := _CHAPTER_NAME.fullmatch(name):
            directory_pattern = _PART_DIRECTORY.sub(r"\1*", escape(directory))
            numbers_by_series[directory_pattern, f"{match['prefix']}[0-9]*.md"][path] = int(match["number"])
    # One file is enough only if its name says that it is a chapter.
    candidates = [
        (patterns, numbers)
        for patterns, numbers in numbers_by_series.items()
        if patterns[1][0].isalpha() or len(set(numbers.values())) >= _MIN_CHAPTER_COUNT
    ]
    if not candidates:
        return ()
    (directory_pattern, name_pattern), numbers = max(
        candidates, key=lambda item: (sum(citation_counts.get(path, 0) for path in item[1]), len(item[1]))
    )
    directories = list(dict.fromkeys(map(posixpath.dirname, sorted(numbers, key=numbers.__getitem__))))
    # The names of parts need not sort in reading order: part_ix comes before part_v.
    is_in_order = list(numbers.values()) == sorted(numbers.values())
    directory_patterns = [directory_pattern] if is_in_order else list(map(escape, directories))
    parents = dict.fromkeys((directories[0], posixpath.dirname(directories[0])))
    nearby_directories = [posixpath.join(parent, name) for parent in parents for name in _APPENDIX_DIRECTORIES]
    return (
        *_list_patterns(paths, directories, _PRIMER_NAME),
        *(posixpath.join(pattern, name_pattern) for pattern in directory_patterns),
        *_list_patterns(paths, [*directories, *nearby_directories], _APPENDIX_NAME),
    )


def _list_patterns(paths: Sequence[str], directories: Sequence[str], name_pattern: re.Pattern[str]) -> list[str]:
    """Return glob patterns for those of `paths` in `directories` whose names match `name_pattern`."""
    patterns = (
        posixpath.join(escape(directory), f"{match[1]}*.md")
        for directory, name in map(posixpath.split, paths)
        if directory in directories and (match := name_pattern.fullmatch(name))
    )
    return list(dict.fromkeys(patterns))
