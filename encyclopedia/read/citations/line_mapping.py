"""Map a line range from one version of a file to the next, and detect whether its text changed."""

from bisect import bisect_right
from collections.abc import Iterable
from operator import itemgetter

from msgspec import Struct
lazy from rapidfuzz import fuzz, process

from encyclopedia.read.citations.cited_file import CitedFile
from encyclopedia.read.git.line_diff import Hunk

# Shorter text may recur by chance, so finding it elsewhere does not prove that it moved.
MIN_DISTINCTIVE_LENGTH = 40
# The similarity, out of 100, from which edited text counts as the cited text: in its hunk, and elsewhere.
_MIN_SIMILARITY_IN_HUNK, _MIN_SIMILARITY_ELSEWHERE = 50, 90
_COMPARED_LENGTH, _MAX_CANDIDATE_COUNT = 2000, 1000
_AMBIGUOUS_COPY_REASON = "which copy of the repeated text was cited is not known"
_REMAINING_COPY_REASON = "a copy of the text is left, which may not be the cited one"


class MappedRange(Struct, frozen=True, gc=False):
    """A range in the new version of a file. If its lines were deleted, `last_line` is less than `first_line`."""

    is_unchanged: bool
    first_line: int
    last_line: int
    uncertainty_reason: str = ""


def map_range_by_text(old_file: CitedFile, new_file: CitedFile, first: int, last: int) -> MappedRange | None:
    """Map lines that occur exactly once in each version, alone or with up to two lines of context, or return None.

    This handles most moves without a diff.
    """
    for margin in range(3):
        start = max(first - margin, 1)
        window = old_file.lines[start - 1 : last + margin]
        if (
            sum(map(len, window)) >= MIN_DISTINCTIVE_LENGTH
            and len(copies := new_file.find_occurrences(window)) == len(old_file.find_occurrences(window)) == 1
        ):
            return MappedRange(True, copies[0] + first - start, copies[0] + last - start)
    return None


def map_range_by_diff(
    old_file: CitedFile, new_file: CitedFile, first: int, last: int, hunks: list[Hunk]
) -> MappedRange:
    """Map the lines `first` to `last` of `old_file` through `hunks`, the diff from `old_file` to `new_file`."""
    cited_lines, extent = old_file.lines[first - 1 : last], last - first
    copies, (start, end) = set(new_file.find_occurrences(cited_lines)), _apply_hunks(first, last, hunks)
    if start in copies and end == start + extent:
        return MappedRange(True, start, end)
    duplicate_ranges = [
        _apply_hunks(duplicate, duplicate + extent, hunks)
        for duplicate in old_file.find_occurrences(cited_lines)
        if duplicate != first
    ]
    # A copy that the diff maps from another old occurrence is not the cited one.
    claimed_copies = {copy for copy, copy_end in duplicate_ranges if copy in copies and copy_end == copy + extent}
    unclaimed_copies = sorted(
        copies - claimed_copies, key=lambda copy: (not start <= copy <= end - extent, abs(copy - start), copy)
    )
    edited_range = _locate_edited_range(old_file, new_file, first, last, hunks)
    if not unclaimed_copies:
        return MappedRange(False, *edited_range)
    is_elsewhere = not start <= unclaimed_copies[0] <= end - extent
    if (
        is_elsewhere
        and edited_range == (start, start + extent)
        and _select_most_similar(cited_lines, new_file, [edited_range])[0] >= _MIN_SIMILARITY_IN_HUNK
    ):
        return MappedRange(False, *edited_range, _REMAINING_COPY_REASON)
    if len(unclaimed_copies) <= len(duplicate_ranges) - len(claimed_copies):
        return MappedRange(
            False, *((start, start - 1) if edited_range[0] in copies else edited_range), _REMAINING_COPY_REASON
        )
    return MappedRange(
        True,
        unclaimed_copies[0],
        unclaimed_copies[0] + extent,
        _AMBIGUOUS_COPY_REASON if len(unclaimed_copies) > 1 else "",
    )


def map_range_by_hash(new_file: CitedFile, first: int, last: int, text_hash: str, was_repeated: bool) -> MappedRange:
    """Map a range by `text_hash` alone, without the old version. `was_repeated` is `Pin.repeated`."""
    copies = new_file.find_occurrences_by_hash(text_hash, last - first + 1)
    if len(copies) > was_repeated:
        nearest = min(copies, key=lambda copy: abs(copy - first))
        return MappedRange(
            True,
            nearest,
            nearest + last - first,
            "" if len(copies) == 1 or nearest == first else _AMBIGUOUS_COPY_REASON,
        )
    uncertainty_reason = (
        _REMAINING_COPY_REASON if copies else "the text may have been edited here, moved and edited, or deleted"
    )
    return MappedRange(False, first, min(last, len(new_file.lines)), uncertainty_reason)


def _apply_hunks(first: int, last: int, hunks: list[Hunk]) -> tuple[int, int]:
    """Return the range that `hunks` map the lines to, including their replacement. It is empty after a deletion."""
    start, end = first, last
    # A hunk gives absolute positions, so only the last one before each end of the range matters.
    counts = {bisect_right(hunks, line, key=itemgetter(0)) for line in (first, last)} - {0}
    for old_start, removed_count, new_start, added_count in (hunks[count - 1] for count in sorted(counts)):
        shift = new_start + added_count - old_start - removed_count
        # Lines replaced one for one keep their relative positions, like the edited rows of a table.
        if old_start + removed_count <= first:
            start = first + shift
        elif old_start <= first:
            start = first + shift if removed_count == added_count else new_start
        end = (
            last + shift
            if old_start + removed_count <= last or removed_count == added_count
            else new_start + added_count - 1
        )
    return start, end


def _locate_edited_range(
    old_file: CitedFile, new_file: CitedFile, first: int, last: int, hunks: list[Hunk]
) -> tuple[int, int]:
    """Return the new range of edited lines. A table row is identified by its first cell, whatever else changed."""
    key = old_file.row_key_by_line.get(first) if first == last else None
    if key in new_file.line_by_row_key:
        return new_file.line_by_row_key[key], new_file.line_by_row_key[key]
    start, end = _locate_replacement(old_file.lines[first - 1 : last], first, new_file, hunks)
    is_other_row = key is not None and start == end and new_file.row_key_by_line.get(start) in old_file.line_by_row_key
    return (start, start - 1) if is_other_row else (start, end)


def _locate_replacement(cited_lines: list[str], first: int, file: CitedFile, hunks: list[Hunk]) -> tuple[int, int]:
    """Return the range that replaced `cited_lines`.

    The diff decides, unless the lines were replaced along with their neighbors or appear to be deleted.
    """
    last = first + len(cited_lines) - 1
    start, end = _apply_hunks(first, last, hunks)
    enclosing_hunk = next((hunk for hunk in hunks if hunk[0] <= first and last < hunk[0] + hunk[1]), None)
    if enclosing_hunk is None:
        return start, end
    _, removed_count, new_start, added_count = enclosing_hunk
    # The hunk replaced exactly these lines, with a comparable number of lines.
    if removed_count == len(cited_lines) and added_count and (removed_count > 1 or added_count == 1):
        return start, end
    match_in_hunk = _search_added_lines(cited_lines, file, [(new_start, added_count)], start, _MIN_SIMILARITY_IN_HUNK)
    best_match = match_in_hunk or _search_added_lines(
        cited_lines, file, (hunk[2:] for hunk in hunks), start, _MIN_SIMILARITY_ELSEWHERE
    )
    return best_match or (
        (start, end) if added_count and removed_count in (added_count, len(cited_lines)) else (start, start - 1)
    )


def _search_added_lines(
    cited_lines: list[str],
    file: CitedFile,
    added_blocks: Iterable[tuple[int, int]],
    expected_start: int,
    min_similarity: int,
) -> tuple[int, int] | None:
    """Return the range of added lines most similar to `cited_lines`, or None if it is below `min_similarity`.

    `added_blocks` are (first line, line count) pairs. Only the candidates nearest to `expected_start` are compared.
    """
    candidates = []
    for first, count in added_blocks:
        starts, extent = (
            range(first, first + max(count - len(cited_lines) + 1, min(count, 1))),
            min(len(cited_lines), count) - 1,
        )
        offset = max(min(expected_start - first - _MAX_CANDIDATE_COUNT // 2, len(starts) - _MAX_CANDIDATE_COUNT), 0)
        candidates += [(start, start + extent) for start in starts[offset : offset + _MAX_CANDIDATE_COUNT]]
    candidates = sorted(candidates, key=lambda candidate: abs(candidate[0] - expected_start))[:_MAX_CANDIDATE_COUNT]
    similarity, best_index = _select_most_similar(cited_lines, file, candidates)
    return candidates[best_index] if similarity >= min_similarity else None


def _select_most_similar(
    cited_lines: list[str], file: CitedFile, candidates: list[tuple[int, int]]
) -> tuple[float, int]:
    """Return the highest similarity to `cited_lines` among `candidates`, and the first index that has it."""
    text, lines = "\n".join(cited_lines)[:_COMPARED_LENGTH], file.lines
    candidate_texts = [
        "\n".join(lines[first - 1 : min(last, first + _COMPARED_LENGTH)])[:_COMPARED_LENGTH]
        for first, last in candidates
    ]
    # An edit may append much to a line, so prefixes are compared as well as full texts.
    prefixes = [candidate_text[: len(text)] for candidate_text in candidate_texts]
    matches = (process.extractOne(text, choices, scorer=fuzz.ratio) for choices in (candidate_texts, prefixes))
    return max(
        ((match[1], match[2]) for match in matches if match), key=lambda match: (match[0], -match[1]), default=(0, 0)
    )
