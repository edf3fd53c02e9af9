"""From the `encoder` setting to an encoder. Random weights are given only when asked for."""

import hashlib
from pathlib import Path

from neurocardiac.errors import InputError
from neurocardiac.models.deep.checkpoint import load_encoder
from neurocardiac.models.deep.encoder import Encoder, EncoderShape
from neurocardiac.models.deep.recipes import ECG_FM, UNTRAINED_SMALL
from neurocardiac.models.deep.seeding import seeded

REPOSITORY = "wanglab/ecg-fm"
REVISION = "584219ea492cdeef2e19ffbdf9c6ecc874ba427e"
FILENAME = "mimic_iv_ecg_physionet_pretrained.pt"
SHA256 = "4d0142bcb485eb9f0c7845e0c19ff3463f6ae9d0e458eab69136efe90ceb9b7e"

_SMALL = EncoderShape(
    convolutions=((32, 10, 10), (32, 2, 2), (32, 2, 2)),
    width=64,
    feed_forward=64,
    layers=3,
    heads=2,
    position_taps=8,
    position_groups=4,
)


def resolve_encoder(setting: str) -> Encoder:
    """`ecg-fm`, `untrained-small`, or the path of a checkpoint."""
    if setting == UNTRAINED_SMALL:
        return untrained_small()
    return load_encoder(download_ecg_fm() if setting == ECG_FM else setting)


def untrained_small() -> Encoder:
    """A small encoder with the same random weights each time, for demonstrations and tests."""
    with seeded(0):
        return Encoder(_SMALL).eval()


def download_ecg_fm() -> Path:
    """The published pretrained checkpoint (1.1 GB), verified, in Hugging Face's cache."""
    try:
        from huggingface_hub import hf_hub_download

        path = Path(hf_hub_download(REPOSITORY, FILENAME, revision=REVISION))
    except Exception as error:  # the hub's errors and its HTTP client's share no base
        raise InputError(
            f"The ECG-FM weights could not be downloaded ({type(error).__name__}: {error})\n"
            f"Fetch https://huggingface.co/{REPOSITORY}/resolve/{REVISION}/{FILENAME} "
            "on a machine that can, and set `encoder` to that file's path."
        ) from error
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != SHA256:
        raise InputError(
            f"{path.resolve()}: its SHA-256 is {found}, where the published file's is {SHA256}. "
            "Delete it and try again."
        )
    return path
