"""Compile the markup of an entry."""

from msgspec.structs import replace

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.model.markup import CompiledMarkup
from encyclopedia.model.project import Macros
from encyclopedia.model.records import ResolvedEntry
lazy from encyclopedia.markdown.compiler import compile_entry_markup

# The text and the mode of a `MarkupSource`.
MarkupInput = tuple[str, str]


def compile_markup_sources(inputs: tuple[MarkupInput, ...], macros: Macros) -> tuple[CompiledMarkup, ...]:
    """Compile each text of `inputs` in its mode."""
    return tuple([compile_entry_markup(text, mode, macros) for text, mode in inputs])


def precompile_entries(entries: list[ResolvedEntry], macros: Macros, cache: FunctionCache) -> None:
    """Fill `cache` for `compile_entry` in one batch, which worker processes can share."""
    jobs = [(_list_markup_inputs(entry), macros) for entry in entries]
    cache.map(compile_markup_sources, jobs, progress_label="Reading entries")


def compile_entry(entry: ResolvedEntry, macros: Macros, cache: FunctionCache) -> ResolvedEntry:
    """Return `entry` with `compiled` set on each of its markup sources."""
    inputs = _list_markup_inputs(entry)
    compiled = dict(zip(inputs, cache.call(compile_markup_sources, inputs, macros), strict=True))
    records = []
    for record in entry.records:
        sources = [replace(source, compiled=compiled[source.text, source.mode]) for source in record.markup_sources]
        records.append(replace(record, markup_sources=tuple(sources)) if sources else record)
    return replace(entry, records=tuple(records))


def _list_markup_inputs(entry: ResolvedEntry) -> tuple[MarkupInput, ...]:
    return tuple([(source.text, source.mode) for source in entry.list_markup_sources()])
