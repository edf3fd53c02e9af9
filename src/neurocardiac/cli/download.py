"""`neurocardiac download`."""

from pathlib import Path
from typing import Annotated

import typer


def download(
    name: Annotated[str, typer.Argument(help="eegmat, ptb-xl, cog-bci or ecg-fm.")],
    data: Annotated[Path, typer.Option(metavar="DIR", help="The study's `data`.")] = Path("data"),
) -> None:
    """Fetch and verify a public data set or the ECG-FM weights. Run it again to resume."""
    from neurocardiac.config.base import nearest
    from neurocardiac.datasets.downloads import SOURCES, download_dataset
    from neurocardiac.errors import InputError
    from neurocardiac.models.deep.recipes import ECG_FM

    if name == ECG_FM:
        from neurocardiac.models.deep.encoder_source import download_ecg_fm

        print(f"The weights are at {download_ecg_fm()}, where `encoder: {ECG_FM}` finds them.")
        return
    if name not in SOURCES:
        raise InputError(f'"{name}" cannot be downloaded. {nearest(name, [*SOURCES, ECG_FM])}')
    folder = data.expanduser() / name
    if folder.is_dir() and any(folder.iterdir()):
        print(f"{folder} exists, and was not checked or changed. Move it away to download anew.")
        return
    download_dataset(SOURCES[name], folder)
    print(f"Downloaded and verified {folder}.")
