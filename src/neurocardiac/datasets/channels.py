"""Tells EEG from ECG and from everything else, by name, and gives each channel one spelling."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from neurocardiac.config.lab import Reading
from neurocardiac.datasets.signal_file import Channel

_AFFIXES = re.compile(r"^EEG[\s_:.-]*|[\s_-]+(REF|LE|AR|AVG|CAR)$|[.\s]+$", re.IGNORECASE)
_SCALP_SITE = re.compile(
    r"(N|Fp|AFp|AF|AFF|F|FFC|FFT|FC|FT|FCC|FTT|C|T|CCP|TTP|CP|TP|CPP|TPP|P|PPO|PO|POO|O|OI|I)"
    r"(z|10|[1-9])(h?)",
    re.IGNORECASE,
)
_OLD_NAMES = {"T3": "T7", "T4": "T8", "T5": "P7", "T6": "P8"}
_EARS = {"A1", "A2", "M1", "M2"}
_LEAD = re.compile(r"(?:E[CK]G)?[\s_:.-]*(?:LEAD|ML)?[\s_-]*(I{1,3}|AV[RLF]|V[1-6])")
_COPY_NUMBER = re.compile(r"-(\d+)$")  # MNE's mark on a label that a file repeats.


class Role(StrEnum):
    """Leads the name of a channel that travels with the EEG but is not measured as it is."""

    EOG = "eog:"
    EAR = "ear:"
    MARKED_BAD = "bad:"


class Identity(NamedTuple):
    kind: str
    """One of `ChannelType`."""
    name: str


def scalp_site(name: str) -> str | None:
    """The 10-05 name of a channel (`EEG T3-Ref` is `T7`), or None where it is no scalp site."""
    if not (site := _SCALP_SITE.fullmatch(_bare(name))):
        return None
    row = site[1].upper().replace("FP", "Fp")
    spelt = row + site[2].lower() + site[3].lower()
    return _OLD_NAMES.get(spelt, spelt)


def is_ecg(name: str) -> bool:
    return bool(re.search(r"E[CK]G", name, re.IGNORECASE) or _LEAD.fullmatch(name.upper()))


@lru_cache(maxsize=4096)  # A live stream asks again for every window.
def electrode_key(name: str) -> str:
    """What every spelling of one electrode has in common, with or without a role."""
    name = name.removeprefix(role_of(name) or "")
    return (scalp_site(name) or _bare(name)).casefold()


@lru_cache(maxsize=4096)
def role_of(name: str) -> Role | None:
    return next((role for role in Role if name.startswith(role)), None)


def identify(channels: Sequence[Channel], reading: Reading) -> list[Identity]:
    """Each channel's type and standard name. The config's word comes first, then the file's.

    A file's word that a channel is EEG counts for nothing, as most formats say so of all.
    """
    renames = {old.casefold(): new for old, new in reading.rename.items()}
    names = [renames.get(own.name.strip().casefold(), own.name.strip()) for own in channels]
    stated = [
        _stated_type(own.name, name, reading) for own, name in zip(channels, names, strict=True)
    ]
    identities = []
    for channel, name, kind, electrode in zip(
        channels, names, stated, _electrodes(names), strict=True
    ):
        kind = kind or _type_by_name(channel, name, electrode)
        if kind == "eeg":
            name = electrode or _bare(name).upper() or name
            if channel.marked_bad and not role_of(name):
                name = Role.MARKED_BAD + name
        elif kind == "eog":
            name = Role.EOG + name
        elif kind == "ecg" and (lead := _LEAD.fullmatch(name.upper())):
            name = lead[1].replace("AV", "aV")
        identities.append(Identity(kind, name))
    return identities


def _bare(name: str) -> str:
    return _AFFIXES.sub("", name.strip())


def _stated_type(original: str, renamed: str, reading: Reading) -> str | None:
    for pattern, kind in reading.types.items():
        # Only `*` is special: names hold brackets.
        wildcard = re.sub(r"([\[?])", r"[\1]", pattern.casefold())
        if any(fnmatchcase(name.strip().casefold(), wildcard) for name in (original, renamed)):
            return kind
    return None


def _type_by_name(channel: Channel, name: str, electrode: str | None) -> str:
    if is_ecg(name) and channel.kind in ("eeg", "misc"):
        return "ecg"
    if "EOG" in name.upper():
        return "eog"
    if re.fullmatch(r"status|trig(ger)?s?|markers?|events?|stim", name, re.IGNORECASE):
        return "trigger"
    if channel.kind in ("ecg", "eog", "trigger"):
        return channel.kind
    return "eeg" if electrode and channel.kind == "eeg" else "ignore"


def _electrodes(names: Sequence[str]) -> list[str | None]:
    """The standard name of each EEG electrode, which may depend on the rest of the cap."""
    bare = [_bare(name).upper() for name in names]
    # BioSemi numbers its electrodes in banks, so that its C3 and F4 are not the 10-20 system's.
    in_banks = {"A3", "B1"} <= set(bare)
    numbered = in_banks or {"E1", "E2", "E3"} <= set(bare)
    copies = Counter(_COPY_NUMBER.sub("", name) for name in names if _COPY_NUMBER.search(name))

    def electrode(name: str, short: str) -> str | None:
        if numbered and re.fullmatch(r"[A-I]\d+" if in_banks else r"E\d+", short):
            return f"cap-{short}"
        if short in _EARS:
            return Role.EAR + short
        if short.isdigit() and name.upper().startswith("EEG"):
            return f"EEG{int(short)}"
        label = _COPY_NUMBER.sub("", name)
        if copies[label] > 1 and (site := scalp_site(label)):
            return site + name.removeprefix(label)
        active, _, other = short.partition("-")
        if (site := scalp_site(active)) and (other in _EARS or scalp_site(other)):
            return f"{site}-{scalp_site(other) or other}"
        return scalp_site(name)

    return list(map(electrode, names, bare))
