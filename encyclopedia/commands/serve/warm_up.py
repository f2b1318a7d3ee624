"""Load the code that the first edit needs, which a build from the cache does not import."""

import pkgutil
import sys
from functools import cache
from importlib import import_module

from encyclopedia.markdown.compiler import compile_entry_markup
from encyclopedia.model.project import Macros

# The modules of each of these packages are imported, and those of its subpackages that the project uses.
_EDIT_PACKAGES = ("encyclopedia.read.books", "encyclopedia.read.terms", "encyclopedia.tex")
# Compiling this text builds the Markdown parser and loads the formula converter.
_SAMPLE_MARKUP = "A *term* $\\alpha_1$.\n\n$$\n\\frac{a}{b}\n$$\n\n- `item`\n"


@cache
def warm_up_parsers(macros: Macros) -> None:
    """Import the book readers that the project uses, and initialize the Markdown compiler for `macros`."""
    compile_entry_markup(_SAMPLE_MARKUP, "field", macros)
    for name in filter(sys.modules.__contains__, _EDIT_PACKAGES):
        _import_modules(name)


def _import_modules(package_name: str) -> None:
    for module in pkgutil.iter_modules(sys.modules[package_name].__path__, f"{package_name}."):
        if not module.ispkg:
            import_module(module.name)
        elif module.name in sys.modules:
            _import_modules(module.name)
