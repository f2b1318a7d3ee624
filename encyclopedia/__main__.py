"""The `encyclopedia` program, and `python -m encyclopedia`."""

import gc
import sys

lazy from encyclopedia.cli import main

# Every import in these packages can be deferred: none relies on the side effects of importing a module. The standard
# library is included because a filter that rejects a module also makes its explicit `lazy` imports eager.
_LAZY_IMPORTERS = frozenset(("encyclopedia", "jinja2", "markdown_it", "mdurl", "msgspec", *sys.stdlib_module_names))


def run() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    # Imports and builds allocate many objects and create few cycles, so frequent collections would waste time.
    gc.set_threshold(200_000)
    # Loading modules is about half of a small rebuild, and a command uses only some of the modules that it imports.
    sys.set_lazy_imports_filter(_is_import_deferrable)
    sys.set_lazy_imports("all")
    sys.exit(main(exit_process=True))


def _is_import_deferrable(importer: str | None, _module_name: str, _imported_names: tuple[str, ...] | None) -> bool:
    return (importer or "").partition(".")[0] in _LAZY_IMPORTERS


if __name__ == "__main__":
    run()
