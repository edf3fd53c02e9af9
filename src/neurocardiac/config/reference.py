"""Writes the reference page of every config key from the models that define them."""

import json
from collections.abc import Iterator
from inspect import getdoc
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from neurocardiac.config.base import Settings
from neurocardiac.config.study import Study
from neurocardiac.config.sweep import Sweep

_HEADER = """# Config reference

`make reference` writes this page from `src/neurocardiac/config/`. A section also takes the keys of
those that it extends. [config/README.md](../config/README.md) shows how they fit together.
"""


def reference() -> str:
    sections = dict.fromkeys(section for root in (Study, Sweep) for section in _reachable(root))
    return "\n".join([_HEADER, *map(_section, sections)])


def _sections_in(annotation: Any) -> Iterator[type[Settings]]:
    if (
        isinstance(annotation, type)
        and not get_args(annotation)
        and issubclass(annotation, Settings)
    ):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections_in(argument)


def _parents(section: type[Settings]) -> list[type[Settings]]:
    return [own for own in section.__bases__ if issubclass(own, Settings) and own is not Settings]


def _reachable(section: type[Settings]) -> Iterator[type[Settings]]:
    for parent in _parents(section):
        yield from _reachable(parent)
    yield section
    for field in section.model_fields.values():
        for inner in _sections_in(field.annotation):
            yield from _reachable(inner)


def _link(section: type[Settings]) -> str:
    return f"[{section.__name__}](#{section.__name__.lower()})"


def _section(section: type[Settings]) -> str:
    text = f"## {section.__name__}\n\n{' '.join((getdoc(section) or '').split())}"
    if parents := _parents(section):
        text += f" Extends {' and '.join(map(_link, parents))}."
    own = {
        key: field
        for key, field in section.model_fields.items()
        if key in vars(section).get("__annotations__", ())
    }
    rows = (f"| `{key}` | {_default(field)} | {_meaning(field)} |\n" for key, field in own.items())
    return f"{text}\n" + (
        "\n| Key | Default | Meaning |\n|---|---|---|\n" + "".join(rows) if own else ""
    )


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default_factory or field.default in (None, (), {}):
        return ""
    if isinstance(field.default, Settings):
        changed = field.default.model_dump(mode="json", exclude_unset=True)
        return f"`{json.dumps(changed)}`".replace('"', "") if changed else ""
    return f"`{json.dumps(to_jsonable_python(field.default))}`".replace('"', "")


def _meaning(field: FieldInfo) -> str:
    choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
    links = ", ".join(map(_link, dict.fromkeys(_sections_in(field.annotation))))
    parts = [
        ", ".join(f"`{choice}`" for choice in choices) + "." * bool(choices),
        field.description,
        links and f"See {links}.",
    ]
    return " ".join(filter(None, parts))


if __name__ == "__main__":
    print(reference(), end="")
