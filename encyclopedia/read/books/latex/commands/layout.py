"""Commands that affect only the layout. They print nothing, or only their last argument."""

from encyclopedia.read.books.latex.command_table import CommandTable, create_macros

COMMANDS = CommandTable()

# These apply in formulas too.
COMMANDS.macros |= {
    **create_macros(
        """relax protect long outer protected noexpand ignorespaces ignorespacesafterend unskip nobreak allowbreak
        leavevmode qedhere phantomsection null makeindex boldmath unboldmath selectfont break"""
    ),
    **create_macros("linebreak nolinebreak pagebreak nopagebreak displaybreak allowdisplaybreaks footnotemark", "o"),
    **create_macros("index glossary", "om"),
    **create_macros("vspace", "sm"),
    **create_macros("UseTaggingSocket", "mg"),
    **create_macros("nomenclature", "omm"),
    **create_macros("setlength addtolength settowidth settoheight", "mm"),
    **create_macros("PackageInfo PackageWarning PackageWarningNoLine ClassInfo ClassWarning ClassWarningNoLine", "mm"),
    # Notes to the author.
    **create_macros("todo fxnote fxwarning fxerror fixme missingfigure", "om"),
    **create_macros("texorpdfstring", "mm", "#1"),
    **create_macros("unexpanded expandonce", "m", "#1"),
}

COMMANDS.text_macros |= {
    **create_macros(
        """noindent indent centering raggedright raggedleft RaggedRight justifying sloppy fussy frenchspacing
        nonfrenchspacing raggedbottom flushbottom newpage clearpage cleardoublepage vfill vfil goodbreak eject
        tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge normalfont rmfamily sffamily upshape
        scshape mdseries rm sf sc maketitle qed strut newblock onecolumn singlespacing onehalfspacing doublespacing
        FloatBarrier columnbreak arraybackslash hrulefill appendixpage addappheadtotoc swapnumbers normalcolor
        ExplSyntaxOff nointerlineskip endcsname / - @ !"""
    ),
    **create_macros("smallskip medskip bigskip smallbreak medbreak bigbreak", "", r"\par"),
    **create_macros("quad qquad enspace enskip thinspace nobreakspace hfill hfil dotfill and , ; : >", "", " "),
    **create_macros("hspace", "sm", " "),
    **create_macros("tableofcontents listoffigures listoftables", "s"),
    **create_macros("printindex printbibliography printnomenclature twocolumn cleartooddpage listoftodos", "o"),
    **create_macros(
        """pagestyle thispagestyle pagenumbering markright chaptermark sectionmark bibliographystyle nocite thanks date
        graphicspath includeonly hyphenation linespread selectlanguage phantom hphantom vphantom fontfamily
        fontseries fontshape fontencoding lstset tikzset tcbset usetikzlibrary typeout message addvspace needspace
        setstretch newgeometry keywords dedicatory email home github dochome AtEndDocument""",
        "m",
    ),
    **create_macros(
        "author subtitle address subjclass color pagecolor captionsetup bookmark fancyhead fancyfoot", "om"
    ),
    **create_macros("enlargethispage", "sm"),
    **create_macros("markboth fontsize addtocontents crefalias", "mm"),
    **create_macros("rule pdfbookmark", "omm"),
    **create_macros("addcontentsline", "mmm"),
    **create_macros("titleformat", "smom", r"\IfBooleanF{#1}{\@titleformat}"),
    **create_macros("@titleformat", "mmmo"),
    **create_macros("titlespacing", "smmmmo"),
    **create_macros("definecolor", "ommm"),
    # These leave their last argument in the input, where it is an ordinary group.
    **create_macros("mbox text textrm textsf textsc textup textmd textnormal fbox centerline leftline rightline hl"),
    **create_macros("smash llap rlap newthought nohyphens", "o"),
    **create_macros("makebox framebox", "d()oo"),
    **create_macros("textcolor colorbox rotatebox foreignlanguage", "om"),
    **create_macros("scalebox", "mo"),
    **create_macros("adjustbox", "m"),
    **create_macros("raisebox", "moo"),
    **create_macros("resizebox fcolorbox", "smm"),
    **create_macros("parbox", "ooom"),
    **create_macros("enquote textquote", "sm", "“#2”"),
    **create_macros("epigraph", "mm", r"\begin{quote}#1\par#2\end{quote}"),
    **create_macros("lettrine", "omm", "#2#3"),
    **create_macros("chaptername", "", "Chapter"),
    **create_macros("appendixname", "", "Appendix"),
    **create_macros("partname", "", "Part"),
    **create_macros("figurename", "", "Figure"),
    **create_macros("tablename", "", "Table"),
    **create_macros("proofname", "", "Proof"),
    **create_macros("bibname", "", "Bibliography"),
    **create_macros("indexname", "", "Index"),
    **create_macros("glossaryname", "", "Glossary"),
}
