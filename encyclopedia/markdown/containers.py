"""Join rendered blocks into the content of a container: the document, a quote or a list."""

from encyclopedia.markdown.compiled_body import RenderedFragment
from encyclopedia.markdown.document import DraftAnchor
from encyclopedia.markdown.html_sanitizer import TABLE_STRUCTURE_ELEMENTS
from encyclopedia.markdown.inline_renderer import OpenElement


class BlockSequence:
    """The rendered blocks of one container, with the slot count and open HTML elements at each block boundary."""

    def __init__(self, first_slot: int) -> None:
        self.fragments: list[RenderedFragment] = []
        self.slot_boundaries = [first_slot]
        self.open_elements: list[OpenElement] = []
        self.open_elements_before: list[tuple[OpenElement, ...]] = [()]
        self.sections: list[tuple[DraftAnchor, int]] = []
        self.has_html = False
        # The anchor of the latest paragraph that ends in `^id`, and that paragraph's index in `fragments`.
        self.last_block_anchor: tuple[DraftAnchor, int] | None = None

    def append_fragment(self, fragment: RenderedFragment, end_slot: int) -> None:
        self.fragments.append(fragment)
        self.slot_boundaries.append(end_slot)
        self.open_elements_before.append(tuple(self.open_elements))

    def close_table_elements(self) -> None:
        """Close open table structure elements: Markdown is allowed in a raw HTML cell, but not between cells."""
        while self.open_elements and self.open_elements[-1].name in TABLE_STRUCTURE_ELEMENTS:
            self.append_fragment(render_end_tags((self.open_elements.pop(),)), self.slot_boundaries[-1])

    def join_fragments(self, start: int = 0, end: int | None = None, *, is_tight: bool = False) -> RenderedFragment:
        """Join `fragments[start:end]`, wrapped in the raw HTML elements that are open at either end."""
        fragments = self.fragments[start:end]
        open_at_start, open_at_end = self.open_elements_before[start], self.open_elements_before[start + len(fragments)]
        if open_at_start or open_at_end:
            start_tags = "".join(element.start_tag for element in open_at_start)
            fragments = [(start_tags, start_tags, ""), *fragments, render_end_tags(open_at_end)]
        if len(fragments) == 1:
            return fragments[0]
        html, markdown, plain = (
            [fragment[format_index] for fragment in fragments if fragment[format_index]] for format_index in range(3)
        )
        return "\n".join(html), ("\n" if is_tight and not self.has_html else "\n\n").join(markdown), "\n".join(plain)


def render_end_tags(elements: tuple[OpenElement, ...]) -> RenderedFragment:
    end_tags = "".join(element.end_tag for element in reversed(elements))
    return end_tags, end_tags, ""


def indent_markdown(markdown: str, first_prefix: str, continuation_prefix: str) -> str:
    """Prepend `first_prefix` to the first line of `markdown`, and `continuation_prefix` to the others."""
    if "\n" not in markdown:
        return first_prefix + markdown if markdown else first_prefix.rstrip()
    first_line, *lines = markdown.split("\n")
    return "\n".join(
        [
            first_prefix + first_line,
            *(continuation_prefix + line if line else continuation_prefix.rstrip() for line in lines),
        ]
    )


def render_list(
    tag: str, start_number: int, marker: str, items: list[RenderedFragment], *, is_tight: bool
) -> RenderedFragment:
    """Render `items` as a list. `tag` is "ul" or "ol", and `marker` is the bullet or the character after a number."""
    html, markdown, plain = zip(*items, strict=True)
    start_tag = f'<ol start="{start_number}">' if start_number != 1 else f"<{tag}>"
    markers = [f"{start_number + index}{marker} " if tag == "ol" else f"{marker} " for index in range(len(items))]
    markdown_items = [
        indent_markdown(item, item_marker, " " * len(item_marker))
        for item, item_marker in zip(markdown, markers, strict=True)
    ]
    list_html = f"{start_tag}\n<li>" + "</li>\n<li>".join(html) + f"</li>\n</{tag}>"
    return list_html, ("\n" if is_tight else "\n\n").join(markdown_items), "\n".join(filter(None, plain))
