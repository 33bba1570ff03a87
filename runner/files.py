"""Reading YAML into checked types."""

import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from runner.errors import InputError, unknown
from runner.folders import CONF

T = TypeVar("T")

MAX_YAML_BYTES = 50_000_000
YAML_SUFFIXES = (".yaml", ".yml")


def options_in(group: str) -> list[str]:
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))


def read_config(group: str, source: str | Path) -> dict[str, Any]:
    """A file or a group's option, merged over its `defaults` as Hydra would, only sooner."""
    path = source if isinstance(source, Path) else CONF / group / f"{source}.yaml"
    if isinstance(source, str) and not path.exists():
        raise unknown(group, source, options_in(group))
    own = _read_yaml(path)
    merged: dict[str, Any] = {}
    for parent in convert(own.pop("defaults", []), list[str], f"{path.name}: defaults"):
        if parent != "_self_":
            merged = _merge(merged, read_config(group, parent))
    return _merge(merged, own)


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if nested else value
    return merged


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_YAML_BYTES:
            raise InputError(f"{path} is larger than {MAX_YAML_BYTES // 10**6} MB")
        return parse_yaml(path.read_bytes(), path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def parse_yaml(content: bytes | str, path: Path) -> dict[str, Any]:
    try:
        fields = yaml.load(content, _Loader)
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(fields, dict):
        raise InputError(f"{path} must hold lines of the form 'name: value'")
    return fields


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        # PyYAML would keep the last of two equal keys without a word.
        keys = [key.value for key, _ in node.value]
        if repeated := [key for key in keys if keys.count(key) > 1]:
            raise ValueError(f"{repeated[0]!r} appears twice below line {node.start_mark.line + 1}")
        for key, _ in node.value:  # a name such as `on` is no boolean
            key.tag = re.sub(":(bool|null|int|float)$", ":str", key.tag)
        return super().construct_mapping(node, deep)


def convert(fields: object, kind: type[T], what: str) -> T:
    """Check plain data against a type, naming the place of any fault."""
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        if field := re.search("unknown field `(.*?)`", str(error)):
            raise InputError(f"{what}: {unknown('field', field[1], _field_names(kind))}") from None
        raise InputError(f"{what}: {str(error).replace('$.', '')}") from None


def _field_names(kind: type[Any]) -> list[str]:
    schemas = msgspec.json.schema(kind).get("$defs", {}).values()
    return [name for schema in schemas for name in schema.get("properties", {})]
