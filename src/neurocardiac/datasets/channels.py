"""Tells EEG from ECG and from everything else, by name, and gives each channel one spelling."""

import re

_AFFIXES = re.compile(r"^EEG[\s_:-]*|[\s_-]+(REF|LE|AR|AVG|CAR)$|[.\s]+$", re.IGNORECASE)
_SCALP_SITE = re.compile(
    r"(N|Fp|AFp|AF|AFF|F|FFC|FFT|FC|FT|FCC|FTT|C|T|CCP|TTP|CP|TP|CPP|TPP|P|PPO|PO|POO|O|OI|I)"
    r"(z|10|[1-9])(h?)",
    re.IGNORECASE,
)
_OLD_NAMES = {"T3": "T7", "T4": "T8", "T5": "P7", "T6": "P8"}


def scalp_site(name: str) -> str | None:
    """The 10-05 name of a channel (`EEG T3-Ref` is `T7`), or None where it is no scalp site."""
    if not (site := _SCALP_SITE.fullmatch(_AFFIXES.sub("", name.strip()))):
        return None
    row = site[1].upper().replace("FP", "Fp")
    spelt = row + site[2].lower() + site[3].lower()
    return _OLD_NAMES.get(spelt, spelt)


def is_ecg(name: str) -> bool:
    return bool(re.search(r"E[CK]G", name, re.IGNORECASE))
