"""One table, written as Markdown, LaTeX or CSV. Users' text stays text in each."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Formula:
    text: str
    latex: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Count:
    hits: int
    runs: int

    def __str__(self) -> str:
        return f"{self.hits} of {self.runs}"


Cell = str | Formula | Count


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    upright_header: bool = False


LATEX_PREAMBLE = r"""\documentclass{article}
\usepackage[a3paper,landscape,margin=15mm]{geometry}
\usepackage{amsmath,booktabs,graphicx,longtable}
"""
_LATEX_TEXT = {
    **{mark: "\\" + mark for mark in "&%$#{}"},
    **{mark: rf"\texttt{{\symbol{{{ord(mark)}}}}}" for mark in '\\^~<>|"_'},
    "[": "{[}",
    "*": "{*}",
    "°": r"$^\circ$",
    "²": "$^2$",
    "–": "--",
    "×": r"$\times$",
}
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_MATH = (
    "frac left right sqrt cdot operatorname text lfloor rfloor max min log "
    "sin cos tan cot sinh cosh tanh"
)
_SAFE_COMMANDS = frozenset([*_GREEK.split(), *_MATH.split(), "_"])


def markdown(table: Table) -> str:
    def text(cell: Cell) -> str:
        if isinstance(cell, Formula):
            return "`" + re.sub(r"[`|\n]", " ", cell.text) + "`"
        # An underscore inside a word is no emphasis.
        return re.sub(r"[\\`*\[\]<>|&$~]|\b_|_\b", r"\\\g<0>", " ".join(str(cell).split()))

    lines = [
        map(text, table.header),
        ["---"] * len(table.header),
        *(map(text, r) for r in table.rows),
    ]
    body = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return f"## {text(table.title)}\n\n{text(table.note)}\n\n{body}"


def latex(table: Table) -> str:
    """A longtable; LATEX_PREAMBLE names the packages that it needs."""
    header = [_latex_text(cell) for cell in table.header]
    if table.upright_header:
        header[1:] = [rf"\rotatebox{{90}}{{{cell}}}" for cell in header[1:]]
    widths = [max(len(str(row[i])) for row in table.rows) for i in range(len(header))]
    columns = "".join("p{7cm}" if width > 40 else "l" for width in widths)
    return "\n".join(
        [
            rf"\section*{{{_latex_text(table.title)}}}",
            _latex_text(table.note),
            rf"{{\small\begin{{longtable}}{{{columns}}}",
            r"\toprule " + " & ".join(header) + r" \\ \midrule \endhead",
            *(" & ".join(map(_latex_cell, row)) + r" \\[3pt]" for row in table.rows),
            "\\bottomrule\n\\end{longtable}}\n",
        ]
    )


def _latex_cell(cell: Cell) -> str:
    if (
        isinstance(cell, Formula)
        and cell.latex.isascii()
        and not re.search(r"\^\^|[$%&#]", cell.latex)
    ):
        commands = set(re.findall(r"\\([a-zA-Z]+|.)", cell.latex))
        if commands <= _SAFE_COMMANDS and len(cell.latex) < 600:
            return rf"\resizebox{{\ifdim\width>7cm 7cm\else\width\fi}}{{!}}{{${cell.latex}$}}"
    return _latex_text(str(cell)[:400])


def _latex_text(text: str) -> str:
    def escaped(letter: str) -> str:
        if letter in _LATEX_TEXT or letter.isascii():
            return _LATEX_TEXT.get(letter, letter if letter.isprintable() else " ")
        *words, last = unicodedata.name(letter, "?").replace("LAMDA", "LAMBDA").split()
        greek = last.lower() if "SMALL" in words else last.capitalize()
        if "GREEK" in words and greek in _GREEK.split():
            return f"$\\{greek}$"
        return letter if letter in "àáâäçèéêëíîïñóôöøùúûüßÄÉÖÜ" else f"(U+{ord(letter):04X})"

    return "".join(map(escaped, text))


def csv_text(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerows([[_inert(cell) for cell in row] for row in (header, *rows)])
    return buffer.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula of its own."""
    if isinstance(cell, Formula) and re.fullmatch(r"-[\w\s.+\-*/(),>]*", cell.text):
        return f"({cell.text})"
    if isinstance(cell, str | Formula) and str(cell).lstrip(" ").startswith((*"=+-@", "\t", "\r")):
        return f"'{cell}"
    return cell
