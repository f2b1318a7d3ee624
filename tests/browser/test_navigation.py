"""Redirects, the 404 page and the tiles of the home page."""

from urllib.parse import unquote, urlsplit

import pytest
from harness import Project, format_entry_toml

ORIGIN = "http://localhost"


@pytest.fixture(scope="module", params=["", "https://example.org/elsewhere/"])
def site_directory(request, tmp_path_factory):
    """Build a site without a `url`, and one whose `url` is not where it is served."""
    project = Project(tmp_path_factory.mktemp("navigation"))
    project.write_file(
        "entries.toml",
        f'[site]\nurl = "{request.param}"\n'
        + format_entry_toml("precision")
        + format_entry_toml("ppv", title="Share of true alarms")
        + "".join(format_entry_toml(f"n{number}", title=f"{number} things") for number in range(120)),
    )
    project.write_file("notes/guide/new-name.md", "---\naliases: [old/name]\n---\n## Second part\n")
    project.run_command("build")
    return project.site_directory


@pytest.fixture
def open_hosted_page(browser, site_directory):
    """Return a function that opens `path` on a mocked static host, which serves the site under `prefix`."""
    page = browser.new_page(viewport={"width": 360, "height": 800})
    errors = []
    page.on("pageerror", lambda error: errors.append(error))

    def open_path(prefix, path, missing_status=404):
        def fulfill_request(route):
            request_path = unquote(urlsplit(route.request.url).path)
            file = site_directory / request_path.removeprefix(prefix).lstrip("/")
            if request_path.startswith(prefix) and file.is_file():
                route.fulfill(path=file)
            else:
                route.fulfill(path=site_directory / "404.html", status=missing_status)

        page.route("**/*", fulfill_request)
        page.goto(ORIGIN + prefix + path, wait_until="commit")
        return page

    yield open_path
    page.close()
    assert errors == []


@pytest.mark.parametrize("suffix", ["", "?q=1#second-part"])
def test_redirect_keeps_query_and_fragment(open_hosted_page, suffix):
    page = open_hosted_page("/book/", f"old/name.html{suffix}")
    page.wait_for_url(f"{ORIGIN}/book/guide/new-name.html{suffix}")
    page.go_back()
    assert page.url == "about:blank"


@pytest.mark.parametrize(
    ("prefix", "path", "missing_status", "expected_address"),
    [
        ("/", "precison.html", 404, "precision"),
        ("/a/b%20c/", "x/y/z/precision-of-tests/", 404, "precision"),
        ("/book/", "100%/PPV.html?q=1#part", 200, "ppv"),
    ],
)
def test_404_page_finds_the_root_and_suggests_a_page(open_hosted_page, prefix, path, missing_status, expected_address):
    page = open_hosted_page(unquote(prefix), path, missing_status)
    assert page.locator("section a").first.get_attribute("href") == f"{ORIGIN}{prefix}{expected_address}.html"
    assert page.get_by_text("Go to the home page").get_attribute("href") == f"{ORIGIN}{prefix}index.html"
    page.get_by_role("combobox").fill("true alarms")
    page.keyboard.press("Enter")
    page.wait_for_url(f"{ORIGIN}{prefix}ppv.html")


def test_tile_label_fits_on_one_line(open_hosted_page):
    label = open_hosted_page("/", "index.html").get_by_text("0–9 and symbols")
    label.page.wait_for_load_state()
    script = (
        "link => { const range = new Range(); range.selectNodeContents(link); return range.getClientRects().length }"
    )
    assert label.evaluate(script) == 1


def test_redirect_to_the_single_page_edition_maps_an_entry_id_to_its_anchor(project, open_page):
    project.write_file("entries.toml", '[redirects]\nall = "special/all"\n' + format_entry_toml("rank"))
    project.run_command("build")
    page = open_page("index", project.site_directory)
    page.goto((project.site_directory / "all.html").as_uri() + "#rank", wait_until="commit")
    page.wait_for_url("**/special/all.html#page:rank")
    assert page.locator(":target").count() == 1


def test_start_of_a_ledger_key_leads_to_its_row(project, open_page):
    rows = "| A-20 | Rank one. | `[proved]` |\n| A-2 (second half) | Rank two. | `[proved]` |\n"
    project.write_file("LEDGER.md", f"| ID | Claim | Class |\n|---|---|---|\n{rows}")
    settings = '[repos]\nbook = "."\n[book]\nledger = "book/LEDGER.md"\n[redirects]\nold = "special/ledger"\n'
    project.write_file("entries.toml", settings + format_entry_toml("rank", 'ledger = ["A-20", "A-2"]'))
    project.run_command("build")
    page = open_page("index", project.site_directory)
    page.goto((project.site_directory / "old.html").as_uri() + "#A-2", wait_until="commit")
    page.wait_for_url("**/special/ledger.html#A-2-second-half")
