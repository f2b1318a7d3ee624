"""Accessibility, HTML validity and page size."""

import gzip
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from harness import require_dependency

NODE_MODULES = Path(__file__).parents[2] / ".ci/tools/node_modules"
INSTALL_HINT = "run `npm install --prefix .ci/tools --ignore-scripts axe-core vnu-jar`"
AUDIT_SCRIPT = """async () => (await axe.run({resultTypes: ["violations"], preload: false})).violations.flatMap(
    rule => rule.nodes.map(node => `${rule.id}: ${node.html.slice(0, 120)} ${node.failureSummary}`))"""
PAGE_ADDRESSES = [
    "sorting",
    "guide/fieldwork",
    "index",
    "special/status",
    "special/letters",
    "special/concordance",
    "special/chapters",
    "404",
]


def require_node_tool(path):
    require_dependency((NODE_MODULES / path).is_file(), f"{path} is not installed: {INSTALL_HINT}")
    return NODE_MODULES / path


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_pages_have_no_axe_violations(open_page, specimen_project, scheme, width):
    axe_source = require_node_tool("axe-core/axe.min.js").read_text(encoding="utf-8")
    page = open_page("index", width=width, color_scheme=scheme)
    violations = []
    for address in [
        *PAGE_ADDRESSES,
        *(["special/all", "tossing"] if scheme == "light" else ["storage", "special/ledger"]),
    ]:
        page.goto((specimen_project.site_directory / f"{address}.html").as_uri())
        page.evaluate("document.fonts.ready")
        page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
        page.evaluate(axe_source)
        violations += [f"{address}: {violation}" for violation in page.evaluate(AUDIT_SCRIPT)]
    assert not violations, "\n".join(violations)


def test_every_page_is_valid_html(specimen_project):
    jar, java = (
        require_node_tool("vnu-jar/build/dist/vnu.jar"),
        require_dependency(shutil.which("java"), "Java is not on PATH"),
    )
    pages = sorted(specimen_project.site_directory.rglob("*.html"))
    command = [java, "-Xss8m", "-XX:TieredStopAtLevel=1", "-jar", jar, "--errors-only", *pages]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_largest_entry_is_under_60_kb_including_text_fonts(open_page):
    page, requested_files = open_page("sorting"), set()
    page.on("request", lambda request: requested_files.add(Path(url2pathname(urlsplit(request.url).path))))
    page.reload()
    page.evaluate("document.fonts.ready")
    sizes = {file.name: len(gzip.compress(file.read_bytes())) for file in requested_files}
    del sizes["latinmodern-math.woff2"]
    assert {"sorting.html", "site.css", "site.js", "search.js", "serif-regular.woff2"} <= sizes.keys()
    assert sum(sizes.values()) < 60_000, sizes
