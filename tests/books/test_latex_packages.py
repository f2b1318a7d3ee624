"""The LaTeX reader follows the commands of etoolbox, babel, xparse, bussproofs and other common packages."""

import pytest
from books.latex_helpers import (
    THEOREMS,
    create_book_files,
    format_document,
    format_placeholders,
    get_numbers,
    get_terms,
    get_text,
    read_book,
    read_chapter,
    read_statement,
)

from encyclopedia.tex import render_mathml

GERMAN = r"\usepackage[english,ngerman]{babel}"
SHORTHAND = r"\useshorthands{!}\NewDocumentCommand{\word}{m !ts}{#1\IfBooleanT{#2}{es}}\defineshorthand{!!}{\word}"
OPTIONAL_BLOCK = r"\newenvironment{draft}[1]{\ifnum#1=1 \let\comment\relax\fi\comment\ignorespaces}{\endcomment}"


@pytest.mark.parametrize(
    ("preamble", "body", "expected_markup"),
    [
        ("", r"\def\do#1{(#1)}\docsvlist{a, {b,c} ,,d}", "(a)(b,c)(d)"),
        (r"\newcommand\pair[2]{#1#2;}", r"\forcsvlist{\pair{x}}{a,b}", "xa;xb;"),
        (r"\makeatletter\def\all{a,b}\def\show{\@for\x:=\all\do{(\x)}}\makeatother", r"\show", "(a)(b)"),
        (r"\providetoggle{on}\toggletrue{on}\providetoggle{on}", r"\iftoggle{on}{a}{b}\nottoggle{on}{c}{d}", "ad"),
        ("", r"\ifnumgreater{2}{1}{a}{b}\ifnumless{2}{1}{c}{d}", "ad"),
        (r"\usepackage{url}", r"\IfPackageAtLeastTF{url}{2020}{a}{b}\IfPackageAtLeastTF{bm}{2020}{c}{d}", "ad"),
        (GERMAN, 'Gr"o"se "`A"\' Null"-stelle', "Größe „A“ Nullstelle"),
        (GERMAN, r'{\shorthandoff{"}"a} "a', '"a ä'),
        (r"\usepackage[ngerman,english]{babel}", '"a', '"a'),
        (SHORTHAND, "!!{box}s and !!{box} six! Yes", "boxes and box six! Yes"),
        (r"\NewDocumentCommand{\f}{o}{(#1)}", r"$\f[a[b]{]}]$", "$(a[b]{]})$"),
        ("\\newcommand\\f[1]{a\n #1\n}", r"\f{}b $\f{}b$", "a b $a b$"),
        ("", r"\uppercase{\def\x{a}}\x\uppercase\expandafter{\romannumeral 2}", "AII"),
        (r"\csdef{a b}{c}", "\\csuse{a\n  b}", "c"),
        ("", r"\zcref[S]{a}", "<<named a>>"),
        ("", r"a\PackageWarning{name}{text}b", "ab"),
        (OPTIONAL_BLOCK, r"\begin{draft}{1}a\end{draft}\begin{draft}{0}secret\end{draft}b", "ab"),
        (r"\let\comment\relax\usepackage{comment}", r"a\begin{comment}secret\end{comment}b", "ab"),
        (
            r"\makeatletter\def\note{\let\verbatim@processline\relax\verbatim@}\makeatother",
            r"a\begin{note}secret\end{note}b",
            "ab",
        ),
    ],
)
def test_command_is_converted(tmp_path, preamble, body, expected_markup):
    label = read_statement(tmp_path, body, preamble)
    assert (format_placeholders(label.markup), label.problems) == (expected_markup, ())


@pytest.mark.parametrize(
    "body",
    [
        r"\AxiomC{a}\UnaryInfC{b}\DisplayProof",
        r"\begin{prooftree}\AxiomC{a}\end{prooftree}",
        r"\[\AxiomC{$a$}\DisplayProof\]",
    ],
)
def test_proof_tree_is_omitted_even_if_the_book_redefines_its_commands(tmp_path, body):
    preamble = r"\usepackage{bussproofs}\def\AxiomC#1{\setbox0}\renewenvironment{prooftree}{}{\DisplayProof}"
    label = read_statement(tmp_path, body, preamble)
    assert (format_placeholders(label.markup), label.problems) == ("<<omission diagram>>", ())


@pytest.mark.parametrize("arrow", ["rightarrow", "leftarrow", "leftrightarrow"])
@pytest.mark.parametrize("prefix", ["xlong", "xLong"])
def test_extensible_arrow_is_valid_tex(tmp_path, prefix, arrow):
    label = read_statement(tmp_path, f"$\\{prefix}{arrow}{{f}}$", r"\usepackage{extarrows}")
    assert render_mathml(label.markup.strip("$"), (), False)[1] is None


def test_unknown_command_does_not_include_both_of_its_alternatives(tmp_path):
    root = format_document(r"\load{part}", r"\newcommand\load[1]{\choose{\input{#1}} {\input{./#1}}}")
    book = read_book(tmp_path, {"main.tex": root, "part.tex": r"\chapter{One}\label{one}Text."})
    assert (get_text(book), get_numbers(book)) == ("Text.", {"one": ""})
    assert [problem.code for problem in book.problems] == ["unread-chapter"]


def test_terms_of_a_file_that_two_chapters_include_are_located_in_the_first(project):
    body = r"\chapter{One}\input{shared}\chapter{Two}\section{Later}\input{shared}"
    create_book_files(
        project.root,
        {
            "entries.toml": '[repos]\nbook = "."\n[book]\nrepo = "book"\nsource = "main.tex"\n',
            "main.tex": format_document(body, THEOREMS),
            "shared.tex": r"\begin{definition}[Ring]Text.\end{definition}",
        },
    )
    project.run_command("new", "--glossary")
    assert "Definition 1.1" in project.build_and_read_page("ring").text


@pytest.mark.parametrize(
    ("body", "expected_names"),
    [
        (r"[G.\ Cantor and J.-P. Serre] A \emph{well order}.", ["well order"]),
        ("[E. coli] Text.", ["E. coli"]),
        ("[Field]" + "".join(f"\\emph{{Axiom {number}}} " for number in range(5)), ["Field"]),
        (r"\emph{type 0} and \emph{type 1}", ["type 0", "type 1"]),
    ],
)
def test_attributions_and_item_labels_are_not_terms(tmp_path, body, expected_names):
    book = read_chapter(tmp_path, f"\\begin{{definition}}{body}\\end{{definition}}", term_commands=("emph",))
    assert [term.name for term in get_terms(book)] == expected_names


def test_problem_points_to_its_command(project):
    line = r"\begin{theorem}\label{it}A \strange word, $x + \f$.\uses{absent}\end{theorem}"
    create_book_files(
        project.root,
        {
            "entries.toml": '[repos]\nbook = "."\n[book]\nrepo = "book"\nsource = "main.tex"\n'
            '[[entry]]\nid = "it"\ntitle = "It"\nstatements = "it"\n',
        },
    )
    # The longer title moves the commands within a segment that is otherwise unchanged.
    for title in ("One", "A longer title"):
        text = f"\\chapter{{{title}}}{line}"
        create_book_files(project.root, {"main.tex": format_document(text, THEOREMS + r"\def\f.{}")})
        output = project.run_command("check").stdout
        for command, code in (
            (r"\strange", "unconverted-markup"),
            (r"\f", "unconverted-markup"),
            (r"\uses", "unknown-use"),
        ):
            assert f"main.tex:4:{text.index(command) + 1}: warning[{code}]" in output


@pytest.mark.parametrize(
    ("preamble", "expected_language"),
    [
        (r"\documentclass{book}\usepackage[english,ngerman]{babel}", "de"),
        (r"\documentclass{book}\usepackage[main=russian,english]{babel}", "ru"),
        (r"\documentclass{book}\usepackage[spanish.mexico,es-tabla,activeacute]{babel}", "es-MX"),
        (r"\documentclass{book}\usepackage[french,unheardof]{babel}", ""),
        (r"\documentclass[italian,a4paper]{book}\usepackage{babel}", "it"),
        (r"\documentclass[italian]{book}\usepackage{xeCJK}", ""),
        (r"\documentclass{book}\usepackage[english]{babel}\babelprovide[main]{hebrew}\babelprovide{thai}", "he"),
        (r"\documentclass{book}\setmainlanguage[variant=swiss]{german}\setotherlanguage{french}", "de-CH"),
        (r"\documentclass{ctexbook}", "zh"),
        (r"\documentclass{book}\usepackage[scheme = plain]{ctex}", ""),
        (r"\documentclass{ctexbook}\usepackage[english]{babel}", ""),
    ],
)
def test_main_language_is_the_declared_one(tmp_path, preamble, expected_language):
    book = read_book(tmp_path, {"main.tex": preamble + r"\begin{document}Text\end{document}"})
    assert book.language == expected_language
