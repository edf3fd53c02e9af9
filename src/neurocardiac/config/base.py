"""What every section of the config shares: strict keys, names and `kind` shorthands."""

import re
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator


def nearest(word: object, choices: Iterable[str]) -> str:
    """A sentence that suggests the choice closest to `word`, or lists them all."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(str(word).lower(), by_lower_case, n=1):
        return f'Did you mean "{by_lower_case[close[0]]}"?'
    return f"Choose from: {', '.join(list(by_lower_case.values())[:40])}."


def _quoted(value: object) -> object:
    if isinstance(value, str | dict | list) or value is None:
        return value
    raise ValueError(
        f"YAML read this name as {value!r}, which may not be what you typed (010 becomes 8). "
        "Put it in quotes."
    )


def _fit_for_a_path(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,79}", name):
        raise ValueError(
            f'"{name}" names a folder. Use up to 80 letters, digits, ".", "_" and "-", '
            "starting with a letter or digit."
        )
    return name


def listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


Text = Annotated[str, BeforeValidator(_quoted)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(listed)]
Name = Annotated[Text, AfterValidator(_fit_for_a_path)]


def short_for(key: str) -> BeforeValidator:
    """Let a bare word stand for a section that sets `key` alone, as in `model: forest`."""
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str) else value)


class Settings(BaseModel):
    """A section of the config."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, dict) and (unknown := [*values.keys() - cls.model_fields.keys()]):
            raise ValueError(
                " ".join(
                    f'Unknown key "{key}". {nearest(key, cls.model_fields)}'
                    for key in sorted(unknown, key=str)
                )
            )
        return values

    @model_validator(mode="wrap")
    @classmethod
    def _refuse_yes_for_a_number(cls, values: Any, build: Callable[[Any], Self]) -> Self:
        section = build(values)
        for key, given in values.items() if isinstance(values, dict) else ():
            if isinstance(given, bool) and type(getattr(section, key)) in (int, float):
                raise ValueError(f'"{key}" takes a number, and yes or no would count as 1 or 0.')
        return section
