"""Site search, tested in Chromium."""

import gzip
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random

import pytest
from harness import Project, format_entry_toml, require_dependency
from playwright.sync_api import expect

from encyclopedia.render.search.terms import create_exact_name_term, extract_search_terms, get_shard_index

AXE_SCRIPT = Path(__file__).parents[2] / ".ci/tools/node_modules/axe-core/axe.min.js"
LEAN_SOURCE = (
    "namespace Measures\ntheorem f1_le_mean : 1 = 1 := rfl\ntheorem boundedAbove : 2 = 2 := rfl\nend Measures\n"
)
INJECTED_HTML = "<img src=x onerror=alert(1)>"
NOTES = {
    "deep/er/start": "# Start\n\nA beginning.",
    "noisy": "# Precision and more precision\n\n" + "Precision is precision. " * 20,
    "topics": "---\ntitle: Topics\ntags: [zoology]\ndescription: About quokkas.\n---\nSome.\n\n## Marsupials\n\nMore.",
    "passing": "# Passing\n\nMarsupials and zoology come up here.",
    "accents": "# Bounds\n\nThe ﬁrst… Straße, then the Cramér–Rao bound.",
    "cpp": "# Templates\n\nWritten in C++.",
    "csharp": "# Delegates\n\nWritten in C#.",
    "korean": "# 평가\n\n분류기의 정밀도는 높다. 기계 학습 모델은 GPU에서 값이 크다.",
    "japanese": "# 指標\n\n適合率は予測の正しさを測るデータです。",
    "chinese": "# 度量\n\n召回率衡量找到了多少正例。",
    "apart": "# Apart\n\nA fox. " + "Other words go here. " * 12 + "Red.",
    "together": "# Together\n\n" + "Other words go here. " * 14 + "A red fox sleeps.",
    "sum": "# ∑\n\nAdding.",
    "resume": "# Resume\n\nResume, resume.",
    "cv": "# Résumé\n\nA life.",
    "50% a#b": f"---\ntitle: '{INJECTED_HTML}'\n---\nHostile `{INJECTED_HTML}` and `</script>`.",
    "distance": "# Mahalanobis distance\n\nIt whitens the heteroscedastic residuals.",
    "matrix": "# Confusion matrix\n\nOne criterion, and several vertices.",
    "british": "# Normalisation\n\nThe colour of a labelled neighbour is centred.",
    "american": "# Habits\n\nWe analyze gray fibers and their behavior.",
    "hyphens": "# Plans\n\nA non-linear preregistration.",
    "symbols": "# Levels\n\nTake $\\alpha$, kappa, $F_2$, $\\Delta t$ and $\\nabla g$ to infinity.",
    "persian": "# Persian\n\nیادگیری کتاب\u200cها ۱۳۹۹",
    "quiet": "---\nunlisted: true\n---\nHush.",
    **{f"herd/{n}": f"# Animal {n}\n\nA gnu. " + "Grass grows. " * 300 for n in range(23)},
}


@pytest.fixture(scope="module")
def site_directory(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("search") / "my project")
    project.write_file("map.toml", '[[row]]\ntsk = "interest factor"\nentries = "ten"\n')
    project.write_file("M.lean", LEAN_SOURCE)
    project.write_file(
        "LEDGER.md", "| ID | Claim | Class |\n|---|---|---|\n| GO-1 | One. | [proved] |\n| GO-10 | Ten. | [proved] |\n"
    )
    project.write_file("chapters/ch01.md", "# One\n\nText.\n")
    project.write_file(
        "entries.toml",
        '[repos]\nbook = "."\n[book]\ntitle = "B"\nrepo = "book"\nledger = "book/LEDGER.md"\n\n'
        '[site]\nconcordance = "map.toml"\n'
        + format_entry_toml(
            "ppv-1", 'aliases = ["Hit quality"]', title="Precision", definition="The share of true alarms."
        )
        + format_entry_toml("f1", 'lean = "book:M.lean"', 'ledger = ["GO-1"]', "strict = false", title="F-score")
        + format_entry_toml("ten", 'ledger = ["GO-10"]', "strict = false"),
    )
    for name, text in NOTES.items():
        project.write_file(f"notes/{name}.md", text + "\n")
    project.run_command("build")
    return project.site_directory


@pytest.fixture
def page(browser, site_directory):
    page, errors = browser.new_page(), []
    page.set_default_timeout(10_000)
    page.on("pageerror", errors.append)
    page.goto((site_directory / "deep/er/start.html").as_uri())
    yield page
    page.close()
    assert not errors


def search_hits(page, query):
    return page.evaluate("(query) => encyclopedia.search(query)", query)["hits"]


def search_addresses(page, query):
    return [hit["address"] for hit in search_hits(page, query)]


def locate_search_box(page):
    return page.get_by_role("combobox", name="Search")


def test_best_match_is_ranked_first(page):
    expected_first_hits = {
        "precision": "ppv-1",
        "  PRECISION ": "ppv-1",
        "preci": "ppv-1",
        "d": "csharp",
        "hit quality": "ppv-1",
        "ppv-1": "ppv-1",
        "fscore": "f1",
        "alarm": "ppv-1",
        "shares": "ppv-1",
        "zoology": "topics",
        "marsupials": "topics",
        "quokkas": "topics",
        "le_mean": "f1",
        "Measures.f1_le_mean": "f1",
        "above": "f1",
        "GO-1": "f1",
        "GO-10": "ten",
        "cramer-rao": "accents",
        "strasse": "accents",
        "resume": "resume",
        "résumé": "cv",
        "∑": "sum",
        "red fox": "together",
    }
    assert {query: search_addresses(page, query)[0] for query in expected_first_hits} == expected_first_hits


def test_query_returns_exactly_the_matching_pages(page):
    expected_hits = {
        "C++": ["cpp"],
        "c#": ["csharp"],
        "fox sleeps": ["together"],
        **{
            query: ["korean"]
            for query in ("정밀도", "정밀도를", "분류기", "기계학습", "gpu를", "값은", "모델의 정밀도")
        },
        **{query: ["japanese"] for query in ("適合率", "適合率とは", "予測", "ﾃﾞｰﾀ")},
        **{query: ["chinese"] for query in ("召回率", "正例", "召", "例")},
        **{query: [] for query in ("fox gnu", "partial bounds", "hush", "재현율", "", "(*", "constructor", "\\")},
    }
    assert {query: search_addresses(page, query) for query in expected_hits} == expected_hits


def test_variants_match_without_correction(page):
    expected_hits = {
        "matrices": ("matrix", []),
        "criteria": ("matrix", ["criterion"]),
        "vertex": ("matrix", ["vertices"]),
        "normalization": ("british", []),
        "color labeled neighbors centered": ("british", ["colour", "labelled", "neighbour", "centred"]),
        "analyse grey fibres behaviour": ("american", ["analyze", "gray", "fibers", "behavior"]),
        "nonlinear": ("hyphens", ["non-linear"]),
        "pre-registration": ("hyphens", ["preregistration"]),
        "alpha": ("symbols", ["α"]),
        "κ": ("symbols", ["kappa"]),
        "F2": ("symbols", ["F_2"]),
        "nabla delta": ("symbols", ["Δ", "∇"]),
        "∞": ("symbols", ["infinity"]),
        "يادگيري": ("persian", ["یادگیری"]),
        "كتابها 1399": ("persian", ["کتاب\u200cها", "۱۳۹۹"]),
        "interest factor": ("ten", ["interest", "factor"]),
    }
    for query, expected_hit in expected_hits.items():
        result = page.evaluate("(query) => encyclopedia.search(query)", query)
        assert [(hit["address"], hit["excerpt"][1::2]) for hit in result["hits"]] == [expected_hit], query
        assert "correctedQuery" not in result, query


def test_typo_is_corrected_only_if_the_query_has_no_results(page):
    expected_corrections = {
        "precison": "Precision",
        "rpecision": "Precision",
        "mahalonobis": "mahalanobis",
        "nahalanobis": "mahalanobis",
        "confusion matirx": "Confusion matrix",
        "whitens heteroskedastik": "whitens heteroscedastic",
        **dict.fromkeys(("precisio", "animal 77", "GO-11", "fix", "xylophone", "gnu mahalonobis", "husk")),
    }
    script = "async (query) => (await encyclopedia.search(query)).correctedQuery"
    assert {query: page.evaluate(script, query) for query in expected_corrections} == expected_corrections
    locate_search_box(page).fill("precison")
    expect(page.locator(".search").get_by_role("status")).to_have_text(
        "Nothing found for “precison”. Showing 2 results for “Precision”."
    )
    expect(page.get_by_role("option").first).to_contain_text("The share of true alarms.")


def test_exact_title_shows_its_definition_and_volume(browser, project):
    project.write_file("entries.toml", '[repos]\nbook = "."\n')
    for volume in ("Alps", "Beach"):
        project.write_file(
            f"volumes/{volume}.toml",
            f'[volume]\ntitle = "{volume}"\nrepo = "book"\nchapters = []\n'
            + format_entry_toml(
                volume.lower(), 'conditions = ["Drift is slow."]', title="Drift", definition="A change."
            ),
        )
    project.run_command("build")
    with browser.new_page() as page:
        page.goto((project.site_directory / "alps.html").as_uri())
        locate_search_box(page).fill("drift")
        expect(page.get_by_role("option")).to_have_count(2)
        assert sorted(page.get_by_role("option").all_text_contents()) == [
            f"Drift concept · {volume} A change." for volume in ("Alps", "Beach")
        ]


def test_result_shows_its_definition_only_if_its_title_has_every_query_word(browser, project):
    entry_toml = format_entry_toml(
        "m", 'conditions = ["Drift is slow."]', title="Genetic drift", definition="A change."
    )
    project.write_file("entries.toml", entry_toml)
    project.run_command("build")
    with browser.new_page() as page:
        page.goto((project.site_directory / "m.html").as_uri())
        assert "".join(search_hits(page, "drift")[0]["excerpt"]) == "A change."
        assert "Drift is slow." in "".join(search_hits(page, "drift slow")[0]["excerpt"])


def test_back_restores_the_query_until_the_results_are_closed(page, site_directory):
    locate_search_box(page).fill("fox")
    page.keyboard.press("Enter")
    page.wait_for_url(lambda url: "start" not in url)
    expect(locate_search_box(page)).to_have_value("")
    page.go_back()
    expect(locate_search_box(page)).to_have_value("fox")
    expect(page.get_by_role("option")).to_have_count(2)
    page.keyboard.press("Escape")
    page.reload()
    expect(locate_search_box(page)).to_have_value("")


def test_excerpts_highlight_the_original_spelling(page):
    expected_highlights = {
        "strasse cramer": ["Straße", "Cramér"],
        "정밀도를": ["정밀도"],
        "le_mean": ["le_mean"],
        "above": ["Above"],
    }
    assert {query: search_hits(page, query)[0]["excerpt"][1::2] for query in expected_highlights} == expected_highlights
    excerpt = "".join(search_hits(page, "sleeps")[0]["excerpt"])
    assert excerpt.startswith("…") and excerpt.endswith("A red fox sleeps.") and len(excerpt) < 200


def test_python_and_javascript_extract_the_same_terms(page):
    rng = Random(1)
    alphabet = "aZ09 +#_-.'éÉ\u0301ßẞİıΣςЙё정밀\u1100\u1161がｶﾞー々〆・学𠮷กั้हिشَ１＋ﬁ²…—\xad😀\ufe0f"
    texts = ["".join(rng.choices(alphabet, k=rng.randrange(1, 12))) for _ in range(2000)]
    # Blocks that have not changed for many versions of Unicode, so that the two languages' tables agree.
    blocks = (
        (0x21, 0x530),
        (0x620, 0x700),
        (0x900, 0x980),
        (0x1E00, 0x20A0),
        (0x2100, 0x2300),
        (0x3001, 0x3100),
        (0xFF01, 0xFFA0),
    )
    texts += [f"a{chr(code_point)}b" for block in blocks for code_point in range(*block)]
    javascript_results = page.evaluate("(texts) => Promise.all(texts.map(encyclopedia.search.terms))", texts)
    for text, javascript_terms in zip(texts, javascript_results, strict=True):
        assert javascript_terms == [
            [term, get_shard_index(term)] for term in [*extract_search_terms(text), create_exact_name_term(text)]
        ], ascii(text)


def test_only_required_index_files_are_loaded(page):
    requested_names = []
    page.on("request", lambda request: requested_names.extend(re.findall(r"/special/search/(.+)\.js", request.url)))
    page.reload()
    assert not requested_names
    preview_script = "(address) => encyclopedia.preview(address)"
    assert page.evaluate(preview_script, "ppv-1") == {
        "title": "Precision",
        "kind": "concept",
        "summary": "The share of true alarms.",
    }
    assert [name.partition("-")[0] for name in requested_names] == ["index", "pages"]
    search_addresses(page, "alarms")
    assert set(requested_names[2:]) == {
        "lengths",
        "plurals",
        f"terms-{get_shard_index('alarms')}",
        f"terms-{get_shard_index('=alarms')}",
    }
    assert page.evaluate(preview_script, "50% a#b")["title"] == INJECTED_HTML
    assert page.evaluate(preview_script, "quiet") is None


def test_slash_arrow_and_enter_keys_select_a_result(page, site_directory):
    page.keyboard.press("/")
    page.keyboard.type("precision")
    expect(locate_search_box(page)).to_have_value("precision")
    expect(page.locator(".search").get_by_role("status")).to_have_text("2 results")
    options = page.get_by_role("option")
    for key, selected_index in (("ArrowDown", 1), ("ArrowDown", 0), ("ArrowUp", 1)):
        page.keyboard.press(key)
        expect(options.nth(selected_index)).to_have_attribute("aria-selected", "true")
        expect(locate_search_box(page)).to_have_attribute(
            "aria-activedescendant", options.nth(selected_index).get_attribute("id")
        )
    page.keyboard.press("Enter")
    page.wait_for_url((site_directory / "noisy.html").as_uri())


def test_enter_works_before_the_index_has_loaded(page, site_directory):
    locate_search_box(page).evaluate("(box) => { box.value = 'hit quality'; box.oninput(); box.form.requestSubmit() }")
    page.wait_for_url((site_directory / "ppv-1.html").as_uri())


def test_escape_closes_results_then_clears_query_then_removes_focus(page):
    locate_search_box(page).fill("fox")
    expect(locate_search_box(page)).to_have_attribute("aria-expanded", "true")
    page.keyboard.press("Escape")
    expect(page.get_by_role("listbox")).to_be_hidden()
    expect(locate_search_box(page)).to_have_value("fox")
    page.keyboard.press("Escape")
    expect(locate_search_box(page)).to_have_value("")
    page.keyboard.press("Escape")
    expect(locate_search_box(page)).not_to_be_focused()


def test_results_close_when_the_form_loses_focus(page):
    for move_focus_away in (lambda: page.keyboard.press("Tab"), lambda: page.mouse.click(2, 400)):
        locate_search_box(page).fill("")
        locate_search_box(page).fill("gnu")
        expect(page.get_by_role("listbox")).to_be_visible()
        move_focus_away()
        expect(page.get_by_role("listbox")).to_be_hidden()


def test_empty_result_is_announced_and_enter_does_not_navigate(page):
    initial_url = page.url
    locate_search_box(page).fill("fox")
    expect(page.get_by_role("option")).to_have_count(2)
    page.keyboard.type("/gnu")
    page.keyboard.press("Enter")
    expect(page.locator(".search").get_by_role("status")).to_have_text("Nothing found for “fox/gnu”")
    assert page.url == initial_url


def test_keys_are_ignored_during_ime_composition(page):
    locate_search_box(page).focus()
    page.context.new_cdp_session(page).send(
        "Input.imeSetComposition", {"text": "정밀", "selectionStart": 2, "selectionEnd": 2}
    )
    expect(page.get_by_role("option")).to_have_count(1)
    locate_search_box(page).dispatch_event("keydown", {"key": "Escape", "isComposing": True})
    expect(page.get_by_role("listbox")).to_be_visible()


def test_loading_more_results_preserves_earlier_ones(page):
    locate_search_box(page).fill("gnu")
    options = page.get_by_role("option")
    expect(options).to_have_count(11)
    first_results = options.all_inner_texts()[:10]
    options.last.click()
    expect(options).to_have_count(21)
    page.get_by_role("option", name="More results").click()
    expect(options).to_have_count(23)
    assert options.all_inner_texts()[:10] == first_results


def test_html_in_a_result_is_escaped_and_click_opens_the_page(page, site_directory):
    locate_search_box(page).fill("hostile")
    expect(page.get_by_role("option")).to_contain_text(f"Hostile {INJECTED_HTML} and </script>.")
    assert page.locator(".search-results img").count() == 0
    page.get_by_role("option").click()
    expect(page.locator("h1")).to_have_text(INJECTED_HTML)


def test_results_fit_a_phone_viewport(page):
    page.set_viewport_size({"width": 360, "height": 640})
    locate_search_box(page).fill("gnu")
    expect(page.get_by_role("option")).to_have_count(11)
    results_box = page.locator(".search-results").bounding_box()
    assert (
        results_box["x"] >= 0
        and results_box["x"] + results_box["width"] <= 360
        and results_box["y"] + results_box["height"] <= 640
    )


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_search_has_no_axe_violations(page, scheme):
    require_dependency(AXE_SCRIPT.is_file(), "axe-core is not installed")
    page.emulate_media(color_scheme=scheme)
    page.add_script_tag(path=AXE_SCRIPT)
    for query, expected_status in (("", ""), ("gnu", "23 results"), ("zzz", "Nothing found for “zzz”")):
        locate_search_box(page).fill(query)
        expect(page.locator(".search").get_by_role("status")).to_have_text(expected_status)
        assert page.evaluate("axe.run('.search')")["violations"] == []


def test_search_works_under_a_subpath_after_an_outage_and_a_rebuild(browser, project):
    project.write_file("entries.toml", format_entry_toml("walrus") + format_entry_toml("otter"))
    project.run_command("build")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=project.root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with browser.new_page() as page:
            page.goto(f"http://127.0.0.1:{server.server_port}/site/walrus.html")
            page.context.set_offline(True)
            locate_search_box(page).fill("otter")
            expect(page.locator(".search").get_by_role("status")).to_have_text("Search could not be loaded")
            page.context.set_offline(False)
            assert [hit["url"] for hit in search_hits(page, "otter")] == [page.url.replace("walrus", "otter")]
            project.write_file(
                "entries.toml", format_entry_toml("walrus") + format_entry_toml("beluga") + format_entry_toml("narwhal")
            )
            project.run_command("build")
            assert search_addresses(page, "narwhal") == ["narwhal"]
        server.shutdown()


def test_search_script_and_styles_are_small(site_directory):
    assert sum(len(gzip.compress(file.read_bytes())) for file in site_directory.glob("special/static/search.*")) < 4500
