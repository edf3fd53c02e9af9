"""`neurocardiac predict` and `neurocardiac stream`."""

import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neurocardiac.errors import InputError

if TYPE_CHECKING:
    from neurocardiac.deploy.model import Model

Bundle = Annotated[Path, typer.Argument(metavar="MODEL", help="A model bundle's folder.")]
Calibration = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="A recording of the person, for a model that needs one."),
]
Encoder = Annotated[
    str | None, typer.Option(metavar="FILE", help="The ECG-FM checkpoint, if moved.")
]
Corrections = Annotated[
    list[str] | None,
    typer.Option("--config", "-C", metavar="KEY=VALUE", help="rename, types, units or sfreq."),
]


def _load(
    bundle: Path, calibration: list[Path] | None, encoder: str | None, keys: list[str] | None
) -> "Model":
    from neurocardiac.config.files import read_overrides
    from neurocardiac.deploy.model import load_model

    model = load_model(bundle, encoder=encoder, **read_overrides(keys or [], {}))
    return model.calibrate(calibration) if calibration else model


def predict(
    bundle: Bundle,
    file: Annotated[Path, typer.Argument(help="A recording, in any supported format.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .csv; the plot goes beside it.")
    ],
    calibration: Calibration = None,
    encoder: Encoder = None,
    corrections: Corrections = None,
) -> None:
    """Write each window's class probabilities, and a plot of them over time."""
    if output.suffix.lower() != ".csv":
        raise InputError(f"{output}: the output is a CSV file. End its name in .csv.")
    if output.resolve() in [own.resolve() for own in (file, *(calibration or ()))]:
        raise InputError(f"{output}: this is one of the recordings. Choose another output.")
    from neurocardiac.deploy.timeline import save_timeline
    from neurocardiac.report.spreadsheets import write_csv

    model = _load(bundle, calibration, encoder, corrections)
    predictions, plot = model.predict(file), output.with_suffix(".png")
    try:
        write_csv(predictions, output)
        save_timeline(predictions, model.classes, file.name, plot)
    except OSError as error:
        raise InputError(f"{output}: {error.strerror}. Choose a path you can write to.") from None
    alone, unusable = predictions["fallback"].sum(), predictions["predicted"].isna().sum()
    print(
        f"Wrote {len(predictions)} windows to {output} and {plot}: {alone} from EEG alone, "
        f"{unusable} unusable.",
        file=sys.stderr,
    )


def stream(
    bundle: Bundle,
    name: Annotated[
        list[str] | None, typer.Option(help="A stream to read. By default, all of type EEG or ECG.")
    ] = None,
    output: Annotated[
        str, typer.Option(help="The name of the stream to publish.")
    ] = "neurocardiac",
    wait: Annotated[float, typer.Option(help="Seconds to wait for the streams.")] = 30.0,
    seconds: Annotated[float | None, typer.Option(help="Stop after this long.")] = None,
    calibration: Calibration = None,
    encoder: Encoder = None,
    corrections: Corrections = None,
) -> None:
    """Decode live Lab Streaming Layer signals into a stream of probabilities."""
    if not find_spec("mne_lsl"):
        raise InputError("Streaming needs mne-lsl. Install it with `pip install mne-lsl`.")
    from neurocardiac.deploy.lsl import run_stream

    model = _load(bundle, calibration, encoder, corrections)
    with suppress(KeyboardInterrupt):
        run_stream(model, name or [], output, wait, seconds)
