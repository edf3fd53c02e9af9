"""A model bundle's format: a folder with `model.json`, and weights as plain arrays."""

import hashlib
import json
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from neurocardiac.config.kinds import Model
from neurocardiac.config.lab import OwnFiles
from neurocardiac.errors import InputError
from neurocardiac.windows.fingerprints import file_hash
from neurocardiac.windows.history import History

FORMAT_VERSION = 1
MANIFEST, WEIGHTS, BRIDGE = "model.json", "weights.npz", "bridge.npz"


def _checksum(values: dict[str, Any]) -> str:
    return hashlib.sha256(
        json.dumps(values | {"checksum": ""}, sort_keys=True).encode()
    ).hexdigest()


class Manifest(BaseModel):
    """All that is needed, beside the weights, to go from a recording to probabilities."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format_version: int = FORMAT_VERSION
    model: Model
    classes: tuple[str, ...]
    preprocessing: OwnFiles
    channels: tuple[str, ...]
    """The EEG channels that a recording must have."""
    lowest_sfreq: float
    features: tuple[str, ...]
    groups: tuple[str, ...]
    """The group of each feature."""
    required: tuple[str, ...]
    history: dict[str, History]
    warm_up: float
    """The study scored no window that ends sooner than this many seconds into a recording."""
    alignment: str
    rest_seconds: float
    encoder: str = ""
    encoder_digest: str = ""
    files: dict[str, str] = {}
    """The SHA-256 of each weights file."""
    checksum: str = ""
    """Of all else here: a changed class or band would still parse, and give wrong answers."""

    def write(self, folder: Path) -> None:
        hashes = {file.name: file_hash(file) for file in sorted(folder.glob("*.npz"))}
        sealed = self.model_copy(update={"files": hashes})
        sealed = sealed.model_copy(update={"checksum": _checksum(sealed.model_dump(mode="json"))})
        (folder / MANIFEST).write_text(sealed.model_dump_json(indent=1), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Refuses a bundle that is incomplete, corrupt, or from a newer format."""
        if not (path := folder / MANIFEST).is_file():
            raise InputError(
                f"{folder}: this is no model bundle, since it has no {MANIFEST}. Name the folder "
                "experiments/<name>/model of an experiment with `bundle: true`."
            )
        try:
            values = json.loads(path.read_bytes())
            if (version := values["format_version"]) > FORMAT_VERSION:
                raise InputError(
                    f"{path}: the bundle has format {version}, which is newer than this release "
                    f"reads ({FORMAT_VERSION}). Upgrade neurocardiac."
                )
            if values["checksum"] != _checksum(values):
                raise ValueError("its checksum does not match")
            manifest = cls.model_validate(values)
        except (ValidationError, ValueError, KeyError, TypeError) as error:
            cause = " ".join(str(error).split())[:200]
            raise InputError(f"{path}: it is corrupt ({cause}). Copy the bundle again.") from None
        for name in {WEIGHTS, *manifest.files}:
            file = folder / Path(name).name
            if not file.is_file() or file_hash(file) != manifest.files.get(name):
                raise InputError(f"{file}: it is missing or corrupt. Copy the bundle again.")
        return manifest
