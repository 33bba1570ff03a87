"""A user's file, DataFrame or arrays, as sheets."""

import gzip
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from runner.errors import InputError
from runner.files import MAX_YAML_BYTES, YAML_SUFFIXES, parse_yaml
from runner.problems import hepdata
from runner.problems.delimited import read_delimited
from runner.problems.sheets import Column, Sheet, check_size

MAX_BYTES = 500_000_000


def read_file(path: Path) -> list[Sheet]:
    compressed = path.suffix.lower() == ".gz"
    is_yaml = Path(path.stem if compressed else path).suffix.lower() in YAML_SUFFIXES
    limit = MAX_YAML_BYTES if is_yaml else MAX_BYTES
    too_large = InputError(f"{path.name} is larger than {limit // 10**6} MB")
    try:
        if path.stat().st_size > limit:
            raise too_large
        with (gzip.open if compressed else open)(path, "rt", encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except UnicodeDecodeError:
        raise InputError(f"{path.name} is not UTF-8 text; save it as 'CSV UTF-8'") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"cannot read {path}: {getattr(error, 'strerror', None) or error}"
        ) from None
    if len(text) > limit:
        raise too_large
    if "\0" in text:
        raise InputError(f"{path.name} holds null bytes; save it as 'CSV UTF-8'")
    if is_yaml:
        return hepdata.read_yaml_table(path.name, parse_yaml(text, path))
    check_size(path.name, text.count("\n") - 1, 0)
    lines = list(enumerate(text.split("\n"), start=1))
    if any(map(hepdata.is_note, lines[:20])):
        return hepdata.read_csv(path.name, lines)
    return [read_delimited(path.name, lines)]


def read_memory(data: Any) -> Sheet:
    """A DataFrame, a mapping of names to columns, a pair (X, y), or an array with y last."""
    if isinstance(data, tuple) and len(data) == 2:
        X, y = data
        inputs = _named(X) if hasattr(X, "items") else _numbered(_array(X))
        values = _array(_aligned(y, X)).ravel()
        columns = [*inputs, Column(str(getattr(y, "name", None) or "y"), values)]
    elif hasattr(data, "items"):
        columns = _named(data)
    else:
        *inputs, last = _numbered(_array(data))
        columns = [*inputs, Column("y", last.cells)]
    shapes = {np.shape(column.cells) for column in columns}
    if len(shapes) != 1 or len(shape := next(iter(shapes))) != 1:
        raise InputError(f"the data's columns must be equally long and flat, not {sorted(shapes)}")
    if any(np.iscomplexobj(column.cells) for column in columns):
        raise InputError("the data must be real, not complex")
    check_size("the data", shape[0], len(columns))
    target = None if hasattr(data, "items") else columns[-1]
    return Sheet("the data", columns, range(shape[0]), "row", target)


def _array(values: Any) -> np.ndarray[Any, Any]:
    """Masked values become missing ones."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(
            "data must be a table or a tuple (X, y); for error bars, give named columns"
        ) from None
    if array.dtype.kind in "mM":
        raise InputError("the data hold dates or times; convert them to numbers")
    return np.where(values.mask, np.nan, array) if np.ma.is_masked(values) else array


def _aligned(y: Any, X: Any) -> Any:
    """Rows that pandas has labelled are paired by label."""
    if not (hasattr(X, "reindex") and hasattr(y, "reindex")) or y.index.equals(X.index):
        return y
    if not (y.index.is_unique and X.index.sort_values().equals(y.index.sort_values())):
        raise InputError("X and y have different indexes; align them, or pass y.to_numpy()")
    return y.reindex(X.index)


def _named(table: Any) -> list[Column]:
    if hasattr(table, "to_frame"):
        table = table.to_frame()
    if hasattr(table, "reset_index") and any(table.index.names):
        table = table.reset_index(allow_duplicates=True)
    return [Column(str(header), _array(cells)) for header, cells in table.items()]


def _numbered(table: np.ndarray[Any, Any]) -> list[Column]:
    if table.ndim not in (1, 2) or not table.size:
        raise InputError(
            f"the data must be a table with one row a point, not of shape {table.shape}"
        )
    return [Column(f"x{i}", cells) for i, cells in enumerate(table.reshape(len(table), -1).T)]
