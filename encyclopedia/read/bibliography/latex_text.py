"""Convert the LaTeX in a BibTeX field to Markdown and plain text. pylatexenc supplies the symbols."""

import re
from typing import Any, NamedTuple

from pylatexenc import latex2text, latexwalker

from encyclopedia.markdown.escaping import escape_markdown, format_inline_math
from encyclopedia.model.address import normalize_nfc
from encyclopedia.read.bibliography.links import URL_IN_TEXT, format_link
from encyclopedia.tex.accents import COMBINING_CHARACTER_BY_ACCENT, apply_accent
from encyclopedia.tex.lexer import TexLexer, match_command_call

_LATEX_SYNTAX = re.compile(r"[\\{}$~%]|--|``|''")
_LINK_COMMAND = re.compile(rf"\\(?:url|href|doi)(?![a-zA-Z])|{URL_IN_TEXT.pattern}")
_COMMENT = re.compile(r"(?<!\S)%.*")
_UNESCAPED_SIGN = re.compile(r"(\$[^$]*\$|\\.)|[%&#]", re.S)
_PLACEHOLDER = re.compile(r"\x01(\d+)\x01")
_HIDDEN_ARGUMENT_COMMANDS = ("index", "label", "noop", "noopsort", "sortnoop", "SortNoop")
_EMPHASIS_COMMANDS = ("emph", "textit", "textsl", "mkbibemph")
_EMPHASIS_DECLARATIONS = ("em", "it", "itshape", "sl")
# The text of commands that pylatexenc lacks. A braced argument of one of them is converted as an ordinary group.
_TEXT_BY_COMMAND = {
    **dict.fromkeys(("bf", "bfseries", "rm", "sc", "scshape", "sf", "tt", "upshape", "normalfont", "small"), ""),
    **dict.fromkeys(("texttt", "textsf", "textup", "textnormal", "mbox", "hbox", "NoCaseChange"), ""),
    **dict.fromkeys(("relax", "protect", "newblock", "allowbreak", "xspace", "-", "/", "@"), ""),
    **dict.fromkeys((*_EMPHASIS_COMMANDS, *_EMPHASIS_DECLARATIONS), ""),
    **{name: name for name in ("TeX", "LaTeX", "BibTeX")},
    "cprime": "′",
    "slash": "/",
    "textunderscore": "_",
}


class ConvertedText(NamedTuple):
    """One text as inline Markdown and as plain text."""

    markdown: str
    plain: str


class LatexConverter(latex2text.LatexNodes2Text):  # type: ignore[misc]
    """Converts the fields of one item. `unknown_commands` collects the commands that are shown as their source."""

    def __init__(self) -> None:
        super().__init__(strict_latex_spaces=True)
        self.unknown_commands: list[str] = []
        self._fragments: list[ConvertedText] = []

    def convert_field(self, latex: str) -> ConvertedText:
        """Convert the field value `latex`. May raise `TexError`."""
        text = " ".join(normalize_nfc(self._convert_with_placeholders(_COMMENT.sub("", latex))).split())
        markdown = escape_markdown(text).replace("@", "\\@")
        return ConvertedText(
            _PLACEHOLDER.sub(lambda match: self._fragments[int(match[1])].markdown, markdown),
            _PLACEHOLDER.sub(lambda match: self._fragments[int(match[1])].plain, text),
        )

    def is_known_command(self, name: str) -> bool:
        """Return whether the command `name`, without its backslash, can be converted."""
        return (
            name in _TEXT_BY_COMMAND
            or name in _HIDDEN_ARGUMENT_COMMANDS
            or bool(self.latex_context.get_macro_spec(name))
        )

    def _convert_with_placeholders(self, latex: str) -> str:
        latex = self._replace_links(latex)
        if not _LATEX_SYNTAX.search(latex):
            return latex
        latex = _UNESCAPED_SIGN.sub(lambda match: match[1] or "\\" + match[0], latex)
        text: str = self.latex_to_text(latex)
        return text

    def _create_placeholder(self, markdown: str, plain: str) -> str:
        self._fragments.append(ConvertedText(markdown, plain))
        return f"\x01{len(self._fragments) - 1}\x01"

    def _replace_links(self, latex: str) -> str:
        """Replace each link with a placeholder, because a URL is verbatim text."""
        parts, offset = [], 0
        while match := _LINK_COMMAND.search(latex, offset):
            parts.append(latex[offset : match.start()])
            call = match_command_call(latex, match.start())
            url, offset, label = (call.argument, call.end, "") if call else (match[0], match.end(), "")
            if call and call.name == "href":
                lexer = TexLexer(latex, offset)
                label, offset = self.convert_field(lexer.read_argument()).plain, lexer.offset
            parts.append(self._create_placeholder(format_link(url, label), label or url))
        return "".join(parts) + latex[offset:]

    def _add_emphasis(self, text: str) -> str:
        return self._create_placeholder("<em>", "") + text + self._create_placeholder("</em>", "")

    # The remaining methods override those of pylatexenc.

    def math_node_to_text(self, node: Any) -> str:
        opener, closer = node.delimiters
        tex = node.latex_verbatim().removeprefix(opener).removesuffix(closer)
        return self._create_placeholder(format_inline_math(tex, has_word_boundaries=False), tex)

    def group_node_to_text(self, node: Any) -> str:
        text: str = self.nodelist_to_text(node.nodelist)
        is_emphasized = node.nodelist and getattr(node.nodelist[0], "macroname", "") in _EMPHASIS_DECLARATIONS
        return self._add_emphasis(text) if is_emphasized else text

    def nodelist_to_text(self, nodelist: list[Any]) -> str:
        visible_nodes = [
            node
            for previous, node in zip([None, *nodelist], nodelist, strict=False)
            if not (previous and _is_hidden_command(previous) and not previous.nodeargs)
        ]
        text: str = super().nodelist_to_text(visible_nodes)
        return text

    def macro_node_to_text(self, node: Any) -> str:
        name: str = node.macroname
        if _is_hidden_command(node):
            return ""
        if name in COMBINING_CHARACTER_BY_ACCENT and node.nodeargs:
            return apply_accent(name, self.nodelist_to_text(node.nodeargs).strip())
        if name not in _TEXT_BY_COMMAND and self.latex_context.get_macro_spec(name):
            text: str = super().macro_node_to_text(node)
            return text
        arguments = self.nodelist_to_text([argument for argument in node.nodeargs or () if argument])
        if name not in _TEXT_BY_COMMAND:
            self.unknown_commands.append(f"\\{name}")
            return f"\\{name} {arguments}"
        return (
            self._add_emphasis(arguments)
            if name in _EMPHASIS_COMMANDS and arguments
            else _TEXT_BY_COMMAND[name] + arguments
        )


def _is_hidden_command(node: Any) -> bool:
    return isinstance(node, latexwalker.LatexMacroNode) and node.macroname in _HIDDEN_ARGUMENT_COMMANDS
