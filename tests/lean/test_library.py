"""Compare the source parser with the compiled modules of Lean's standard library.

Set LEAN_LIBRARY_STRIDE=1 to compare every file, and pass -s to see the counts.
"""

import json
import os
import random
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from encyclopedia.read.lean.source import parse_theorems
from encyclopedia.read.lean.tokens import match_brackets, tokenize_lean

STRIDE = int(os.environ.get("LEAN_LIBRARY_STRIDE", "40"))


class CompiledTheorem(NamedTuple):
    """A theorem as Lean compiled it. `line` and `column` locate its `theorem` keyword."""

    constant_index: int
    name: str
    line: int
    column: int
    binders: list[str]


class CompiledModule(NamedTuple):
    text: str
    dependencies: list[list[int]]
    theorems: list[CompiledTheorem]


@pytest.fixture(scope="module")
def library_modules(toolchain_directory):
    paths = {}
    for root in (toolchain_directory / "src/lean", toolchain_directory / "src/lean/lake"):
        for path in root.rglob("*.lean"):
            module = path.relative_to(root).with_suffix("")
            if (toolchain_directory / "lib/lean" / module).with_suffix(".olean").exists():
                paths[".".join(module.parts)] = path
    oracle_command = ["lean", "--run", str(Path(__file__).with_name("Oracle.lean")), *sorted(paths)[::STRIDE]]
    modules = {}
    for name, dependencies, theorem_rows in map(json.loads, subprocess.check_output(oracle_command).splitlines()):
        text = paths[name].read_text(encoding="utf-8")
        modules[name] = CompiledModule(
            text,
            dependencies,
            sorted(find_declared_theorems(text.split("\n"), theorem_rows), key=lambda theorem: theorem.line),
        )
    return modules


def find_declared_theorems(lines, theorem_rows):
    """Yield the theorems declared with the `theorem` keyword, which excludes instances, fields and generated ones."""
    for index, name, line, column, binders in theorem_rows:
        for keyword_line, preceding_text in (
            (line, lines[line - 1][:column]),
            (line - 1, lines[line - 2] + lines[line - 1][:column]),
        ):
            if keyword := re.search(r"\btheorem\s+\Z", preceding_text):
                yield CompiledTheorem(index, name, keyword_line, keyword.start(), binders)
                break


def test_theorem_names_and_lines_match_lean(library_modules):
    expected = {
        (name, theorem.name, theorem.line) for name, module in library_modules.items() for theorem in module.theorems
    }
    parsed_theorems = [
        (name, theorem) for name, module in library_modules.items() for theorem in parse_theorems(module.text)
    ]
    actual = {(name, theorem.name, theorem.line) for name, theorem in parsed_theorems}
    print(f"{len(library_modules)} files, {len(expected)} theorems, {len(actual)} read, {len(actual & expected)} agree")
    assert len(expected) > 100
    assert (sorted(expected - actual), sorted(actual - expected)) == ([], [])
    # The library declares Lean's axioms, and has no other incomplete proof.
    assert [
        theorem
        for _, theorem in parsed_theorems
        if theorem.incomplete_reason and "uses the axiom" not in theorem.incomplete_reason
    ] == []


def list_context_names(theorem):
    """Return the names that the `variable` command of `theorem.context` binds, with "inst" for an anonymous one."""
    tokens = tokenize_lean(theorem.context)
    closers, index, names = match_brackets(tokens), 1, []
    while index in closers:
        binder = theorem.context[tokens[index].start : tokens[closers[index]].end]
        match = re.match(r"\[([^\s(]+) : |[({⦃]([^:)}⦄]+)", binder)
        names += (match[1] or match[2]).split() if match else ["inst"]
        index = closers[index] + 1
    return names


def test_context_variables_are_binders_of_the_compiled_theorem(library_modules):
    results = []
    for module in library_modules.values():
        binders = {theorem.name: theorem.binders for theorem in module.theorems}
        for theorem in parse_theorems(module.text):
            if theorem.context:
                remaining = iter(binders[theorem.name])
                results.append(all(name in remaining for name in list_context_names(theorem) if name != "inst"))
    print(f"{len(results)} theorems have a context, {sum(results)} agree")
    assert sum(results) > 0.97 * len(results) > 0


def find_transitive_dependents(dependencies, start_indexes):
    dependent_indexes = set(start_indexes)
    while new_indexes := {
        index
        for index, used_indexes in enumerate(dependencies)
        if index not in dependent_indexes and dependent_indexes.intersection(used_indexes)
    }:
        dependent_indexes |= new_indexes
    return dependent_indexes


def test_inserted_sorry_propagates_as_in_lean(library_modules):
    expected, actual = set(), set()
    for name, module in library_modules.items():
        rng = random.Random(name)
        modified_theorems = [theorem for theorem in module.theorems if rng.random() < 0.05]
        if not modified_theorems or re.search(r"^axiom ", module.text, re.MULTILINE):
            continue
        lines = module.text.split("\n")
        for theorem in modified_theorems:
            line = lines[theorem.line - 1]
            lines[theorem.line - 1] = line[: theorem.column] + re.sub(
                r"theorem\s+\S+", r"\g<0> sorry", line[theorem.column :], count=1
            )
        incomplete_reasons = {theorem.name: theorem.incomplete_reason for theorem in parse_theorems("\n".join(lines))}
        dependent_indexes = find_transitive_dependents(
            module.dependencies,
            [
                theorem.constant_index
                for theorem in modified_theorems
                if incomplete_reasons.get(theorem.name) == "uses sorry"
            ],
        )
        unmodified_theorems = [theorem for theorem in module.theorems if theorem not in modified_theorems]
        expected |= {
            (name, theorem.name) for theorem in unmodified_theorems if theorem.constant_index in dependent_indexes
        }
        actual |= {(name, theorem.name) for theorem in unmodified_theorems if incomplete_reasons[theorem.name]}
    match_count = len(actual & expected)
    print(f"{len(expected)} theorems inherit a sorry, {len(actual)} are reported, {match_count} agree")

    assert match_count > 0.9 * len(actual)
    assert match_count > 0.6 * len(expected)
