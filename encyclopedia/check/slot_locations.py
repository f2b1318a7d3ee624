"""Locate a slot, and the problems of compiled markup, in the file that has the markup."""

from collections.abc import Sequence

from msgspec.structs import replace

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.markup import (
    Slot,
)
from encyclopedia.model.records import MarkupSource
lazy from encyclopedia.diagnostics.locations import SourceMap


def locate_slot(slot: Slot, source: MarkupSource) -> SourceLocation:
    """Return the location of `slot`. Book text was converted, so its slots are at the start of `source`."""
    if source.book_links is not None:
        return source.location
    return source.location.locate_position(slot.line, slot.column, slot.length)


def locate_example_problems(problems: Sequence[Problem], slot: Slot, start: SourceLocation) -> list[Problem]:
    """Return `problems`, which are relative to the TOML of the example `slot`, in the file where that is at `start`."""
    source_map, located_problems = SourceMap(slot.target), []
    for problem in problems:
        block_location = source_map.resolve_location(problem.location)
        column = block_location.column + (slot.column - 1 if block_location.line > 1 else 0)
        location = start.locate_position(block_location.line, column, block_location.length)
        located_problems.append(replace(problem, location=location))
    return located_problems
