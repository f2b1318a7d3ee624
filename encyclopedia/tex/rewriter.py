"""Rewrite the TeX that KaTeX and MathJax accept into the subset that math-core converts correctly."""

import re

from encyclopedia.tex.alphabets import UNICODE_STYLE_BY_COMMAND, apply_alphabet
from encyclopedia.tex.dimensions import DIMENSION_PATTERN, convert_to_ems
from encyclopedia.tex.environments import (
    infer_column_spec,
    simplify_column_spec,
    strip_trailing_line_break,
    wrap_rows_in_environment,
)
from encyclopedia.tex.errors import TexError
from encyclopedia.tex.extensions import translate_command
from encyclopedia.tex.infix_fractions import rewrite_infix_fractions
from encyclopedia.tex.lexer import NESTED_FORMULA_PATTERNS, TexLexer, concatenate_tex
from encyclopedia.tex.math_core_adapter import PlaceholderTable, convert_to_mathml, is_convertible
from encyclopedia.tex.substitutions import (
    ARGUMENT_STYLES,
    CHARACTER_SUBSTITUTIONS,
    COMMAND_SUBSTITUTIONS,
    ENVIRONMENT_SUBSTITUTIONS,
    FONT_SIZE_PERCENTAGES,
    IGNORED_ARGUMENT_COMMANDS,
    LOGICAL_ARROWS,
    NUMBERED_ENVIRONMENTS,
    PLAIN_TEX_ENVIRONMENTS,
    SMALL_MATRIX_DELIMITERS,
    TEXT_FONT_COMMANDS,
)
lazy from encyclopedia.tex.commutative_diagrams import translate_diagram
lazy from encyclopedia.tex.elements import rewrite_enclosure, rewrite_rule

_ROW_SPACING = rf"\*?(?:\s*\[\s*{DIMENSION_PATTERN}\s*\])?"
# math-core reads a star as a part of the preceding command's name.
_COMMAND_BEFORE_STAR = re.compile(r"\\(?!operatorname\*|tag\*)[a-zA-Z]+(?=\*)")
_MATH_SYMBOL = re.compile("[\u2190-\u2aff]")
_LIMITS_COMMAND = r"\\(?:no)?limits(?![a-zA-Z])"
_DELIMITER_SIZE_COMMAND = re.compile(r"[bB]igg?[lrm]?|left|right|middle")
_VERBATIM_ARGUMENT = re.compile(r"\*?(\S)(.*?)\1")
_PLAIN_OPERATOR_NAME = re.compile(r"(?:[A-Za-z0-9 ]|\\[,;! ])+")
_ALPHABET_ARGUMENT = re.compile(r"\s*\{\s*\\math(cal|scr|frak|sf)(\s*\{[^{}]*\}|\s+\w)\s*\}")


def rewrite_and_convert(tex: str, display: bool) -> str:
    """Rewrite `tex` and return the content of its `<math>` element, or raise `TexError`."""
    placeholders = PlaceholderTable()
    rewritten = _FormulaRewriter(display, placeholders).rewrite_formula(tex)
    return placeholders.replace_placeholders(convert_to_mathml(rewritten, display))


class _FormulaRewriter:
    """The state for rewriting one formula. Content that math-core cannot produce is added to `placeholders`."""

    def __init__(self, display: bool, placeholders: PlaceholderTable) -> None:
        self._is_display = display
        self._placeholders = placeholders
        self._formula_tags: list[str] = []
        self._in_numbered_environment = False

    def rewrite_formula(self, tex: str) -> str:
        """Return `tex` rewritten, with the tags that belong to no numbered row moved to its end."""
        body = wrap_rows_in_environment(self._rewrite_math(rewrite_infix_fractions(tex)))
        if not self._formula_tags:
            return body
        tag = r"\ ".join(self._formula_tags)
        if self._is_display:
            return rf"\begin{{equation*}}{body}{self._format_row_tag(tag)}\end{{equation*}}"
        return rf"{body}\quad {tag}"

    def _rewrite_math(self, tex: str) -> str:
        lexer, fragments, start = TexLexer(tex), [], 0
        symbols = "" if tex.isascii() else "".join(sorted(set(_MATH_SYMBOL.findall(tex))))
        while token := lexer.read_token(symbols):
            name = token.command_name
            replacement = self._rewrite_command(name, lexer) if name else self._rewrite_symbol(token.text)
            if replacement is not None:
                fragments += [tex[start : token.start], replacement]
                start = lexer.offset
        rewritten = concatenate_tex([*fragments, tex[start:]])
        return _COMMAND_BEFORE_STAR.sub(r"\g<0> ", rewritten) if "*" in rewritten else rewritten

    def _rewrite_symbol(self, symbol: str) -> str | None:
        """Return the replacement for the character `symbol`, or None if math-core accepts it."""
        if is_convertible(symbol):
            return None
        return CHARACTER_SUBSTITUTIONS.get(symbol) or rf"\text{{{self._placeholders.add_text(symbol)}}}"

    def _rewrite_command(self, name: str, lexer: TexLexer) -> str | None:
        """Return the replacement for the command `name` and the arguments read from `lexer`, or None to keep it."""
        if name in COMMAND_SUBSTITUTIONS:
            return self._rewrite_math(COMMAND_SUBSTITUTIONS[name])
        if name in TEXT_FONT_COMMANDS:
            return self._rewrite_text(lexer.read_argument(), TEXT_FONT_COMMANDS[name])
        if name in FONT_SIZE_PERCENTAGES:
            return self._placeholders.add_style(f"font-size:{FONT_SIZE_PERCENTAGES[name]}%")
        if name in UNICODE_STYLE_BY_COMMAND:
            return self._rewrite_math(apply_alphabet(lexer.read_argument(), UNICODE_STYLE_BY_COMMAND[name]))
        if name in ARGUMENT_STYLES:
            style = self._placeholders.add_style(ARGUMENT_STYLES[name])
            return f"{{{style}{{{self._rewrite_math(lexer.read_argument())}}}}}"
        if name in IGNORED_ARGUMENT_COMMANDS:
            lexer.read_argument()
            return ""
        if environment := PLAIN_TEX_ENVIRONMENTS.get(name):
            return rf"\begin{{{environment}}}{self._rewrite_rows(lexer.read_argument())}\end{{{environment}}}"
        if _DELIMITER_SIZE_COMMAND.fullmatch(name) and (angle_bracket := lexer.consume_pattern("[<>]")):
            return f"\\{name}" + (r"\langle" if angle_bracket == "<" else r"\rangle")
        match name:
            case "\\" | "newline" | "cr":
                lexer.consume_pattern(_ROW_SPACING)
                return "\\\\"
            case "begin":
                return self._rewrite_environment(lexer)
            case "substack":
                return rf"\begin{{subarray}}{{c}}{self._rewrite_rows(lexer.read_argument())}\end{{subarray}}"
            case "operatorname" | "operatornamewithlimits" | "mathop":
                return self._rewrite_operator(name, lexer)
            case "limits" | "nolimits" if lexer.tex[: lexer.offset - len(name) - 1].rstrip().endswith("}"):
                return ""
            case "tag":
                return self._rewrite_tag(lexer)
            case "ref" | "eqref":
                label = lexer.read_argument()
                return self._rewrite_text(f"({label})" if name == "eqref" else label, "text")
            case "label" | "require" | "vspace" | "cline":
                lexer.consume_pattern(r"\*")
                lexer.read_argument()
                return ""
            case "hspace" | "hskip" | "kern" | "mspace" | "mskip" | "mkern":
                lexer.consume_pattern(r"\*")
                dimension = lexer.consume_pattern(DIMENSION_PATTERN) or lexer.read_argument()
                command = rf"\hspace{{{dimension}}}"
                return command if is_convertible(command) else rf"\hspace{{{convert_to_ems(dimension)}em}}"
            case "boldsymbol" if alphabet := lexer.consume_match(_ALPHABET_ARGUMENT):
                return self._rewrite_math(rf"\mathbf{alphabet[1]}{alphabet[2]}")
            case "rule" | "Rule":
                return rewrite_rule(name, lexer, self._placeholders)
            case "enclose":
                notations, _attributes = lexer.read_argument(), lexer.read_optional_argument()
                body = wrap_rows_in_environment(self._rewrite_math(lexer.read_argument()))
                return rewrite_enclosure(notations, body, self._placeholders)
            case "smash" | "bbox":
                lexer.read_optional_argument()
                return ""
            case "not":
                lexer.consume_pattern(r"(?:\\!\s*)+")
                arrow = lexer.consume_pattern(rf"\\(?:{'|'.join(LOGICAL_ARROWS)})(?![a-zA-Z])")
                return rf"\;\not{LOGICAL_ARROWS[arrow[1:]]}\;" if arrow else r"\not"
            case "verb" if verbatim := lexer.consume_match(_VERBATIM_ARGUMENT):
                return rf"\texttt{{{self._placeholders.add_text(verbatim[2])}}}"
            case "url":
                return rf"\texttt{{{self._placeholders.add_text(lexer.read_argument())}}}"
            case "intertext" | "shortintertext":
                return self._rewrite_text(lexer.read_argument(), "text") + "\\\\"
            case "fbox" | "framebox":
                return rf"\boxed{{{self._rewrite_text(lexer.read_argument(), 'text')}}}"
            case "cancelto":
                value = self._rewrite_math(lexer.read_argument())
                return rf"{{{{\cancel{{{self._rewrite_math(lexer.read_argument())}}}}}^{{{value}}}}}"
            case "color":
                return self._rewrite_color(lexer)
            case "textcolor":
                return f"{{{self._rewrite_color(lexer)}{self._rewrite_math(lexer.read_argument())}}}"
            case "colorbox" | "fcolorbox":
                return self._rewrite_color_box(name, lexer)
        translation = translate_command(name, lexer)
        return translation and self._rewrite_math(translation)

    def _rewrite_rows(self, tex: str) -> str:
        return strip_trailing_line_break(self._rewrite_math(tex))

    def _rewrite_text(self, body: str, font: str) -> str:
        """Return the text-mode `body` in the command `font`, with nested formulas and math commands moved outside."""
        body = body.replace("``", "“").replace("''", "”")
        lexer, fragments, start = TexLexer(body), [], 0
        text = ""
        while token := lexer.read_token("_^&#%$"):
            text += body[start : token.start]
            name, math = token.command_name, None
            formula_pattern = NESTED_FORMULA_PATTERNS.get(token.text)
            if formula_pattern and (formula := lexer.consume_match(formula_pattern)):
                math = f"{{{self._rewrite_math(formula[1])}}}"
            elif not name:
                text += self._placeholders.add_text(token.text)
            elif name in "%$&_#{}\\":
                # math-core would drop the space after an escaped character.
                text += " " if name == "\\" else self._placeholders.add_text(name)
            elif name in ("color", "textcolor"):
                color = self._rewrite_color(lexer)
                math = f"{{{color}{self._rewrite_text(lexer.read_argument(), font)}}}" if name == "textcolor" else color
            elif inner_font := TEXT_FONT_COMMANDS.get(name):
                math = self._rewrite_text(lexer.read_argument(), font if inner_font == "text" else inner_font)
            elif name in ("ref", "eqref", "url", "ce", "pu", "unicode", "textcircled"):
                math = self._rewrite_command(name, lexer)
            elif name.isalpha() and self._is_math_only(token.text):
                math = self._rewrite_math(token.text)
            else:
                text += token.text
            if math is not None:
                fragments += [text and f"\\{font}{{{text}}}", math]
                text = ""
            start = lexer.offset
        text += body[start:]
        last_fragment = f"\\{font}{{{text}}}"
        return f"{{{concatenate_tex([*fragments, text and last_fragment])}}}" if fragments else last_fragment

    def _is_math_only(self, command: str) -> bool:
        """Return whether math-core accepts `command` in math mode but not in text mode."""
        try:
            return not is_convertible(rf"\text{{{command}{{a}}}}") and is_convertible(self._rewrite_math(command))
        except TexError:
            return False

    def _rewrite_operator(self, name: str, lexer: TexLexer) -> str:
        has_limits = bool(lexer.consume_pattern(r"\*")) or name != "operatorname"
        body = lexer.read_argument()
        limits_command = lexer.consume_pattern(_LIMITS_COMMAND)
        command = r"\operatorname*" if has_limits else r"\operatorname"
        if name == "mathop" or not _PLAIN_OPERATOR_NAME.fullmatch(body):
            formula = body if name == "mathop" else rf"\mathrm{{{body.replace('-', '‐')}}}"
            body = self._placeholders.add_formula(wrap_rows_in_environment(self._rewrite_math(formula)))
        return f"{command}{{{body}}}{limits_command}"

    def _rewrite_tag(self, lexer: TexLexer) -> str:
        is_starred = lexer.consume_pattern(r"\*")
        argument = lexer.read_argument().strip()
        tag = self._rewrite_text(argument if is_starred else f"({argument})", "text")
        if self._in_numbered_environment:
            return self._format_row_tag(tag)
        self._formula_tags.append(tag)
        return ""

    def _format_row_tag(self, tag: str) -> str:
        placeholder = self._placeholders.add_formula(wrap_rows_in_environment(tag), ' class="math-tag"')
        return rf"\tag*{{{placeholder}}}"

    def _rewrite_environment(self, lexer: TexLexer) -> str:
        source_name = lexer.read_argument().strip()
        name, source = source_name.removesuffix("*"), lexer.read_environment_body(source_name)
        if name == "CD":
            return self._rewrite_math(translate_diagram(source))
        body_lexer, column_argument = TexLexer(source), ""
        if name in ("aligned", "alignedat", "gathered", "array"):
            body_lexer.consume_pattern(r"\[[tcb]\]")
        if source_name.endswith("matrix*"):
            body_lexer.consume_pattern(r"\[[lcr]\]")
        if name.endswith(("alignat", "alignedat")):
            body_lexer.read_argument()
        if name in ("array", "darray", "subarray", "tabular"):
            column_spec = simplify_column_spec(body_lexer.read_argument()).strip() or infer_column_spec(source)
            column_argument = f"{{{column_spec}}}"
        source = source[body_lexer.offset :]
        if name == "eqnarray":
            name, source = "align", re.sub(r"&([^&\n]{0,24}?)&", lambda cell: f"&{cell[1]} ", source)
        name = ENVIRONMENT_SUBSTITUTIONS.get(name, "array" if name == "tabular" else name)
        is_numbered = name in NUMBERED_ENVIRONMENTS and (r"\tag" in source or name == "multline") and self._is_display
        was_numbered, self._in_numbered_environment = self._in_numbered_environment, is_numbered
        body = self._rewrite_rows(source)
        self._in_numbered_environment = was_numbered
        if is_numbered:
            name += "*"
        elif name in NUMBERED_ENVIRONMENTS:
            name = "aligned" if name == "align" else "gathered"
        if name in ("equation", "displaymath", "math"):
            return wrap_rows_in_environment(body)
        if delimiters := SMALL_MATRIX_DELIMITERS.get(name):
            style = self._placeholders.add_style("font-size:71%")
            return rf"\left{delimiters[0]}{{{style}\begin{{matrix}}{body}\end{{matrix}}}}\right{delimiters[1]}"
        return rf"\begin{{{name}}}{column_argument}{body}\end{{{name}}}"

    def _rewrite_color(self, lexer: TexLexer) -> str:
        model, color = lexer.read_optional_argument(), lexer.read_argument().strip()
        if model is None and re.fullmatch(r"#?(?:[0-9a-fA-F]{3}){1,2}", color):
            digits = color.lstrip("#")
            model, color = "HTML", digits if len(digits) == 6 else "".join(digit * 2 for digit in digits)
        command = rf"\color[{model}]{{{color}}}" if model else rf"\color{{{color}}}"
        # KaTeX and MathJax treat a name as a CSS colour, unless it is one of LaTeX's capitalized names.
        if not model and re.fullmatch("[a-zA-Z]+", color) and (color.islower() or not is_convertible(command + "x")):
            return self._placeholders.add_style(f"color:{color}")
        return command

    def _rewrite_color_box(self, name: str, lexer: TexLexer) -> str:
        colors = [lexer.read_argument().strip() for _ in range(1 if name == "colorbox" else 2)]
        if not all(re.fullmatch(r"[a-zA-Z]+|#[0-9a-fA-F]{3,6}", color) for color in colors):
            raise TexError(f"\\{name} needs a colour's name or its #hex value")
        border = f";border:1px solid {colors[0]}" if name == "fcolorbox" else ""
        style = self._placeholders.add_style(f"padding:0.2em;background:{colors[-1]}{border}")
        return f"{{{style}{self._rewrite_text(lexer.read_argument(), 'text')}}}"
