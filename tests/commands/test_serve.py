"""The `serve` command, tested as a subprocess with Chromium."""

import re
import signal
import socket
import time
from http.client import HTTPConnection
from pathlib import Path

import pytest
from harness import format_entry_toml

TIMEOUT_SECONDS = 30
LONG_NOTE = "".join(f"Paragraph {number}.\n\n" for number in range(200))


@pytest.fixture
def start_server(spawn_command):
    """Return a function that starts `serve` on a free port and returns (process, port)."""

    def start_and_read_port():
        process = spawn_command("serve", "--port", "0")
        line = next(line for line in process.stdout if line.startswith("Serving"))
        return process, int(re.search(r":(\d+)/", line)[1])

    return start_and_read_port


def fetch_path(port, path, host="localhost"):
    connection = HTTPConnection("127.0.0.1", port, timeout=TIMEOUT_SECONDS)
    connection.request("GET", path, headers={"Host": f"{host}:{port}"})
    with connection.getresponse() as response:
        status_and_body = response.status, response.read().decode()
    connection.close()
    return status_and_body


def wait_until_served(port, path, word):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while word not in fetch_path(port, path)[1]:
        assert time.monotonic() < deadline, f"{path} did not contain {word!r} within {TIMEOUT_SECONDS} s"
        time.sleep(0.03)


def test_only_site_files_are_served_and_only_to_localhost(project, start_server):
    project.write_file("entries.toml", format_entry_toml("a"))
    project.write_file("notes/deep/é b.md", "Text.")
    process, port = start_server()
    site_paths = ("/", "/a", "/a.md?x", "/deep/%C3%A9%20b.html", "/deep")
    assert [fetch_path(port, path)[0] for path in site_paths] == [200, 200, 200, 200, 302]
    for path in (
        "/entries.toml",
        "/.encyclopedia-files",
        "/../site/a.html",
        "/%2e%2e%2fsite/a.html",
        "/a%00",
        "/A.html",
    ):
        status, body = fetch_path(port, path)
        assert status == 404 and "Page not found" in body
    assert fetch_path(port, "/", "example.org")[0] == fetch_path(port, "/", "localhost.example.org")[0] == 403
    process.send_signal(signal.SIGINT)
    assert (process.wait(TIMEOUT_SECONDS), process.stderr.read()) == (130, "")
    assert not project.site_directory.exists()


def test_server_applies_an_edit_of_the_words(project, start_server):
    project.write_file("entries.toml", format_entry_toml("a"))
    _, port = start_server()
    for word in ("zfirst", "zsecond"):
        project.write_file("templates/words.toml", f'section.ledger = "{word}"\nbutton.copied = "{word}"')
        wait_until_served(port, "/a.html", word)
        wait_until_served(port, "/special/static/site.js", word)


def test_port_in_use_is_reported(project):
    project.write_file("entries.toml", format_entry_toml("a"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = str(listener.getsockname()[1])
        assert f"port {port} is taken" in project.run_command("serve", "--port", port, expected_exit_code=1).stderr


def test_server_tracks_new_repositories_commits_and_deleted_entries_file(project, start_server):
    settings = '[site]\nignore = ["diary"]\n[repos]\nlab = { path = "../lab", quote = true }\n'
    project.write_file("entries.toml", '[site]\nignore = ["diary"]\n' + format_entry_toml("a"))
    project.write_file("notes/diary.md", "Mine.")
    project.write_file("../lab/runs.txt", "zfirst\n")
    project.commit_all("../lab")
    process, port = start_server()
    project.write_file("entries.toml", settings + format_entry_toml("a", 'evidence = "lab/runs.txt:1"'))
    wait_until_served(port, "/special/provenance.html", "runs.txt")
    project.write_file("../lab/runs.txt", "zsecond\n")
    wait_until_served(port, "/special/provenance.html", "uncommitted")
    wait_until_served(port, "/special/provenance.html", project.commit_all("../lab"))
    project.run_command("check")
    (project.root / "entries.toml").unlink()
    assert "entries.toml is missing" in process.stderr.readline()
    assert (fetch_path(port, "/a.html")[0], fetch_path(port, "/diary.html")[0]) == (200, 404)
    project.write_file("entries.toml", settings + format_entry_toml("a", definition="zback"))
    wait_until_served(port, "/a.html", "zback")
    assert not (project.root / "encyclopedia.lock").exists()


def test_page_shows_escaped_errors_and_reloads_at_the_same_scroll_position(project, start_server, browser):
    invalid_entry = format_entry_toml("a", 'related = "<b>zbold</b>"')
    project.write_file("entries.toml", invalid_entry)
    project.write_file("notes/long.md", LONG_NOTE)
    _, port = start_server()
    page = browser.new_page()
    page.goto(f"http://127.0.0.1:{port}/long.html")
    assert "<b>zbold</b>" in page.locator("encyclopedia-diagnostics pre").inner_text()
    project.write_file("entries.toml", format_entry_toml("a"))
    page.get_by_text("Paragraph 199.").wait_for()
    page.wait_for_load_state()
    page.evaluate("scrollTo({ top: 1500, behavior: 'instant' })")
    project.write_file("notes/long.md", LONG_NOTE + "zadded\n")
    page.get_by_text("zadded").wait_for()
    page.wait_for_function("Math.abs(scrollY - 1500) < 5")
    theme_stylesheet = Path(__file__).parents[2] / "templates/static/site.css"
    project.write_file("templates/static/site.css", theme_stylesheet.read_bytes() + b"html { --mine: yes }")
    page.wait_for_function("getComputedStyle(document.documentElement).getPropertyValue('--mine') == 'yes'")
    project.write_file("entries.toml", invalid_entry)
    assert "unknown-related" in page.locator("encyclopedia-diagnostics pre").inner_text()
    assert page.get_by_text("zadded").count() == 1


def test_irrelevant_changes_trigger_no_rebuild(project):
    from watchfiles import Change

    from encyclopedia.commands.serve.watcher import WatchSet, compute_watch_set
    from encyclopedia.commands.workspace import Workspace

    project.write_file("entries.toml", format_entry_toml("a"))
    project.run_command("build", "--out", "public")
    project.commit_all()
    workspace = Workspace(project.root)
    watch_set = compute_watch_set(workspace, workspace.load_project(), WatchSet(workspace, ()))
    irrelevant_paths = [
        ".git/refs/heads/main.lock",
        ".encyclopedia/cache.db",
        "site/a.md",
        "public/a.md",
        "notes/a.md~",
    ]
    relevant_paths = [
        ".git/index",
        ".git/HEAD",
        ".git/refs/heads/main",
        "notes/a.md",
        "encyclopedia.lock",
        "figures/a.svg",
    ]
    assert [
        path
        for path in irrelevant_paths + relevant_paths
        if watch_set.is_relevant_change(Change.added, workspace.root / path)
    ] == relevant_paths
    assert not watch_set.is_relevant_change(Change.modified, workspace.root / "train.log")


def test_page_is_not_reloaded_when_another_page_changes(project, start_server, browser):
    project.write_file("entries.toml", "")
    project.write_file("notes/a.md", "One.")
    project.write_file("notes/b.md", "Two.\n\n")
    _, port = start_server()
    page = browser.new_page()
    page.goto(f"http://127.0.0.1:{port}/a.html")
    page.evaluate("window.reloadMarker = true")
    project.write_file("notes/b.md", "Two.\n\n[[nowhere]]")
    page.locator("encyclopedia-diagnostics summary").wait_for()
    assert page.evaluate("window.reloadMarker")


def open_page_with_reload_marker(start_server, browser):
    """Open the page of entry `a` and set `window.reloadMarker`, which a reload clears."""
    page = browser.new_page()
    page.goto(f"http://127.0.0.1:{start_server()[1]}/a.html")
    page.evaluate("window.reloadMarker = true")
    return page


def test_content_updated_without_reload_matches_reloaded_page(project, start_server, browser):
    given = "given = { labels = [1, 0, 1], scores = [0.9, 0.5, 0.2], threshold = 0.5 }"
    example = ["[[entry.example]]", "text = 'Recall is 0.5.'", given, "expect = { recall = 0.5 }"]
    wide_formula = " + ".join("abcdefghijklmnopqrstuvwxyz" * 2)
    project.write_file("entries.toml", format_entry_toml("a"))
    page = open_page_with_reload_marker(start_server, browser)
    for word in ("zfirst", "zsecond"):
        entry_toml = format_entry_toml("a", f"conditions = ['$${wide_formula}$$']", *example, definition=word)
        project.write_file("entries.toml", entry_toml.replace('title = "a"', f'title = "a {word}"'))
        page.get_by_role("heading", name=word).wait_for()
    page.wait_for_function("document.fonts.status == 'loaded'")
    title, main_html = page.title(), page.inner_html("main")
    assert page.evaluate("window.reloadMarker") and "Copy BibTeX</button>" in main_html and "--fit" in main_html
    assert "aria-valuetext" in main_html
    page.reload()
    page.wait_for_function("expected => document.querySelector('main').innerHTML == expected", arg=main_html)
    assert page.title() == title


@pytest.mark.parametrize(
    ("path", "old_content", "new_content"),
    [
        ("templates/html/footer.html", "<script></script>", "<script></script>"),
        ("templates/html/footer.html", "<footer>One</footer>", "<footer>Two</footer>"),
        ("templates/static/site.js", "", ""),
    ],
)
def test_changed_script_or_layout_triggers_a_reload(project, start_server, browser, path, old_content, new_content):
    project.write_file("entries.toml", format_entry_toml("a"))
    project.write_file(path, old_content)
    page = open_page_with_reload_marker(start_server, browser)
    if new_content != old_content:
        project.write_file(path, new_content)
    project.write_file("entries.toml", format_entry_toml("a", definition="zedited"))
    page.get_by_text("zedited").wait_for()
    assert page.evaluate("window.reloadMarker") is None


def test_term_script_loads_only_in_a_book_on_the_same_host(project, start_server, serve_directory, browser, tmp_path):
    project.write_file("entries.toml", format_entry_toml("rate"))
    _, port = start_server()
    (tmp_path / "book").mkdir()
    book_url = serve_directory(tmp_path / "book")
    paths = ("special/terms.js", "special/static/search.js")
    tags = "".join(f'<script src="http://127.0.0.1:{port}/{path}"></script>' for path in paths)
    (tmp_path / "book/index.html").write_text(f"{tags}<p>rates")
    project.replace_in_file("entries.toml", "Something", "Anything")
    wait_until_served(port, "/special/terms.js", "Anything")
    with browser.new_page() as page:
        blocked_paths = []
        page.on("requestfailed", lambda request: blocked_paths.append(request.url.split("/", 3)[3]))
        page.goto(book_url)
        assert page.get_attribute("a", "aria-description") == "Anything."
        assert blocked_paths == ["special/static/search.js"]
        page.goto(book_url.replace("127.0.0.1", "localhost"))
        assert page.locator("a").count() == 0 and "special/terms.js" in blocked_paths
