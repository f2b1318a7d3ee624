"""The Lean project of the book."""

from pathlib import Path

import pytest

from encyclopedia.read.lean.source import parse_theorems
from encyclopedia.read.lean.verification import get_lean_version

BOOK_LEAN_DIRECTORY = Path(__file__).parents[2] / "book/lean"


def test_library_imports_every_file_and_all_proofs_are_complete():
    files = sorted((BOOK_LEAN_DIRECTORY / "Measures").glob("*.lean"))
    assert (BOOK_LEAN_DIRECTORY / "Measures.lean").read_text().splitlines() == [
        f"import Measures.{file.stem}" for file in files
    ]
    assert {
        theorem.incomplete_reason for file in files for theorem in parse_theorems(file.read_text(encoding="utf-8"))
    } == {""}


@pytest.mark.usefixtures("toolchain_directory")
def test_installed_lean_version_matches_the_toolchain_file():
    assert (
        BOOK_LEAN_DIRECTORY / "lean-toolchain"
    ).read_text().strip() == f"leanprover/lean4:v{get_lean_version(BOOK_LEAN_DIRECTORY)}"
