"""Time `pdf` on a small and a large project."""

import sys
import tempfile
from pathlib import Path

import pikepdf

from benchmarks import generators
from benchmarks.timing import time_command


def measure_pdf(wiki: Path) -> list[tuple[str, str, str]]:
    """Return (work, result, target) rows for 20 generated entries and for the project `wiki`."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        small_root, output_path = Path(temporary_directory, "entries"), Path(temporary_directory, "book.pdf")
        generators.generate_entries(small_root, 20, 1)
        rows = []
        for name, root in (("20 entries", small_root), ("Wiki", wiki)):
            seconds = time_command([sys.executable, "-m", "encyclopedia", "pdf", "--out", str(output_path)], root)
            with pikepdf.open(output_path) as pdf:
                page_count = len(pdf.pages)
            rows.append(
                (
                    f"{name}, `pdf`",
                    f"{seconds:.1f} s for {page_count:,} pages; {seconds / page_count * 1000:.0f} ms a page",
                    "",
                )
            )
    return rows
