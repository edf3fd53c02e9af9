"""Turns a config's raw values into a `Study`, or into one message that lists every fault."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from neurocardiac.config.base import nearest
from neurocardiac.config.study import Study
from neurocardiac.errors import InputError


def validate(values: Mapping[str, Any]) -> Study:
    try:
        return Study.model_validate(dict(values))
    except ValidationError as error:
        faults = [_in_plain_words(fault) for fault in error.errors()]
        raise InputError("\n".join(dict.fromkeys(faults))) from None


def _in_plain_words(fault: ErrorDetails) -> str:
    context = fault.get("ctx", {})
    match fault["type"]:
        case "value_error":
            cause = str(context["error"])
        case "missing":
            cause = "This key is required. Add it."
        case "union_tag_not_found":
            cause = f"Add the key {context['discriminator']}."
        case "union_tag_invalid":
            choices = re.findall(r"'(.*?)'", context["expected_tags"])
            key = context["discriminator"].strip("'")
            cause = f'There is no {key} "{context["tag"]}". {nearest(context["tag"], choices)}'
        case "model_type" | "dict_type" | "model_attributes_type":
            cause = f"Expected a section of `key: value` lines, not {fault['input']!r:.60}."
        case _:
            cause = f"{fault['msg'].replace('tuple', 'list')}, not {fault['input']!r:.60}."
    return ": ".join(filter(None, [_dotted(fault["loc"]), cause]))


def _dotted(location: tuple[int | str, ...]) -> str:
    """The key as the user wrote it: pydantic also names the kind of a data set or model."""
    parts = [str(part) for part in location if part != "[key]"]
    if parts[:1] == ["datasets"]:
        del parts[2:3]
    elif parts[2:3] in (["model"], ["protocol"]):
        del parts[3:4]
    return ".".join(parts)
