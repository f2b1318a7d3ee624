"""Split a table row into cells, and split text into sentences."""

import re

from encyclopedia.markdown.spans import scan_verbatim_spans

_DELIMITER_ROW = re.compile(r"\s*+\|?+\s*+:?-++:?\s*+(?:\|\s*+:?-++:?\s*+)*+\|?\s*")
_SPAN_OPENER = re.compile(r"`|\$\$|\\[(\[$]|\\begin")
_PIPE_OR_ESCAPE = re.compile(r"\\.|\|")
_TEX_SYNTAX = re.compile(r"[\\^_{(]")
_LINK_OR_TAG = re.compile(r"\[(?:[^\[\]]|\[[^\[\]]*+\])*+\](?:\((?:[^()]|\([^()]*+\))*+\))?|<[a-zA-Z/][^<>]*+>")
_SENTENCE_END = re.compile(r"""[.!?。！？](?:(?<=[.!?])[*_~=)"'”’]*+(?=\s+[^\sa-z]|\s*\Z)|(?<![.!?])[*_~=」）]*)""")
_ABBREVIATION = re.compile(
    r"(?<![\w'’])(?:[A-Z]|(?i:e\.g|i\.e|vs|cf|al|approx|resp|eqs?|figs?|sec|ch|thm|prop|def|pp|vol|dr|mrs?|prof|w\.r\.t))\Z"
)
_EMPHASIS_DELIMITER = re.compile(r"\\.|\*+|_+|~~|==")


def is_delimiter_row(line: str) -> bool:
    """Return whether `line` is the row of dashes below a table's header."""
    return "|" in line and _DELIMITER_ROW.fullmatch(line) is not None


def split_row(line: str, column_count: int = 0) -> list[str]:
    """Return the Markdown source of each cell. A pipe that is escaped, or in math, code or a wikilink, does not split.

    A nonzero `column_count` resolves ambiguity. To reach it, the row may be split inside a span that appears to cross
    cells, or only at pipes that have a space on both sides.
    """
    line = line.strip()
    if not ("\\" in line or "`" in line or "$" in line or "[[" in line):
        cells = _trim_cells(line.split("|"))
        if len(cells) <= column_count or not column_count:
            return cells
    elif column_count and "\\|" not in line:
        # The common case: the row has `column_count` cells, and no pipe is inside a span.
        cells = _trim_cells(line.split("|"))
        if len(cells) == column_count and not any(map(_may_have_unclosed_span, cells)):
            return cells
    spans = [span for span in scan_verbatim_spans(line, 0, len(line)) if line.find("|", span[1], span[2]) >= 0]
    protected_spans = [
        (start, end) for kind, start, end in spans if kind != "math" or not _looks_like_two_cells(line[start:end])
    ]
    cells = _split_at_pipes(line, _find_pipes_outside(line, protected_spans))
    if not column_count or len(cells) == column_count:
        return cells
    if len(cells) > column_count:
        outside_spans = _find_pipes_outside(line, [(start, end) for _, start, end in spans])
        spaced_pipes = [
            offset
            for offset in outside_spans
            if offset in (0, len(line) - 1) or (line[offset - 1] == " " and line[offset + 1] == " ")
        ]
        candidates = [outside_spans, spaced_pipes]
    else:
        ambiguous_spans = [
            (start, end) for start, end in protected_spans if " | " in line[start:end] and line[start] in "$`"
        ][:8]
        candidates = [
            _find_pipes_outside(line, [span for span in protected_spans if span != ambiguous_span])
            for ambiguous_span in ambiguous_spans
        ]
        candidates.append(_find_pipes_outside(line, [span for span in protected_spans if span not in ambiguous_spans]))
    return next(
        (
            candidate_cells
            for pipe_offsets in candidates
            if len(candidate_cells := _split_at_pipes(line, pipe_offsets)) == column_count
        ),
        cells,
    )


def _may_have_unclosed_span(cell: str) -> bool:
    return bool(cell.count("$") % 2 or _SPAN_OPENER.search(cell) or cell.count("[[") != cell.count("]]"))


def _looks_like_two_cells(formula: str) -> bool:
    """Return whether `formula` is more likely two cells with dollar signs, such as `$5 | 6$`."""
    return " | " in formula and not _TEX_SYNTAX.search(formula) and not formula[1].isalpha()


def _find_pipes_outside(line: str, spans: list[tuple[int, int]]) -> list[int]:
    return [pipe.start() for pipe in _PIPE_OR_ESCAPE.finditer(_mask_spans(line, spans)) if pipe[0] == "|"]


def _mask_spans(text: str, spans: list[tuple[int, int]]) -> str:
    parts, offset = [], 0
    for start, end in spans:
        parts += [text[offset:start], "\ufffc" * (end - start)]
        offset = end
    return "".join(parts) + text[offset:]


def _split_at_pipes(line: str, pipe_offsets: list[int]) -> list[str]:
    return _trim_cells(
        [line[start + 1 : end] for start, end in zip([-1, *pipe_offsets], [*pipe_offsets, len(line)], strict=True)]
    )


def _trim_cells(cells: list[str]) -> list[str]:
    """Strip each cell, and drop the empty strings outside the row's outer pipes."""
    start, end = 0 if cells[0] else 1, len(cells) if cells[-1] else len(cells) - 1
    return list(map(str.strip, cells[start:end]))


def find_sentence_ends(text: str) -> list[int]:
    """Return the end offset of each sentence of the plain text `text`."""
    matches = _SENTENCE_END.finditer(text)
    return [
        match.end()
        for match in matches
        if match[0][0] != "." or not _ABBREVIATION.search(text, max(0, match.start() - 8), match.start())
    ]


def extract_first_sentence(markdown: str) -> str:
    """Return `markdown` up to the first sentence end outside math, code and links, closing any emphasis left open."""
    markdown = markdown.strip()
    masked = _mask_spans(markdown, [(start, end) for _, start, end in scan_verbatim_spans(markdown, 0, len(markdown))])
    masked = _LINK_OR_TAG.sub(lambda link: "\ufffc" * len(link[0]), masked)
    end = next(iter(find_sentence_ends(masked)), len(masked))
    open_delimiters: list[str] = []
    for match in _EMPHASIS_DELIMITER.finditer(masked, 0, end):
        delimiter, before, after = (
            match[0],
            masked[match.start() - 1 : match.start()],
            masked[match.end() : match.end() + 1],
        )
        if delimiter[0] == "\\" or (before.isalnum() and after.isalnum() and delimiter[0] in "_="):
            continue
        while delimiter and open_delimiters and before.strip() and open_delimiters[-1][0] == delimiter[0]:
            innermost = open_delimiters.pop()
            open_delimiters += filter(None, [innermost[len(delimiter) :]])
            delimiter = delimiter[len(innermost) :]
        if delimiter and after.strip() and not before.isalnum():
            open_delimiters.append(delimiter)
    remainder = masked[end:]
    return markdown[:end] + "".join(delimiter for delimiter in reversed(open_delimiters) if delimiter in remainder)
