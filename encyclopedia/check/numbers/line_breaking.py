"""Break a chain of equalities into rows that fit a phone's screen."""

import re
from collections.abc import Iterator
from functools import lru_cache

# Widths are in digits, of which a phone's column holds about this many.
MAX_ROW_WIDTH = 34
_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\.|\S")
_OPENERS = ("{", "\\left", "\\begin{bmatrix}", "\\begin{cases}")
_CLOSERS = ("}", "\\right", "\\end{bmatrix}", "\\end{cases}")
_RELATIONS = ("=", "\\approx", "<", ">", "\\le", "\\ge", "\\ne")
_OPERATORS = ("+", "-", "\\cdot", "\\times", "/", ",")
_LOOSE_OPERATORS = (*_RELATIONS, "+", "-", "\\cdot", "\\times")
_INVISIBLE_COMMANDS = ("\\left", "\\right", "\\mathrm", "\\text", "\\operatorname", "\\mathbf", "\\bar", "\\hat", "\\,")


def break_equation_chain(tex: str) -> str:
    """Return the generated chain `tex`, aligned on several rows if it is too wide for one."""
    if _estimate_width(tex) <= MAX_ROW_WIDTH:
        return tex
    label, *sides = _split_before(tex, _RELATIONS)
    is_label_short = _estimate_width(label) <= MAX_ROW_WIDTH // 5
    available_width = MAX_ROW_WIDTH - (_estimate_width(label) if is_label_short else 0)
    rows: list[str] = [] if is_label_short else _break_side(label, available_width)
    for side in sides:
        # The short forms of the result share a row.
        if rows[1:] and _estimate_width(rows[-1] + side) <= available_width // 2:
            rows[-1] += side
        else:
            rows += _break_side(side, available_width)
    return rf"\begin{{aligned}}{label if is_label_short else ''} &{' \\\\ &'.join(rows)}\end{{aligned}}"


def _break_side(side: str, max_width: float) -> list[str]:
    rows = [""]
    for piece in _split_wide_part(side, max_width - 4):
        if _estimate_width(rows[-1]) > 4 and _estimate_width(rows[-1] + piece) > max_width:
            rows.append(r"\quad {}")
        rows[-1] += piece
    return rows


def _split_wide_part(tex: str, max_width: float) -> Iterator[str]:
    """Yield the parts of `tex` between which a row may end. Wide brackets and fractions are opened up."""
    terms = _split_before(tex, ("+", "-"))
    for piece in terms if len(terms) > 1 else _split_before(tex, _OPERATORS):
        if _estimate_width(piece) <= max_width:
            yield piece
        elif len(terms) > 1:
            yield from _split_wide_part(piece, max_width)
        else:
            yield from _open_group(piece, max_width)


def _open_group(piece: str, max_width: float) -> Iterator[str]:
    atoms = list(_split_atoms(piece))
    for index, atom in enumerate(atoms):
        prefix = "".join(atoms[:index])
        if atom.strip() in ("\\frac", "\\sqrt") and atoms[index + 1].lstrip().startswith("{"):
            count = 2 if atom.strip() == "\\frac" else 1
            arguments = [part.strip()[1:-1] for part in atoms[index + 1 : index + 1 + count]]
            parts = [part if part.isdecimal() else rf"\left({part}\right)" for part in arguments]
            rewritten = " / ".join(parts) if count == 2 else parts[0] + "^{1/2}"
            suffix = "".join(atoms[index + 1 + count :])
            # Without brackets, an adjacent function, factor, exponent or division would bind to one of the parts.
            if (index and atoms[index - 1].strip() not in _LOOSE_OPERATORS) or suffix.strip(" ,"):
                rewritten = rf"\left({rewritten}\right)"
            yield from _split_wide_part(prefix + rewritten + suffix, max_width)
            return
        if atom.lstrip().startswith("\\left(") and _estimate_width(atom) > max_width / 2:
            first, *rest = _split_wide_part(atom.strip().removeprefix("\\left(").removesuffix("\\right"), max_width)
            pieces = [rf"{prefix}\Bigl({first}", *rest]
            yield from (*pieces[:-1], pieces[-1] + r"\Bigr" + "".join(atoms[index + 1 :]))
            return
    yield piece


def _split_atoms(tex: str) -> Iterator[str]:
    """Yield the top-level tokens and groups of `tex`, each with its preceding spaces."""
    depth = start = 0
    for match in _TOKEN.finditer(tex):
        depth += (match[0] in _OPENERS) - (match[0] in _CLOSERS)
        if not depth:
            yield tex[start : match.end()]
            start = match.end()


def _split_before(tex: str, separators: tuple[str, ...]) -> list[str]:
    """Split `tex` before each top-level token in `separators`, or after it if it is a comma."""
    parts = [""]
    for atom in _split_atoms(tex):
        if atom.strip() in separators and atom.strip() != "," and parts[-1].strip() not in ("", *_RELATIONS):
            parts.append("")
        parts[-1] += atom
        parts += [""] if atom.strip() == "," and "," in separators else []
    return parts


@lru_cache(maxsize=4096)
def _estimate_width(tex: str) -> float:
    """Return the approximate width of `tex` when it is displayed."""
    width, atoms = 0.0, iter([atom.strip() for atom in _split_atoms(tex)])
    for atom in atoms:
        if atom in ("\\frac", "\\binom"):
            width += max(_estimate_width(next(atoms, "")), _estimate_width(next(atoms, ""))) + 0.5
        elif atom in ("^", "_"):
            width += 0.7 * _estimate_width(next(atoms, ""))
        elif atom.startswith("\\begin"):
            width += 2 + max(map(_estimate_width, atom[atom.index("}") + 1 : atom.rindex("\\end")].split("\\\\")))
        elif atom.startswith(("{", "\\left")):
            width += _estimate_width(atom[1:-1] if atom[0] == "{" else atom[len("\\left") : -len("\\right")])
        elif atom not in _INVISIBLE_COMMANDS and not atom.startswith("\\Big"):
            width += 2.5 if atom in (*_RELATIONS, "+", "-", "&", "\\times") else 1.5 if len(atom) > 1 else 1
    return width
