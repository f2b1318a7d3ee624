"""Argument parsing and output. Command modules import their implementation lazily, so that `--help` is fast."""

import argparse
import atexit
import os
import sys
from collections.abc import Sequence
from importlib import import_module
lazy from difflib import get_close_matches
lazy from importlib.metadata import version

lazy from encyclopedia.cli.terminal import dispatch_command

COMMANDS = (
    "init",
    "book",
    "new",
    "serve",
    "build",
    "check",
    "baseline",
    "status",
    "review",
    "pin",
    "verify",
    "publish",
    "pdf",
    "schema",
)

_EXAMPLES = """examples:
  encyclopedia init measures        create a project in the directory measures
  encyclopedia serve --open         preview the site, and reload it on every save
  encyclopedia build --strict       check everything, then write site/
  encyclopedia status               list the pages that need attention
  encyclopedia publish              push the site to gh-pages

`encyclopedia COMMAND --help` shows a command's options.
Exit status: 0 success; 1 errors or a refused command; 2 usage error."""


def main(arguments: Sequence[str] | None = None, *, exit_process: bool = False) -> int:
    """Run the command in `arguments`, and return its exit status. With `exit_process`, exit with it instead."""
    try:
        try:
            options = _parse_arguments(sys.argv[1:] if arguments is None else arguments)
            exit_status = dispatch_command(options)
        finally:
            sys.stdout.flush()
        if exit_process:
            # os._exit lets the OS reclaim `options.workspace` at once; Python would free it object by object.
            atexit._run_exitfuncs()
            sys.stderr.flush()
            os._exit(exit_status)
        return exit_status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python flushes both streams again at exit, which would raise a second BrokenPipeError.
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return 1


def _parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    # Each subparser costs an import, and a valid first argument makes the others unreachable.
    parser = _create_parser(arguments[:1] if arguments and arguments[0] in COMMANDS else COMMANDS)
    if not arguments:
        parser.exit(2, parser.format_help())
    is_unknown = not arguments[0].startswith("-") and arguments[0] not in COMMANDS
    if is_unknown and (suggestions := get_close_matches(arguments[0].lower(), COMMANDS, 1)):
        parser.error(f"there is no command {arguments[0]!r}; did you mean {suggestions[0]!r}?")
    return parser.parse_args(arguments)


def _create_parser(command_names: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="encyclopedia",
        description="Compile curated records, a book and its evidence into a checked companion site.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        # Importing argparse's colour support would slow down `--help`.
        color=False,
    )
    parser.add_argument("--version", action=_VersionAction, nargs=0, help="show the version and exit")
    _add_common_arguments(parser, project=".", sources=None)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in command_names:
        module = import_module(f"encyclopedia.cli.{name}")
        subparser = subparsers.add_parser(
            name,
            help=module.SUMMARY,
            description=f"{module.SUMMARY[0].upper()}{module.SUMMARY[1:]}.",
            epilog=f"examples:\n{module.EXAMPLES}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(subparser)
        _add_common_arguments(subparser, project=argparse.SUPPRESS, sources=argparse.SUPPRESS)
        subparser.set_defaults(run=module.run_command, parser=subparser)
    return parser


def _add_common_arguments(parser: argparse.ArgumentParser, *, project: str, sources: str | None) -> None:
    """Add --project and --sources to `parser`, with the defaults `project` and `sources`."""
    parser.add_argument("--project", metavar="DIR", default=project, help="the project directory (default: .)")
    parser.add_argument("--sources", metavar="DIR", default=sources, help="the base directory for paths in [repos]")


class _VersionAction(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print("encyclopedia", version("companion-encyclopedia"))
        parser.exit()
