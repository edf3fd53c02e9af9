"""Turns a config's raw values into a `Study`, or into one message that lists every fault."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from neurocardiac.config.base import Settings, nearest
from neurocardiac.config.datasets import SignalDataset
from neurocardiac.config.protocols import CrossDataset
from neurocardiac.config.study import Study
from neurocardiac.errors import InputError

Section = TypeVar("Section", bound=Settings)


def validate(values: Mapping[str, Any]) -> Study:
    study = validate_section(Study, values)
    _require_one_average(study)
    return study


def validate_section(section: type[Section], values: Mapping[str, Any]) -> Section:
    try:
        return section.model_validate(dict(values))
    except ValidationError as error:
        faults = [_in_plain_words(fault) for fault in error.errors()]
        raise InputError("\n".join(dict.fromkeys(faults))) from None


def _require_one_average(study: Study) -> None:
    """The average of one cap is another reference than the average of a second."""
    for experiment in study.experiments.values():
        if isinstance(protocol := experiment.protocol, CrossDataset):
            source = study.datasets.get(protocol.source)
            eeg = source.bandpower if isinstance(source, SignalDataset) else None
            if eeg and eeg.average_reference and not eeg.channels:
                raise InputError(
                    f"datasets.{protocol.source}.bandpower: an average reference is the same in "
                    "two data sets only over the same electrodes. List them under `channels`."
                )


def _in_plain_words(fault: ErrorDetails) -> str:
    context = fault.get("ctx", {})
    match fault["type"]:
        case "value_error":
            cause = str(context["error"])
        case str(kind) if kind.endswith("_type") and fault["input"] is None:
            cause = "This key has no value. Give it one, or remove the line."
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
