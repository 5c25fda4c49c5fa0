"""Tables to paste into other documents: Markdown and LaTeX."""

import re
from collections.abc import Mapping, Sequence

from fastnoise.evaluate.report import diagnosis, tables
from fastnoise.evaluate.report.parts import Finding, Section, Table
from fastnoise.evaluate.report.verdict import verdict
from fastnoise.evaluate.results import Results

# Brackets are harmless unless a link's target or label follows them.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_<>|&~$#@]|\](?=[(\[:])|:(?=//)|(?<=www)\.")
_MARKDOWN_BLOCK_START = re.compile(r"^(\d*)([-+=.)])(?=\s|[-=]|$)")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "→": r"$\rightarrow$",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def as_markdown(results: Results, title: str, sections: Sequence[Section]) -> str:
    opening = []
    if gate := results.gate:
        lines = [*(check.message for check in gate.failed), *gate.notes]
        opening = [f"**{gate.headline}**", "\n".join(f"- {_markdown(line)}" for line in lines)]
    shown = _sections(results, sections, with_words=True)
    scope = tables.scope(results)
    return markdown_document(title, opening, scope, verdict(results), shown, results.signatures)


def as_latex(results: Results, sections: Sequence[Section]) -> str:
    """Users' words are left out, since pdflatex cannot set most scripts."""
    return latex_document(_sections(results, sections, with_words=False), results.signatures)


def markdown_document(
    title: str,
    opening: Sequence[str],
    scope: str,
    findings: Sequence[Finding],
    sections: Sequence[Section],
    signatures: Mapping[str, str],
) -> str:
    """`opening` is Markdown already."""
    blocks = [f"# {_markdown(title)}", *opening, _markdown(scope)]
    blocks.append("\n".join(map(_markdown_finding, findings)))
    for section in sections:
        if not section.tables and (not section.text or section.charts or section.bars):
            continue
        blocks += [f"## {_markdown(section.title)}", _markdown(section.text)]
        for table in section.tables:
            rule = ["---", *["---:"] * (len(table.header) - 1)]
            rows = [map(_markdown, table.header), rule, *(map(_markdown, r) for r in table.rows)]
            grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
            blocks += [f"### {_markdown(table.title)}", grid, _markdown(table.note)]
    lines = (f"- {_markdown(name)}: {_markdown(text)}" for name, text in signatures.items())
    blocks += ["## Signatures", "\n".join(lines)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def latex_document(sections: Sequence[Section], signatures: Mapping[str, str]) -> str:
    blocks = ["% Needs \\usepackage{booktabs,graphicx}. Brackets hold 95% intervals."]
    for section in sections:
        blocks += map(_latex_table, section.tables)
    lines = (f"{_breakable(name)}: \\texttt{{{_breakable(it)}}}" for name, it in signatures.items())
    blocks.append("\\begin{flushleft}\\small\n{}" + "\\\\\n{}".join(lines) + "\n\\end{flushleft}")
    return "\n\n".join(blocks) + "\n"


def _sections(results: Results, extra: Sequence[Section], with_words: bool) -> list[Section]:
    return [
        diagnosis.causes_section(results, with_words),
        diagnosis.kept_section(results),
        diagnosis.normaliser_section(results, with_words),
        Section("Scores", tables=tables.main_tables(results)),
        Section("Comparison", tables=tables.comparison_tables(results)),
        diagnosis.slices_section(results),
        *extra,
        Section("Other metrics", tables=tables.other_tables(results)),
    ]


def _markdown_finding(finding: Finding) -> str:
    text = f"- **{_markdown(finding.claim)}** {_markdown(finding.evidence)}"
    if "`" in finding.command:
        return f"{text} {_markdown(finding.command)}"
    return f"{text} `{finding.command}`" if finding.command else text


def _breakable(text: str) -> str:
    """Let LaTeX break a line after each field or list item, and inside any long run."""
    words = (re.findall(r"[^|,]{1,12}[|,]?|[|,]", word) for word in text.split())
    return " ".join(r"\allowbreak{}".join(map(_latex, pieces)) for pieces in words)


def _latex_table(table: Table) -> str:
    def row(cells: Sequence[str]) -> str:
        # After a line break, LaTeX would take a leading [ or * for an argument.
        return ("{}" if cells[0].lstrip().startswith(("[", "*")) else "") + " & ".join(
            map(_latex, cells)
        )

    lines = [
        r"\begin{table}[htbp]",
        r"\centering",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
        r"\toprule",
        rf"{row(table.header)} \\",
        r"\midrule",
        *(rf"{row(cells)} \\" for cells in table.rows),
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{_latex(f'{table.title}. {table.note}')}}}",
        r"\end{table}",
    ]
    return "\n".join(lines)


def _markdown(text: str) -> str:
    escaped = _MARKDOWN_SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))
    return _MARKDOWN_BLOCK_START.sub(r"\1\\\2", escaped)


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX)
