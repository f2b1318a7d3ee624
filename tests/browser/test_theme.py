"""Theme output: page content in HTML and Markdown, layout, figures and the template sandbox."""

import re

import pytest
from harness import format_entry_toml

from encyclopedia.model.example_results import ThresholdPoint, ThresholdSweep
from encyclopedia.model.sections import BODY_SECTIONS
from encyclopedia.render.markdown_layout import normalize_blank_lines
from encyclopedia.render.plots.curves import render_sweep_curves

STATE_PHRASES = {
    "sorting": [
        "Checked by computation",
        "Not checked",
        "recomputing gives 0.6",
        "agrees with the metric",
        "does not read",
        "changed since it was cited",
        "deleted since it was cited",
        "so it is suspect",
        "Not found in the cited lines: 48 percent",
        "1 measurement has a number not in its source",
        "1 proof is incomplete",
        "1 related claim has no clear verdict",
        "1 related claim is recorded as false",
        "1 kind of change is recorded as affecting the result",
        "1 correction is recorded",
        "Not proved: uses sorry",
        "Lean has not checked it",
        "accepted the proof",
        "0.857",
    ],
    "grading": ["The review is current"],
    "yield": ["the page has changed since"],
    "storage": ["Some records could not be read", "may not cover later changes"],
    "tossing": ["This entry has been retired"],
    "guide/fieldwork": ["the page has changed since"],
}


def list_attribute_values(page, name, **required_attributes):
    return [attrs[name] for _, attrs in page.start_tags if required_attributes.items() <= attrs.items()]


@pytest.mark.parametrize("address", STATE_PHRASES)
def test_each_state_is_described_in_html_and_markdown(specimen_project, address):
    for text in (specimen_project.read_page(address).text, specimen_project.read_file(f"site/{address}.md")):
        assert [phrase for phrase in STATE_PHRASES[address] if phrase not in text] == []


def test_entry_fields_and_sections_are_in_order(specimen_project):
    page = specimen_project.read_page("yield")
    markdown_rows = re.findall(r"(?m)^- \*\*([\w ]*)\.\*\*", specimen_project.read_file("site/yield.md"))
    expected_rows = ["Definition", "Caution", "Example", "Prior art", "Status"]
    assert re.findall("<dt>(.*?)</dt>", page.html) == markdown_rows == expected_rows
    assert list(page.sections) == [
        section.title for key, section in BODY_SECTIONS.items() if not section.is_optional or key.value == "history"
    ]
    assert page.sections["Ledger"] == "none"
    assert specimen_project.read_page("storage").sections["Failures and corrections"] == "not available"


def test_status_shared_by_several_theorems_is_rendered_once(project):
    project.write_file("lab/A.lean", "theorem a : True := trivial\ntheorem b : True := trivial\n")
    project.write_file("entries.toml", '[repos]\nlab = "lab"\n' + format_entry_toml("m", 'lean = "lab:A.lean"'))
    for text in (project.build_and_read_page("m").text, project.read_file("site/m.md")):
        assert text.count("Lean has not checked it") == 1


def test_long_refutation_is_rendered_once(project):
    project.write_file(
        "lab/L.md", f"| ID | Claim | Class |\n|---|---|---|\n| A-1 | It holds. | [refuted] {'sadly ' * 40} |\n"
    )
    project.write_file("lab/chapters/ch01.md", "# One\n")
    book_settings = '[repos]\nlab = "lab"\n[book]\ntitle = "B"\nrepo = "lab"\nledger = "lab/L.md"\n'
    project.write_file("entries.toml", book_settings + format_entry_toml("m", 'ledger = ["A-1"]', "strict = false"))
    page = project.build_and_read_page("m")
    assert page.sections["Ledger"] == "1 related claim failed, wholly or in part. See Failures and corrections."
    assert page.text.count("sadly") == page.sections["Failures and corrections"].count("sadly") == 40


def test_no_link_is_broken_and_every_page_has_the_notice(specimen_project):
    assert specimen_project.find_broken_links() == []
    pages = [path for path in specimen_project.read_output_files() if path.endswith(".html")]
    assert set(pages) <= set(specimen_project.find_output_files_containing("The records here are made up."))


def test_hidden_pages_have_noindex_and_others_a_canonical_url(specimen_project):
    hidden_addresses = {"404", "guide/hidden", "special/all", "tossing", "winnowing"}
    assert set(specimen_project.find_output_files_containing('content="noindex"')) == {
        f"{address}.html" for address in hidden_addresses
    }
    page, url = specimen_project.read_page("guide/fieldwork"), "https://example.org/seeds/guide/fieldwork.html"
    assert (
        list_attribute_values(page, "href", rel="canonical")
        == list_attribute_values(page, "content", property="og:url")
        == [url]
    )


def test_404_page_links_home_without_a_script_and_has_no_subresource_urls(specimen_project, project):
    project.write_file("entries.toml", format_entry_toml("m"))
    with_url, without_url = specimen_project.read_page("404"), project.build_and_read_page("404")
    assert with_url.list_links() and all(
        link.startswith("https://example.org/seeds/") for link in with_url.list_links()
    )
    assert without_url.list_links()[0] == "index.html"
    assert not any(tag == "link" or "src" in attributes for tag, attributes in without_url.start_tags)


def test_bibtex_is_escaped_and_names_no_author(specimen_project):
    text = specimen_project.read_page("yield").text
    title = r"Yield of \textbraceleft{}wet\textbraceright{} \& dry\_seed, 100\% \#1 \textbackslash{} \textasciitilde{}"
    assert f"title = {{{{{title}}}}}, howpublished = {{{{Seeds \\& Sieves}}}}" in text
    assert "url = {https://example.org/seeds/yield.html}" in text and "author" not in text
    assert f"commit {specimen_project.run_git('rev-parse', 'HEAD')[:12]}" in text


def test_figures_have_accessible_labels(specimen_project):
    page = specimen_project.read_page("sorting")
    binary_label, multiclass_label = list_attribute_values(page, "aria-label", **{"class": "matrix"})
    assert "positive predicted as negative: 2; negative predicted as positive: 4" in binary_label
    assert "poor predicted as <fair>: 0" in multiclass_label and "<fair>" not in page.html
    assert (
        "At prevalence 0.01, precision is 0.0833" in list_attribute_values(page, "aria-label", **{"class": "plot"})[2]
    )


def test_overridden_template_can_plot_the_related_pages(project):
    entries = [format_entry_toml(name, 'related = ["hub"]') for name in ("alpha", "beta", "gamma")]
    project.write_file("entries.toml", format_entry_toml("hub", 'related = ["alpha"]') + "".join(entries))
    project.write_file("templates/html/entry.html", '{{ page.sections_by_key["related"]|picture(head.title) }}')
    page = project.build_and_read_page("hub")
    assert list_attribute_values(page, "href", **{"class": "internal named"}) == ["alpha.html"]
    assert list_attribute_values(page, "href", **{"class": "internal inward"}) == ["beta.html", "gamma.html"]


def test_curves_omit_undefined_values():
    # Every row is positive, so there is no ROC curve; and above the top score precision is undefined.
    points = ThresholdPoint(0.5, 1, 0, 0, 0, 1.0, 1.0, None, 1.0), ThresholdPoint(0.9, 0, 0, 1, 0, None, 0.0, None, 0.0)
    html = render_sweep_curves(ThresholdSweep(points, 1))
    assert html.count("<svg") == 1 and 'transform="scale(0)"' in html and "<dd>undefined</dd>" in html


def test_navigation_link_count_is_independent_of_site_size(project, set_limits):
    set_limits(max_rows_per_page=10)
    link_counts = []
    for entry_count in (150, 300):
        project.write_file(
            "entries.toml", "".join(format_entry_toml(f"e{n:03}", 'related = ["e000"]') for n in range(entry_count))
        )
        project.run_command("build")
        addresses = ("index", "e000", "e001", "special/status", "special/page-8/special/letter/e")
        link_counts.append([len(project.read_page(address).list_links()) for address in addresses])
    assert link_counts[0] == link_counts[1] and max(link_counts[0]) < 70
    page_count = len(list(project.site_directory.glob("special/page-*/special/letter/e.html"))) + 1
    pagination_pattern = r"1 e000 … 5 \w+ 6 \w+ 7 \w+ 8 (\w+) 9 \w+ 10 \w+ 11 \w+ … (\d+) e29\d \1 "
    assert re.search(pagination_pattern, project.read_page(addresses[-1]).text)[2] == str(page_count)


def test_overridden_template_gets_urls_relative_to_each_page(project):
    project.write_file("entries.toml", format_entry_toml("m"))
    project.write_file("notes/a/b.md", "# B\n")
    project.write_file("templates/html/footer.html", '<footer><a href="{{ "m"|href }}">Mine</a></footer>')
    assert (project.build_and_read_page("a/b").list_links()[-1], project.read_page("index").list_links()[-1]) == (
        "../m.html",
        "m.html",
    )
    assert project.read_page("m").count_elements("dt") == 4


@pytest.mark.parametrize(
    "expression", ["site.__class__", "site.__struct_fields__", "site.title.__class__", "site.nothing"]
)
def test_template_can_read_only_view_fields(project, expression):
    project.write_file("entries.toml", format_entry_toml("m"))
    project.write_file("templates/html/footer.html", "{{ site.title }}\n{{ " + expression + " }}")
    result = project.run_command("build", expected_exit_code=1)
    assert "templates/html/footer.html:2" in result.stdout + result.stderr


def test_blank_lines_are_normalized_only_outside_code():
    fence = "```\na\n\n\nb\n```"
    assert (
        normalize_blank_lines(f"{fence}\n\n\n\nx\n\n\n{fence}\n\n\n{fence}\n\n")
        == f"{fence}\n\nx\n\n{fence}\n\n{fence}\n"
    )


def test_quotation_preserves_its_lines_in_markdown(project):
    project.write_file("lab/log.md", "# one\n\n  two `x`\n")
    repos = '[repos]\nlab = { path = "lab", quote = true }\n'
    project.write_file("entries.toml", repos + format_entry_toml("m", 'evidence = "lab/log.md:1-3"'))
    project.run_command("build")
    assert " `# one`<br><br>``   two `x` ``\n" in project.read_file("site/m.md")


def test_unlabelled_claim_starts_with_its_outcome_in_markdown(project):
    claim = '[[entry.invariance]]\nclaim = "It holds."\nmetric = "accuracy"\nunder = "add-true-negatives"\n'
    project.write_file("entries.toml", format_entry_toml("m", claim))
    project.run_command("build")
    assert "\n- **failed.** It holds.\n" in project.read_file("site/m.md")
