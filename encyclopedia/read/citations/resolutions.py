"""Complete the resolution of a citation with the lines, the text and the commit that were found for it."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.model.citation import (
    CitationKey,
    CitationResolution,
    CitationState,
    LineRanges,
    Pin,
    format_ranges,
)
from encyclopedia.model.provenance import Provenance
from encyclopedia.read.citations.cited_file import CitedFile
from encyclopedia.read.citations.line_mapping import (
    MappedRange,
    map_range_by_diff,
    map_range_by_text,
)
from encyclopedia.read.git.line_diff import Hunk


class PendingDiff(Struct, frozen=True):
    """A pinned citation that needs git's diff between `old_file`, the pinned version, and `new_file`.

    `unlocated` is the resolution that applies if the text is not found.
    """

    unlocated: CitationResolution
    ranges: LineRanges
    old_file: CitedFile
    new_file: CitedFile

    def resolve_with_hunks(self, hunks: list[Hunk]) -> CitationResolution:
        """Return the resolution that follows from `hunks`, the diff of the two files."""
        mapped_ranges = [
            map_range_by_text(self.old_file, self.new_file, *line_range)
            or map_range_by_diff(self.old_file, self.new_file, *line_range, hunks)
            for line_range in self.ranges
        ]
        return resolve_mapped_ranges(self.unlocated, self.new_file, mapped_ranges)


def assign_pin_commits(
    resolutions: Mapping[CitationKey, CitationResolution], provenance: Mapping[str, Provenance]
) -> dict[CitationKey, CitationResolution]:
    """Return `resolutions`, in which each pin that has no commit gets the commit that now contains its text."""
    updated = dict(resolutions)
    for citation_key, resolution in resolutions.items():
        if (
            resolution.pin
            and not resolution.pin.commit
            and resolution.state in ("ok", "moved")
            and not resolution.uncertainty_reason
        ):
            repository = provenance[resolution.reference.repo]
            if repository.commit and not repository.get_no_commit_reason(resolution.path):
                path = "" if resolution.path == resolution.reference.path else resolution.path
                pin = replace(
                    resolution.pin, commit=repository.commit, lines=format_ranges(resolution.ranges), path=path
                )
                updated[citation_key] = replace(resolution, pin=pin)
    return updated


def attach_text(resolution: CitationResolution, file: CitedFile, ranges: LineRanges) -> CitationResolution:
    """Return `resolution` with the text of `ranges` in `file`."""
    excerpt = file.read_excerpt(ranges)
    public_text = excerpt.text if excerpt.public_text is None else excerpt.public_text
    return replace(resolution, text=excerpt.text, public_text=public_text)


def contains_pinned_text(file: CitedFile, ranges: LineRanges, pin: Pin) -> bool:
    """Return whether the text of `ranges` in `file` has the hash of `pin`."""
    return file.contains_ranges(ranges) and file.hash_ranges(ranges) == pin.hash


def resolve_mapped_ranges(
    unlocated: CitationResolution, new_file: CitedFile, mapped_ranges: list[MappedRange], cause: str = ""
) -> CitationResolution:
    """Complete `unlocated` from `mapped_ranges`. `cause` is the prefix of any uncertainty reason."""
    ranges = tuple(
        [
            (mapped_range.first_line, mapped_range.last_line)
            for mapped_range in mapped_ranges
            if mapped_range.first_line <= mapped_range.last_line
        ]
    )
    uncertainty_reason = next(
        (cause + mapped_range.uncertainty_reason for mapped_range in mapped_ranges if mapped_range.uncertainty_reason),
        unlocated.uncertainty_reason,
    )
    reference, pin = unlocated.reference, unlocated.pin
    assert pin is not None
    state: CitationState = (
        "moved" if all(mapped_range.is_unchanged for mapped_range in mapped_ranges) else "changed" if ranges else "gone"
    )
    # If the pinned text is still at the cited lines, only an unambiguous diff overrides that.
    is_unmoved = (state == "moved" and ranges == reference.ranges) or (
        uncertainty_reason and contains_pinned_text(new_file, reference.ranges, pin)
    )
    if is_unmoved and unlocated.path == reference.path:
        state, ranges, uncertainty_reason = "ok", reference.ranges, ""
    if not ranges:
        return replace(unlocated, uncertainty_reason=uncertainty_reason)
    return attach_text(
        replace(
            unlocated,
            state=state,
            ranges=ranges,
            content_hash=new_file.hash_ranges(ranges),
            uncertainty_reason=uncertainty_reason,
        ),
        new_file,
        ranges,
    )
