"""Tables of text: CSV, TSV and columns parted by spaces."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

import clevercsv

from runner.errors import InputError
from runner.problems.sheets import Column, Sheet, check_size

Line = tuple[int, str]

_NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?%?")
_WORD = re.compile(r'"[^"]*"|[^\s\[]+(?:\s*\[[^\]]*\])?|\[[^\]]*\]')
_DECIMAL_COMMA = re.compile(r"\d,\d")
_HEAD = 200


def read_delimited(source: str, lines: list[Line]) -> Sheet:
    """The rows of numbers under the last line of text, which is their header."""
    content = [line for line in lines if line[1].strip(' \t,;|"') and not _is_comment(line[1])]
    if not content:
        raise InputError(f"{source} holds no table")
    delimiter = _delimiter([text for _, text in content[-40:] if re.search(r"\d", text)])
    head = list(_split(source, content[:_HEAD], delimiter))
    numeric = [sum(bool(_NUMBER.fullmatch(cell.strip())) for cell in row) for row in head]
    width = max(map(_width, head[len(head) // 2 :]))
    first = next(
        (i for i, n in enumerate(numeric) if n and (2 * n > width or _width(head[i]) == width)),
        None,
    )
    if first is None or width < 2:
        raise InputError(f"{source} has no rows with two or more columns of numbers")
    check_size(source, len(content), width)
    header = _header(source, lines, content[: first + 1], head[:first], width, delimiter)

    body = content[first:]
    width = len(header) if header else width
    cells: list[str] = []
    for (number, _), row in zip(body, _split(source, body, delimiter), strict=True):
        if len(row) < width or (len(row) > width and _width(row) > width):
            raise InputError(f"{source}, line {number}: {len(row)} values, but {width} columns")
        cells += row[:width]
    names = header or [*(f"x{index}" for index in range(width - 1)), "y"]
    columns = [Column(name.strip(), cells[index::width]) for index, name in enumerate(names)]
    return Sheet(
        source,
        columns,
        rows=[number for number, _ in body],
        target=None if header else columns[-1],
        comma_is_decimal=delimiter == ";" and any(_DECIMAL_COMMA.search(text) for _, text in body),
        notes=[]
        if header
        else [f"there is no header, so the columns are called {', '.join(names)}"],
    )


def _is_comment(text: str) -> bool:
    return text.lstrip(' "').startswith("#") and not text.upper().startswith("#N/A")


def _delimiter(sample: list[str]) -> str:
    """Empty for runs of spaces."""
    text = "\n".join(line[:2000] for line in sample)
    # A comma beside another delimiter is a decimal mark.
    candidates = [mark for mark in "\t;|" if all(mark in line for line in sample[-3:])] or [","]
    dialect = (
        clevercsv.Detector().detect(text, delimiters=candidates, method="consistency")
        if text
        else None
    )
    return str(dialect.delimiter) if dialect else ""


def _split(source: str, lines: list[Line], delimiter: str) -> Iterator[list[str]]:
    if not delimiter:
        for _, text in lines:
            plain = "[" not in text and '"' not in text
            yield text.split() if plain else [word.strip('"') for word in _WORD.findall(text)]
        return
    reader = csv.reader((text for _, text in lines), delimiter=delimiter, skipinitialspace=True)
    try:
        for index, row in enumerate(reader):
            if reader.line_num > index + 1:
                raise InputError(
                    f"{source}, line {lines[index][0]}: a quotation mark is not closed"
                )
            yield row
    except csv.Error as error:
        raise InputError(f"{source}, line {lines[reader.line_num - 1][0]}: {error}") from None


def _width(row: list[str]) -> int:
    """Spreadsheets pad rows with empty cells."""
    return max((index + 1 for index, cell in enumerate(row) if cell.strip()), default=0)


def _header(
    source: str,
    lines: list[Line],
    content: list[Line],
    above: list[list[str]],
    width: int,
    delimiter: str,
) -> list[str] | None:
    if len(above) > 1 and _width(above[-2]) >= width and content[-3][0] + 1 == content[-2][0]:
        raise InputError(
            f"{source}: lines {content[-3][0]} and {content[-2][0]} could each be the header; "
            "keep one, with units in it as in 'E [GeV]', or start the other with #"
        )
    if above:
        return above[-1][: _width(above[-1])]
    # NumPy and gnuplot put the header in a comment.
    before = [line for line in islice(lines, _HEAD) if line[0] < content[0][0] and line[1].strip()]
    comments = [(number, text.lstrip("# ")) for number, text in before[-1:]]
    return next((row for row in _split(source, comments, delimiter) if len(row) == width), None)
