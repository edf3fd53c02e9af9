"""Reads config files as Snakemake does, but refuses what it would silently misread."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from neurocardiac.errors import InputError


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                problem = f'"{name}" appears twice, so one would be ignored'
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        value = super().construct_object(node, deep)
        if node.tag.endswith((":int", ":float")) and re.match(r"[+-]?0\d+$|.*:", node.value):
            problem = f"YAML reads {node.value} as {value}. If it is a name, put it in quotes"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
        return value


def read_yaml(file: Path) -> dict[str, Any]:
    try:
        values = yaml.load(file.read_bytes(), _Loader)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Name a config file.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        remedy = "Correct the YAML there."
        if odd := re.search(rb"(?m)^ *\t|:\xc2\xa0|^ *\xc2\xa0", file.read_bytes()):
            line = odd.string.count(b"\n", 0, odd.end()) + 1
            remedy = "Replace the tab or no-break space there with plain spaces."
        raise InputError(f"{file}, line {line}: {error.problem}. {remedy}") from None
    except yaml.YAMLError:
        raise InputError(f"{file}: it is not UTF-8 text. Save it as UTF-8.") from None
    if not isinstance(values, dict):
        raise InputError(f"{file}: it holds no `key: value` lines. See config/README.md.")
    return values


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Sections are merged key by key, and anything else is replaced."""
    result = dict(base)
    for key, value in changes.items():
        both_sections = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        result[key] = merged(base[key], value) if both_sections else value
    return result


def read_overrides(entries: Sequence[str], base: Mapping[str, Any]) -> dict[str, Any]:
    """`base` under entries such as `data=DIR` or `statistics={permutations: 19}`."""
    values = dict(base)
    for entry in entries:
        key, equals, text = entry.partition("=")
        try:
            if not equals:
                raise ValueError
            values = merged(values, {key: yaml.load(text, yaml.BaseLoader)})
        except (ValueError, yaml.YAMLError):
            raise InputError(f"--config {entry}: write KEY=VALUE, as in data=DIR.") from None
    return values
