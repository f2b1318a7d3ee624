"""Loops over comma-separated lists, from etoolbox and the LaTeX kernel."""

from encyclopedia.read.books.latex.command_table import CommandTable, create_macros
from encyclopedia.read.books.latex.interpreter import Interpreter
from encyclopedia.read.books.latex.tokens import remove_outer_braces, split_list_items, terminate_command

COMMANDS = CommandTable()
COMMANDS.macros |= {
    **create_macros("docsvlist", "", r"\forcsvlist\do", is_robust=False),
    **create_macros(
        "@for",
        r"u{:=}u{\do}m",
        r"\expandafter\@forexpanded\expandafter{#2}{#1}{#3}",
        is_robust=False,
    ),
    **create_macros("@forexpanded", "mmm", r"\forcsvlist{\@foritem{#2}{#3}}{#1}", is_robust=False),
    **create_macros("@foritem", "mmm", r"\def#1{#3}#2", is_robust=False),
}


@COMMANDS.expandable.register("forcsvlist")
def _call_for_each_item(interpreter: Interpreter, _: str) -> None:
    handler, calls = interpreter.input.read_argument(), []
    for item in split_list_items(interpreter.input.read_argument()):
        calls.append(f"{handler}{{{terminate_command(remove_outer_braces(item))}}}")
        interpreter.add_cost(len(calls[-1]))
    interpreter.input.push_text("".join(calls))
