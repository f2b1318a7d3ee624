"""Print the table in docs/performance.md: `python -m benchmarks [--wiki PROJECT] [--book PROJECT] [PART …]`."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks import book_commands, book_serve, entries, generators, hugo, metrics, pdf, serve
from benchmarks.timing import (
    EXECUTABLE,
    Row,
    create_api_timer,
    create_cli_timer,
    delete_outputs,
    measure_interleaved,
    measure_peak_megabytes,
    time_command,
)


def compare_with_hugo(wiki: Path, work_directory: Path, seed: int) -> Iterator[Row]:
    with_math, without_math = (
        hugo.create_site(wiki, work_directory / f"hugo-{math}", math=math) for math in (True, False)
    )
    build, check, status, math, plain = measure_interleaved(
        5,
        *(create_cli_timer(wiki, command, partial(delete_outputs, wiki)) for command in ("build", "check", "status")),
        with_math.time_cold_build,
        without_math.time_cold_build,
    )
    yield "Wiki, cold `build`", f"{build:.2f} s; Hugo {math:.2f} s; {math / build:.1f} times as fast", "5 times"
    yield "The same, against Hugo with no math", f"Hugo {plain:.2f} s; {plain / build:.2f} times as fast", "at least 1"
    yield "Wiki, cold `check` and `status`", f"{check:.2f} s and {status:.2f} s", "no slower than `build`"
    time_command([EXECUTABLE, "build"], wiki)
    edit = generators.create_note_editor(wiki / "notes")
    build, check, status, warm = measure_interleaved(
        9, *(create_cli_timer(wiki, command, edit) for command in ("build", "check", "status")), with_math.time_rebuild
    )
    yield (
        "Wiki, `build` after one edit",
        f"{build:.2f} s; Hugo {warm:.2f} s; {warm / build:.1f} times as fast",
        "7 times",
    )
    yield "Wiki, `check` and `status` after one edit", f"{check:.2f} s and {status:.2f} s", "no slower than `build`"
    cold_api, warm_api = measure_interleaved(
        3, create_api_timer(wiki, partial(delete_outputs, wiki)), create_api_timer(wiki, edit)
    )
    yield "Wiki, `api.build` cold and after one edit", f"{cold_api:.2f} s and {warm_api:.2f} s", ""


def measure_tenfold_wiki(wiki: Path, work_directory: Path, seed: int) -> Iterator[Row]:
    large_root = work_directory / "ten"
    large_root.mkdir()
    generators.replicate_wiki(wiki, large_root, 10, seed)
    base_seconds, tenfold_seconds = measure_interleaved(
        3, *(create_cli_timer(root, "build", partial(delete_outputs, root)) for root in (wiki, large_root))
    )
    yield (
        "Ten times the wiki, cold",
        f"{tenfold_seconds:.1f} s; {tenfold_seconds / base_seconds:.1f} times the time",
        "at most 11 times",
    )
    (edited,) = measure_interleaved(
        3, create_cli_timer(large_root, "build", generators.create_note_editor(large_root / "notes"))
    )
    yield "Ten times the wiki, after one edit", f"{edited:.2f} s", ""
    delete_outputs(large_root)
    yield (
        "Ten times the wiki, memory",
        f"{measure_peak_megabytes([EXECUTABLE, 'build'], large_root):.0f} MB",
        "under 600 MB",
    )


def measure_citations(wiki: Path, work_directory: Path, seed: int) -> Iterator[Row]:
    root = work_directory / "citations"
    generators.generate_citations(root, 5_000, 500, seed)
    time_command([EXECUTABLE, "build"], root)
    (unchanged_seconds,) = measure_interleaved(3, create_cli_timer(root, "status"))
    yield "`status`, 5,000 citations in 500 files", f"{unchanged_seconds:.2f} s", "under 2 s"
    generators.shift_cited_lines(root, seed)
    (shifted_seconds,) = measure_interleaved(3, create_cli_timer(root, "status"))
    yield "The same, with every citation moved or changed", f"{shifted_seconds:.2f} s", "under 2 s"
    yield "`pin`, repairing them", f"{time_command([EXECUTABLE, 'pin'], root):.2f} s", ""


def measure_startup(wiki: Path, work_directory: Path, seed: int) -> Iterator[Row]:
    (help_seconds,) = measure_interleaved(15, create_cli_timer(wiki, "--help"))
    yield "`--help`", f"{help_seconds * 1000:.0f} ms", "under 100 ms"


PARTS: dict[str, Callable[[Path, Path, int], Iterator[Row]]] = {
    "hugo": compare_with_hugo,
    "serve": serve.measure_serve,
    "ten": measure_tenfold_wiki,
    "entries": entries.measure_entries,
    "heavier": lambda wiki, work_directory, seed: entries.measure_heavier_projects(work_directory, seed),
    "commands": lambda wiki, work_directory, seed: entries.measure_commands(work_directory, seed),
    "citations": measure_citations,
    "pdf": lambda wiki, work_directory, seed: iter(pdf.measure_pdf(wiki)),
    "help": measure_startup,
    "metrics": lambda wiki, work_directory, seed: iter(metrics.measure_metrics()),
}

# These parts run on each --book.
BOOK_PARTS: dict[str, Callable[[Path, Path | None], Iterator[Row]]] = {
    "book": book_serve.measure_book_saves,
    "workflow": book_commands.measure_book_commands,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "parts", metavar="PART", nargs="*", help=f"any of {', '.join(PARTS | BOOK_PARTS)} (default: all)"
    )
    parser.add_argument("--wiki", type=Path, help="a project of notes, which is copied (default: 672 generated notes)")
    parser.add_argument(
        "--book",
        type=Path,
        action="append",
        default=[],
        help="a committed project with a book, for `book` and `workflow`",
    )
    parser.add_argument("--sources", type=Path, help="the directory of the repositories of each --book")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print("| Work | Result | Target |\n| --- | --- | --- |")
    for part in options.parts or [*PARTS, *BOOK_PARTS]:
        if part in BOOK_PARTS:
            for project in options.book:
                _print_rows(BOOK_PARTS[part](project, options.sources))
            continue
        with tempfile.TemporaryDirectory() as work_directory:
            wiki = Path(work_directory, "wiki")
            if options.wiki:
                for file in (options.wiki / "entries.toml", *(options.wiki / "notes").rglob("*.md")):
                    generators.write_file(wiki / file.relative_to(options.wiki), file.read_text(encoding="utf-8"))
            else:
                generators.generate_wiki(wiki, 672, options.seed)
            _print_rows(PARTS[part](wiki, Path(work_directory), options.seed))


def _print_rows(rows: Iterator[Row]) -> None:
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
