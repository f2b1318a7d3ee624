"""Parse the worked examples in fenced code blocks."""

from collections.abc import Iterable

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.diagnostics.locations import SourceMap
from encyclopedia.model.entry import Example
from encyclopedia.model.markup import CompiledMarkup
from encyclopedia.model.project import Macros
from encyclopedia.model.records import ExampleBlock
from encyclopedia.read.markup_compilation import compile_markup_sources
from encyclopedia.read.project.validation import validate_table
from encyclopedia.read.toml import parse_toml


def read_example_blocks(
    compiled_markup: Iterable[CompiledMarkup], macros: Macros, cache: FunctionCache
) -> dict[str, ExampleBlock]:
    """Return each example block in `compiled_markup`, keyed by its TOML source."""
    blocks = {}
    for source in dict.fromkeys(
        slot.target for markup in compiled_markup for slot in markup.slots if slot.kind == "example"
    ):
        problems: list[Problem] = []
        table = parse_toml(source, problems)
        example = None if table is None else validate_table(table, Example, SourceLocation(), problems)
        (markup,) = cache.call(compile_markup_sources, ((example.text if example else "", "inline"),), macros)
        text_location = (
            SourceMap(source).resolve_location(SourceLocation(key_path=("text",), line=1, column=1))
            if example
            else SourceLocation()
        )
        blocks[source] = ExampleBlock(example, markup, text_location, tuple(problems))
    return blocks
