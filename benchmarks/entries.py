"""Time projects with many entries: cold, after each kind of edit, and with each command."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks import generators, hugo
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

_edit_numbers = count()


def _insert_text(file: Path, marker: str, template: str) -> None:
    """Insert `template`, formatted with a unique number, after the first `marker` in the second half of `file`."""
    text = file.read_text(encoding="utf-8")
    offset = text.index(marker, len(text) // 2) + len(marker)
    generators.write_file(file, text[:offset] + template.format(next(_edit_numbers)) + text[offset:])


def _create_edit_functions(root: Path) -> dict[str, Callable[[], None]]:
    entries_file = root / "entries.toml"
    new_entry_template = (
        'id = "new-{0}"\ntitle = "New {0}"\ndefinition = "See [[e1]] and `book/runs/1.md:2-3`."\n\n[[entry]]\n'
    )
    return {
        "a condition": partial(_insert_text, entries_file, 'conditions = ["', "Edit {}. "),
        "a definition": partial(_insert_text, entries_file, "definition = '", "Edit {}. "),
        "a title": partial(_insert_text, entries_file, 'title = "', "Edit {} "),
        "a new entry with a citation": partial(_insert_text, entries_file, "[[entry]]\n", new_entry_template),
    }


def _create_project(work_directory: Path, entry_count: int, seed: int) -> Path:
    """Generate a project and commit it with its lock file, like a project in real use."""
    root = work_directory / f"entries-{entry_count}"
    generators.generate_entries(root, entry_count, seed)
    generators.write_file(root / ".gitignore", "/book\n/site\n")
    time_command([EXECUTABLE, "pin"], root)
    generators.commit_all(root)
    return root


def measure_entries(wiki: Path, work_directory: Path, seed: int) -> Iterator[Row]:
    for entry_count in (20, 5_000):
        root, label = _create_project(work_directory, entry_count, seed), f"{entry_count:,} entries"
        (cold_seconds,) = measure_interleaved(3, create_cli_timer(root, "build", partial(delete_outputs, root)))
        yield f"{label}, cold `build`", f"{cold_seconds:.2f} s", ""
        (build,) = measure_interleaved(5, create_cli_timer(root, "build", _create_edit_functions(root)["a condition"]))
        yield f"{label}, `build` after editing a condition", f"{build:.2f} s", ""
        yield from _measure_check_status_and_api(root, label)
    yield from _measure_largest_project(
        _create_project(work_directory, 20_000, seed), hugo.create_site(wiki, work_directory / "hugo", math=True)
    )


def _measure_largest_project(root: Path, hugo_timers: hugo.Timers) -> Iterator[Row]:
    """Yield the rows for 20,000 entries. The targets are absolute, so Hugo's interleaved time calibrates them."""
    label = "20,000 entries"

    def measure_rebuild(description: str, edit: Callable[[], None]) -> Row:
        build, hugo_seconds = measure_interleaved(5, create_cli_timer(root, "build", edit), hugo_timers.time_rebuild)
        return (
            f"{label}, `build` after {description}",
            f"{build:.2f} s; Hugo's rebuild {hugo_seconds:.2f} s",
            "under 3 s",
        )

    cold_seconds, hugo_seconds = measure_interleaved(
        3, create_cli_timer(root, "build", partial(delete_outputs, root)), hugo_timers.time_cold_build
    )
    yield (
        f"{label}, cold `build`",
        f"{cold_seconds:.1f} s; Hugo's cold build {hugo_seconds:.1f} s",
        "under 30 s, and linear",
    )
    yield from (measure_rebuild(f"editing {name}", edit) for name, edit in _create_edit_functions(root).items())
    yield from _measure_check_status_and_api(root, label)
    yield from _measure_commit(root, label)
    for description in ("the first edit to a committed chapter", "editing a chapter again"):
        chapters = (root / f"book/chapters/ch{number:02}.md" for number in count(7))
        yield measure_rebuild(description, lambda chapters=chapters: _insert_text(next(chapters), ". ", "Edit {}. "))
    delete_outputs(root)
    yield f"{label}, memory", f"{measure_peak_megabytes([EXECUTABLE, 'build'], root):.0f} MB", "under 1,500 MB"


def _measure_commit(root: Path, label: str) -> Iterator[Row]:
    """Yield the rows for a commit to one entry. Its builds are interleaved with those after an uncommitted edit."""
    edit = _create_edit_functions(root)["a condition"]

    def commit_edit() -> None:
        edit()
        generators.commit_all(root)

    # The edits of earlier rows are committed first, so that each measured commit changes one entry.
    time_command([EXECUTABLE, "build"], root, commit_edit)
    edit_seconds, commit_seconds = measure_interleaved(
        5, create_cli_timer(root, "build", edit), create_cli_timer(root, "build", commit_edit)
    )
    result = f"{commit_seconds:.2f} s; after an edit {edit_seconds:.2f} s"
    yield f"{label}, `build` after a commit to one entry", result, "no slower than after an edit"
    commit_edit()
    old_times = _read_modification_times(root / "site")
    time_command([EXECUTABLE, "build"], root)
    new_times = _read_modification_times(root / "site")
    written_count = len(new_times.items() - old_times.items())
    yield f"{label}, files rewritten by that commit", f"{written_count:,} of {len(new_times):,}", "at most 25"


def _read_modification_times(directory: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in directory.rglob("*") if path.is_file()}


def _measure_check_status_and_api(root: Path, label: str) -> Iterator[Row]:
    edit = _create_edit_functions(root)["a condition"]
    check, status = measure_interleaved(3, *(create_cli_timer(root, command, edit) for command in ("check", "status")))
    yield f"{label}, `check` and `status` after one edit", f"{check:.2f} s and {status:.2f} s", "no slower than `build`"
    (api_seconds,) = measure_interleaved(3, create_api_timer(root, edit))
    yield f"{label}, `api.build` after one edit", f"{api_seconds:.2f} s", ""


def measure_heavier_projects(work_directory: Path, seed: int) -> Iterator[Row]:
    """Yield rows for projects that are more expensive than those with a performance target."""
    root, label = (
        _create_project(work_directory, 20_000, seed),
        "20,000 reviewed entries with aliases and links by title",
    )
    generators.convert_to_title_links(root)
    time_command([EXECUTABLE, "review", "--by", "Benchmark", *(f"e{number}" for number in range(20_000))], root)
    yield _measure_cold_and_incremental(root, label)
    root = _create_project(work_directory, 5_000, seed)
    generators.add_expensive_features(root, seed)
    yield _measure_cold_and_incremental(root, "5,000 entries with involved terms, a cited file each and shared errata")


def _measure_cold_and_incremental(root: Path, label: str) -> Row:
    generators.commit_all(root)
    cold_seconds = create_cli_timer(root, "build", partial(delete_outputs, root))()
    (build,) = measure_interleaved(3, create_cli_timer(root, "build", _create_edit_functions(root)["a condition"]))
    return f"{label}, cold and after one edit", f"{cold_seconds:.1f} s and {build:.2f} s", ""


def measure_commands(work_directory: Path, seed: int) -> Iterator[Row]:
    """Yield rows for the commands that no other benchmark times. Each runs once, after a build."""
    roots = [_create_project(work_directory, entry_count, seed) for entry_count in (20, 5_000)]
    for root in roots:
        time_command([EXECUTABLE, "build"], root)
    for command in (
        ["publish", "--to", "../published-{}"],
        ["status", "e1"],
        ["status", "--since", "HEAD"],
        ["review", "e1", "--by", "Benchmark"],
        ["pin"],
        ["new", "An entry"],
        ["schema"],
    ):
        small_seconds, large_seconds = (
            time_command([EXECUTABLE, *(argument.format(root.name) for argument in command)], root) for root in roots
        )
        name = " ".join(command[:2] if command[0] in ("publish", "status") else command[:1]).replace("e1", "ID")
        yield f"`{name}`, 20 and 5,000 entries", f"{small_seconds:.2f} s and {large_seconds:.2f} s", ""
    yield "`init`", f"{time_command([EXECUTABLE, 'init', 'started'], work_directory):.2f} s", ""
