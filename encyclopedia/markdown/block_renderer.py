"""Render block tokens as HTML, Markdown and plain text, and find the section that each anchor denotes."""

import re

from markdown_it.token import Token

from encyclopedia.markdown import leaf_blocks
from encyclopedia.markdown.anchors import UniqueIdGenerator, create_github_slug, create_slug
from encyclopedia.markdown.callouts import render_callout
from encyclopedia.markdown.compiled_body import (
    FOOTNOTE_PLACEHOLDER_PATTERN,
    ID_PREFIX_PLACEHOLDER,
    RenderedFragment,
    format_word_placeholder,
)
from encyclopedia.markdown.containers import BlockSequence, indent_markdown, render_end_tags, render_list
from encyclopedia.markdown.document import DocumentState, DraftAnchor
from encyclopedia.markdown.inline_tokens import extract_plain_text
from encyclopedia.markdown.source_map import InlineSource
from encyclopedia.markdown.spans import BLOCK_ID

_TASK_MARKER = re.compile(r"\[([ xX])\][ \t\n]+")


class BlockRenderer:
    """Renders the block tokens of one text.

    A top-level section is recorded in `section_ranges` as a range of blocks. A nested section is not a range of
    top-level blocks, so its rendered content is stored in `section_copies`.
    """

    def __init__(self, document: DocumentState, tokens: list[Token]) -> None:
        self.title = ""
        self.summary = ""
        self.section_ranges: dict[str, tuple[int, int]] = {}
        self.section_copies: dict[str, RenderedFragment] = {}
        self.footnotes: list[RenderedFragment] = []
        self._document = document
        self._tokens = tokens
        self._generate_markdown_id = UniqueIdGenerator()
        self._in_footnote = False
        self._title_footnote_references = ("", "", "")
        self._footnote_definition_indexes: dict[str, int] = {}
        if "footnote_labels" in document.env:
            for index, token in enumerate(tokens):
                if token.type == "footnote_reference_open":
                    self._footnote_definition_indexes.setdefault(token.meta["label"].casefold(), index)
        levels = [token.meta["level"] for token in tokens if token.type == "heading"]
        self._heading_level_shift = 4 - min(levels) if levels and document.mode == "field" else 0

    def render_blocks(self) -> list[RenderedFragment]:
        """Render the text, and return its top-level blocks."""
        tokens = self._tokens
        start = self._consume_title() if self._document.has_anchors and tokens and tokens[0].type == "heading" else 0
        if self._document.mode == "field" and tokens and tokens[0].type == "paragraph_open":
            tokens[0].hidden = all(token.level or token.type.startswith("footnote_") for token in tokens[1:])
        blocks, _ = self._render_container(start, is_nested=False)
        if self._document.anchors and not self._document.anchors[0].id:
            self._document.anchors[0].end_slot = len(self._document.slots)
        self._report_unused_footnotes()
        return [*blocks.fragments, render_end_tags(blocks.open_elements_before[-1])]

    def _consume_title(self) -> int:
        """Use a leading level-1 heading as the title, and return the number of tokens consumed."""
        heading = self._tokens[0].meta
        if heading["level"] != 1:
            return 0
        self.title = extract_plain_text(heading["inline_source"].text, self._document.env)
        self._document.anchors.append(DraftAnchor(1, self.title, "", "", 0, 0))
        self._generate_markdown_id(
            create_github_slug(
                extract_plain_text(heading["inline_source"].text, self._document.env, omit_annotations=True)
            )
        )
        # Rendering the title checks its links and formulas. It cannot hold footnote references, so they move to a
        # paragraph at the start of the text.
        references = "".join(
            FOOTNOTE_PLACEHOLDER_PATTERN.findall(
                leaf_blocks.render_inline_line(self._document, heading["inline_source"])[2]
            )
        )
        self._render_pending_footnotes()
        self._title_footnote_references = (
            (f"<p>{references}</p>", references, references) if references else ("", "", "")
        )
        return 1

    def _render_container(
        self, index: int, *, is_nested: bool = True, in_item: bool = False
    ) -> tuple[BlockSequence, int]:
        """Render the blocks from token `index` to the end of their container. Return them and the next token index."""
        document, tokens = self._document, self._tokens
        blocks, start_index = BlockSequence(len(document.slots)), index
        if not is_nested and self._title_footnote_references[0]:
            blocks.append_fragment(self._title_footnote_references, len(document.slots))
        while index < len(tokens):
            token = tokens[index]
            token_type, meta = token.type, token.meta
            index += 1
            if blocks.open_elements and token_type != "html_block":
                blocks.close_table_elements()
            if token_type == "paragraph_open":
                fragment = self._render_paragraph(
                    blocks, meta["inline_source"], not token.hidden, is_nested, in_item and index == start_index + 1
                )
                if not self.summary and not is_nested:
                    self.summary = document.expand_placeholders(fragment[2]).strip()
            elif token_type == "paragraph_padding":
                continue
            elif token.nesting < 0:
                break
            elif token_type == "heading":
                fragment = self._render_heading(blocks, meta["inline_source"], meta["level"])
            elif token_type == "display":
                fragment = document.render_display_formula(meta["inline_source"], meta["formula"], is_nested=is_nested)
            elif token_type == "macro_definition":
                document.define_macros(meta["tex"], meta["offset"])
                continue
            elif token_type == "table":
                fragment = leaf_blocks.render_table(document, meta["rows"], meta["alignments"])
            elif token_type == "simple_list":
                items = [
                    self._render_paragraph(None, inline_source, False, True, True)
                    for inline_source in meta["inline_sources"]
                ]
                fragment = render_list("ul", 1, meta["marker"], items, is_tight=True)
            elif token_type in ("fence", "code_block"):
                fragment = leaf_blocks.render_code_block(document, token, is_nested=is_nested)
            elif token_type == "hr":
                fragment = "<hr>", "___" if is_nested else "---", ""
            elif token_type == "html_block":
                fragment, blocks.has_html = (
                    leaf_blocks.render_html_block(document, meta["inline_source"], blocks.open_elements),
                    True,
                )
            elif token_type == "blockquote_open":
                fragment, index = self._render_quote(index)
            elif token_type == "footnote_reference_open":
                index = self._skip_container(index, token.level)
                continue
            else:
                fragment, index = self._render_list(token, index)
            if len(document.footnotes) > len(self.footnotes):
                self._render_pending_footnotes()
            blocks.append_fragment(fragment, len(document.slots))
        if blocks.sections:
            self._record_sections(blocks, is_nested)
        return blocks, index

    def _skip_container(self, index: int, level: int) -> int:
        while self._tokens[index].nesting >= 0 or self._tokens[index].level > level:
            index += 1
        return index + 1

    def _render_paragraph(
        self,
        blocks: BlockSequence | None,
        inline_source: InlineSource,
        is_wrapped: bool,
        is_nested: bool,
        starts_item: bool,
    ) -> RenderedFragment:
        document = self._document
        task = _TASK_MARKER.match(inline_source.text) if starts_item else None
        if task:
            inline_source = inline_source.slice_span(task.end(), len(inline_source.text))
        if "^" in inline_source.text and (block_id := _match_block_id(inline_source.text)):
            fragment = self._render_paragraph_with_id(blocks, inline_source, block_id, is_wrapped, is_nested)
        else:
            fragment = leaf_blocks.render_paragraph(document, inline_source, is_wrapped=is_wrapped, is_nested=is_nested)
        if not task:
            return fragment
        label = format_word_placeholder("text.task_open" if task[1] == " " else "text.task_done")
        attributes = f'aria-label="{label}"' if task[1] == " " else f'checked aria-label="{label}"'
        offset = fragment[0].find(">") + 1 if is_wrapped else 0
        html = (
            f'{fragment[0][:offset]}<input type="checkbox" class="task" disabled {attributes}> {fragment[0][offset:]}'
        )
        return html, f"[{task[1]}] {fragment[1]}", fragment[2]

    def _render_paragraph_with_id(
        self,
        blocks: BlockSequence | None,
        inline_source: InlineSource,
        block_id: re.Match[str],
        is_wrapped: bool,
        is_nested: bool,
    ) -> RenderedFragment:
        """Render a paragraph that ends in `^id`. An id with no other text identifies the preceding block."""
        document = self._document
        inline_source = inline_source.slice_span(0, len(inline_source.text[: block_id.start()].rstrip()))
        if not document.has_anchors:
            return leaf_blocks.render_paragraph(document, inline_source, is_wrapped=is_wrapped, is_nested=is_nested)
        anchor_id = document.add_anchor("^" + block_id[1], "block-" + block_id[1])
        anchor, attribute = document.anchors[-1], f' id="{ID_PREFIX_PLACEHOLDER}{anchor_id}"'
        tag = f"<a{attribute}></a>"
        if not inline_source.text and blocks and blocks.fragments:
            html, markdown, plain = blocks.fragments[-1]
            blocks.fragments[-1] = f"<div{attribute}></div>\n{html}", f"{tag}\n\n{markdown}", plain
            blocks.sections.append((anchor, len(blocks.fragments) - 1))
            return "", "", ""
        html, markdown, plain = leaf_blocks.render_paragraph(
            document, inline_source, is_wrapped=is_wrapped, is_nested=is_nested, tag_attributes=attribute
        )
        self._render_pending_footnotes()
        html = html if is_wrapped else f"<span{attribute}></span>{html}"
        fragment = html, markdown + ("\n\n" if markdown.endswith(("```", "\n$$")) else " ") + tag, plain
        self.section_copies[anchor_id], anchor.end_slot = fragment, len(document.slots)
        if blocks:
            blocks.last_block_anchor = anchor, len(blocks.fragments)
        return fragment

    def _render_heading(
        self, blocks: BlockSequence, inline_source: InlineSource, source_level: int
    ) -> RenderedFragment:
        document = self._document
        level = min(6, max(2, source_level + self._heading_level_shift))
        document.heading_level, anchor_index = level, len(document.anchors)
        if block_id := _match_block_id(inline_source.text) if "^" in inline_source.text else None:
            inline_source = inline_source.slice_span(0, len(inline_source.text[: block_id.start()].rstrip()))
        html, markdown, plain = leaf_blocks.render_inline_line(document, inline_source)
        attribute = ""
        if document.has_anchors:
            is_plain = html is inline_source.text
            text = " ".join(plain.split()) if is_plain else extract_plain_text(inline_source.text, document.env)
            # GitHub derives the slug from a formula's TeX source.
            source = markdown.replace("$", "") if "$" in markdown else inline_source.text
            github_text = text if is_plain else extract_plain_text(source, document.env, omit_annotations=True)
            markdown_id = self._generate_markdown_id(create_github_slug(github_text))
            anchor = DraftAnchor(level, text, document.generate_unique_id(create_slug(text)), markdown_id, 0, 0)
            document.anchors.insert(anchor_index, anchor)
            blocks.sections.append((anchor, len(blocks.fragments)))
            attribute = f' id="{ID_PREFIX_PLACEHOLDER}{anchor.id}"'
            if block_id:
                document.anchors.append(DraftAnchor(0, "^" + block_id[1], anchor.id, anchor.markdown_id, 0, 0))
        markdown = markdown + " #" if markdown.endswith(" #") else markdown
        return f"<h{level}{attribute}>{html}</h{level}>", f"{'#' * level} {markdown}".rstrip(), plain

    def _render_quote(self, index: int) -> tuple[RenderedFragment, int]:
        """Render the quote or callout whose content starts at token `index`. A final `^id` identifies all of it."""
        first_slot = len(self._document.slots)
        fragment, blocks, index = self._render_quote_element(index)
        if blocks.last_block_anchor and blocks.last_block_anchor[1] == len(blocks.fragments) - 1:
            anchor = blocks.last_block_anchor[0]
            self.section_copies[anchor.id], anchor.first_slot = fragment, first_slot
        return fragment, index

    def _render_quote_element(self, index: int) -> tuple[RenderedFragment, BlockSequence, int]:
        first_token = self._tokens[index]
        if first_token.type != "callout_title":
            blocks, index = self._render_container(index)
            html, markdown, plain = blocks.join_fragments()
            return (f"<blockquote>\n{html}\n</blockquote>", indent_markdown(markdown, "> ", "> "), plain), blocks, index
        inline_source = first_token.meta["inline_source"]
        title = leaf_blocks.render_inline_line(self._document, inline_source) if inline_source.text else None
        blocks, index = self._render_container(index + 1)
        return render_callout(first_token, title, blocks.join_fragments()), blocks, index

    def _render_list(self, open_token: Token, index: int) -> tuple[RenderedFragment, int]:
        item_blocks, is_tight = [], True
        while self._tokens[index].nesting > 0:
            start_index = index + 1
            blocks, index = self._render_container(start_index, in_item=True)
            item_blocks.append(blocks)
            paragraphs = (token for token in self._tokens[start_index:index] if token.type == "paragraph_open")
            is_tight = is_tight and all(token.hidden for token in paragraphs if token.level == open_token.level + 2)
        items = [blocks.join_fragments(is_tight=is_tight) for blocks in item_blocks]
        return render_list(
            open_token.tag, int(open_token.attrs.get("start", 1)), open_token.markup, items, is_tight=is_tight
        ), index + 1

    def _record_sections(self, blocks: BlockSequence, is_nested: bool) -> None:
        # For each level, the index of the next heading of that level or a higher one.
        next_heading_indexes = [len(blocks.fragments)] * 7
        for anchor, start in reversed(blocks.sections):
            end = next_heading_indexes[anchor.level] if anchor.level else start + 1
            if anchor.level:
                next_heading_indexes[anchor.level :] = [start] * (7 - anchor.level)
            anchor.first_slot, anchor.end_slot = blocks.slot_boundaries[start], blocks.slot_boundaries[end]
            if is_nested or blocks.open_elements_before[start] or blocks.open_elements_before[end]:
                self.section_copies[anchor.id] = blocks.join_fragments(start, end)
            else:
                self.section_ranges[anchor.id] = start, end

    def _render_pending_footnotes(self) -> None:
        """Render the newly referenced footnotes, so that their slots belong to the section of the first reference."""
        if self._in_footnote:
            return
        document = self._document
        saved_state = document.has_anchors, document.heading_level
        self._in_footnote, document.has_anchors = True, False
        while len(self.footnotes) < len(document.footnotes):
            footnote = document.footnotes[len(self.footnotes)]
            if isinstance(footnote, InlineSource):
                self.footnotes.append(leaf_blocks.render_paragraph(document, footnote, is_wrapped=True, is_nested=True))
            else:
                self.footnotes.append(
                    self._render_container(self._footnote_definition_indexes[footnote] + 1)[0].join_fragments()
                )
        self._in_footnote, (document.has_anchors, document.heading_level) = False, saved_state

    def _report_unused_footnotes(self) -> None:
        if not self._footnote_definition_indexes:
            return
        used_indexes = {
            self._footnote_definition_indexes[footnote]
            for footnote in self._document.footnotes
            if isinstance(footnote, str)
        }
        for index, token in enumerate(self._tokens):
            if token.type == "footnote_reference_open" and index not in used_indexes:
                label = f"[^{token.meta['label']}]"
                is_first_definition = self._footnote_definition_indexes[token.meta["label"].casefold()] == index
                reason = "nothing refers to it" if is_first_definition else "an earlier one has the same label"
                message = f"the footnote {label} is not shown, because {reason}"
                self._document.source.report_problem("unused-footnote", message, token.meta["offset"], len(label))


def _match_block_id(text: str) -> re.Match[str] | None:
    """Match the `^id` that ends `text`. A number of up to three digits after other text is an exponent."""
    offset = text.rfind("^", -200)
    block_id = BLOCK_ID.match(text, offset) if offset >= 0 else None
    return None if block_id and block_id[1].isdigit() and len(block_id[1]) < 4 and block_id.start() else block_id
