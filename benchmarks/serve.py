"""Measure the latency from saving a file until a real browser shows the new text."""

import re
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median

lazy from playwright.sync_api import sync_playwright

from benchmarks import generators
from benchmarks.timing import EXECUTABLE, Row
from encyclopedia.read.browser import find_browser

SAVE_COUNT = 9
# The page records the time itself, which excludes the driver's polling delay.
_RECORD_PAINT_TIME = """window.paintedAt = {};
addEventListener("DOMContentLoaded", () => {
  const recordTime = () => {
    const save = document.body.textContent.match(/Save number (\\d+)/)?.[1];
    requestAnimationFrame(() => setTimeout(() => (paintedAt[save] ??= Date.now())));
  };
  new MutationObserver(recordTime).observe(document.querySelector("main"), { childList: true });
  recordTime();
});"""


def measure_serve(wiki: Path, work_directory: Path, seed: int) -> Iterator[Row]:
    notes = sorted((wiki / "notes").rglob("*.md"), key=lambda file: (file.stat().st_size, file))
    note = notes[len(notes) // 2]
    address = note.relative_to(wiki / "notes").with_suffix(".html").as_posix()
    latency_ms, rebuild_ms = _measure_save_latency(wiki, address, note, _append_paragraph)
    yield "Save to updated page under `serve`", f"{latency_ms:.0f} ms", "under 150 ms"
    yield "The whole rebuild that follows it", f"{rebuild_ms:.0f} ms", ""
    generators.write_file(wiki / "templates/html/footer.html", "<script></script>")
    latency_ms, _ = _measure_save_latency(wiki, address, note, _append_paragraph)
    yield (
        "The same save, where a script of the project's calls for a full reload",
        f"{latency_ms:.0f} ms",
        "under 150 ms",
    )
    for entry_count in (20, 5_000):
        root = work_directory / f"entries-{entry_count}"
        generators.generate_entries(root, entry_count, seed)
        latency_ms, _ = _measure_save_latency(root, "e0.html", root / "entries.toml", _prefix_first_definition)
        yield f"Saving a definition, among {entry_count:,} entries", f"{latency_ms:.0f} ms", ""


def _append_paragraph(text: str, marker: str) -> str:
    return f"{text}\n\n{marker}\n"


def _prefix_first_definition(text: str, marker: str) -> str:
    return text.replace("definition = '", f"definition = '{marker} ", 1)


def _measure_save_latency(
    root: Path, address: str, file: Path, insert_marker: Callable[[str, str], str]
) -> tuple[float, float]:
    latencies, rebuild_times = time_saves(root, address, file, insert_marker)
    return median(latencies), median(rebuild_times)


def time_saves(
    root: Path, address: str, file: Path, insert_marker: Callable[[str, str], str], options: Sequence[str] = ()
) -> tuple[list[float], list[float]]:
    """Return the milliseconds from each save of `file` until the page at `address` updates, and of each rebuild.

    `options` are passed to `serve`. `file` is restored afterwards.
    """
    command = [EXECUTABLE, "serve", "--port", "0", *options]
    with (
        sync_playwright() as playwright,
        subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server,
    ):
        try:
            url = next(match[0] for line in server.stdout if (match := re.search(r"http://\S+", line)))
            page = playwright.chromium.launch(executable_path=find_browser(), args=["--disable-quic"]).new_page()
            page.add_init_script(_RECORD_PAINT_TIME)
            page.goto(url + address)
            text, latencies, rebuild_times = file.read_text(encoding="utf-8"), [], []
            for number in range(SAVE_COUNT):
                time.sleep(1)
                save_time = time.time()
                generators.write_file(file, insert_marker(text, f"Save number {number}."))
                paint_time = page.wait_for_function(f"window.paintedAt?.[{number}]", polling=100)
                latencies.append(paint_time.json_value() - save_time * 1000)
                rebuild_times.append(int(re.search(r"([\d,]+) ms", server.stdout.readline())[1].replace(",", "")))
        finally:
            server.terminate()
    generators.write_file(file, text)
    return latencies, rebuild_times
