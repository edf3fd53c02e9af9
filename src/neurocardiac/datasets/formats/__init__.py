"""Opens a signal file of any supported format. Each format's library loads on first use."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from neurocardiac.config.lab import Reading
from neurocardiac.datasets.signal_file import SignalFile
from neurocardiac.errors import InputError

_MODULES = {
    **dict.fromkeys((".edf", ".bdf", ".vhdr", ".set", ".fif", ".fif.gz"), "raw_files"),
    ".xdf": "formats.xdf",
    ".hea": "formats.wfdb_records",
    **dict.fromkeys((".csv", ".tsv", ".txt"), "formats.csv_columns"),
}
SUFFIXES = tuple(_MODULES)
_HEADER_OF = {".eeg": ".vhdr", ".vmrk": ".vhdr", ".fdt": ".set", ".dat": ".hea"}


def read_file(path: Path, reading: Reading) -> SignalFile:
    suffix = next((end for end in SUFFIXES if path.name.lower().endswith(end)), None)
    if suffix is None:
        header = _HEADER_OF.get(path.suffix.lower())
        remedy = f"Name its {header} file instead." if header else f"Use {', '.join(SUFFIXES)}."
        raise InputError(f"{path}: this is no kind of file that can be opened. {remedy}")
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check its path, and its letter case.")
    module = import_module(f"neurocardiac.datasets.{_MODULES[suffix]}")
    with damage_as_input_error(path):
        file: SignalFile = module.read_file(path, reading)
    return file


@contextmanager
def damage_as_input_error(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # The libraries' readers fail with any type, assertions included.
        raise InputError(
            f"{path}: the file is damaged, truncated or not what its name says "
            f"({type(error).__name__}: {error}). Copy it again."
        ) from error


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before a refusal by code that knows only its streams."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from error


def refuse_truncation(path: Path, data_file: Path, held: float, stated: float) -> None:
    """`held` and `stated` are seconds."""
    if held < stated - 1e-6:
        holder = "it" if data_file.name == path.name else f"its data file {data_file.name}"
        raise InputError(
            f"{path}: the file is truncated: {holder} holds {held:.6g} s of the {stated:.6g} s "
            "that the header states. Copy it again."
        )
