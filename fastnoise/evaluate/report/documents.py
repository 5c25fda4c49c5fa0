"""Tables to paste into other documents: Markdown and LaTeX."""

import re
from collections.abc import Sequence

from fastnoise.evaluate.report import tables
from fastnoise.evaluate.report.parts import Section, Table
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
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}\allowbreak{}",
    }
)


def as_markdown(results: Results, title: str, sections: Sequence[Section]) -> str:
    blocks = [f"# {_markdown(title)}", _markdown(tables.scope(results))]
    findings = verdict(results)
    blocks.append(
        "\n".join(f"- **{_markdown(f.claim)}** {_markdown(f.evidence)}" for f in findings)
    )
    for section in _sections(results, sections):
        blocks += [f"## {_markdown(section.title)}", _markdown(section.text)]
        for table in section.tables:
            rule = ["---", *["---:"] * (len(table.header) - 1)]
            rows = [map(_markdown, table.header), rule, *(map(_markdown, r) for r in table.rows)]
            grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
            blocks += [f"### {_markdown(table.title)}", grid, _markdown(table.note)]
    signatures = (f"- {name}: {_markdown(text)}" for name, text in results.signatures.items())
    blocks += ["## Signatures", "\n".join(signatures)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_latex(results: Results, sections: Sequence[Section]) -> str:
    blocks = ["% Needs \\usepackage{booktabs,graphicx}. Brackets hold 95% intervals."]
    for section in _sections(results, sections):
        blocks += map(_latex_table, section.tables)
    signatures = (
        f"{name}: \\texttt{{{_latex(text)}}}" for name, text in results.signatures.items()
    )
    blocks.append("\\begin{flushleft}\\small\n" + "\\\\\n".join(signatures) + "\n\\end{flushleft}")
    return "\n\n".join(blocks) + "\n"


def _sections(results: Results, extra: Sequence[Section]) -> list[Section]:
    every = [
        Section("Scores", tables=tables.main_tables(results)),
        Section("Comparison", tables=tables.comparison_tables(results)),
        *extra,
        Section("Other metrics", tables=tables.other_tables(results)),
    ]
    return [section for section in every if section.tables or (section.text and not section.charts)]


def _latex_table(table: Table) -> str:
    def row(cells: Sequence[str]) -> str:
        # After a line break, LaTeX would take a leading [ or * for an argument.
        return "{}" * cells[0].lstrip().startswith(("[", "*")) + " & ".join(map(_latex, cells))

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
