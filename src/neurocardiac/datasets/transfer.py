"""Fetches and unzips files so that a final name only ever holds a whole, verified one."""

import hashlib
import shutil
import zipfile
import zlib
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from tqdm import tqdm

from neurocardiac.errors import InputError

_CHUNK_BYTES = 2**20
_TIMEOUT_SECONDS = 60


class Digest(NamedTuple):
    algorithm: str
    hexadecimal: str

    def matches(self, path: Path) -> bool:
        with path.open("rb") as file:
            found = hashlib.file_digest(
                file, lambda: hashlib.new(self.algorithm, usedforsecurity=False)
            )
        return found.hexdigest() == self.hexadecimal.lower()


def fetch(url: str, destination: Path, digest: Digest | None) -> Path:
    """Download to `destination`, from where an earlier attempt stopped."""
    if destination.is_file() and (digest is None or digest.matches(destination)):
        return destination
    destination.parent.mkdir(parents=True, exist_ok=True)
    part = destination.with_name(f"{destination.name}.part")
    try:
        _append_the_rest(url, part)
    except (OSError, HTTPException) as error:
        raise InputError(
            f"{url}: the download stopped ({error}). Run the command again to resume it."
        ) from error
    if digest and not digest.matches(part):
        part.unlink()
        raise InputError(
            f"{url}: what arrived does not have the {digest.algorithm} hash {digest.hexadecimal}, "
            "and was deleted. Run the command again; if this recurs, the source has changed."
        )
    return part.replace(destination)


def unzip(archive: Path, destination: Path) -> None:
    """Unpack to the new folder `destination`, less any wrapping folders named as the archive is."""
    scratch = archive.with_suffix(".unpacking")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        with zipfile.ZipFile(archive) as packed:
            members = packed.infolist()
            for member in members:
                refuse_escape(member.filename, archive)
            # zipfile never writes more than a member declares, and never makes a link.
            if (size := sum(own.file_size for own in members)) > shutil.disk_usage(scratch).free:
                raise InputError(
                    f"{archive}: it unpacks to {size / 1e9:.1f} GB, which the disk lacks. Free "
                    "some space, and run the command again."
                )
            for member in tqdm(members, desc=f"unzipping {archive.name}", leave=False):
                packed.extract(member, scratch)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        archive.unlink()
        raise InputError(
            f"{archive}: it is damaged ({error}), and was deleted. Run the command again."
        ) from error
    contents = scratch
    while [*contents.iterdir()] == [contents / archive.stem]:
        contents /= archive.stem
    destination.parent.mkdir(parents=True, exist_ok=True)
    contents.rename(destination)


def refuse_escape(name: str, source: Path) -> None:
    """Stop at a name, from an archive or a list of files, that points outside its folder."""
    path = PureWindowsPath(name)  # which knows both kinds of slash, and drives
    if path.anchor or ".." in path.parts:
        raise InputError(
            f'{source}: it names "{name}", which lies outside its folder, so it is not the '
            "published file. Delete it, and check where the download came from."
        )


def _append_the_rest(url: str, part: Path) -> None:
    held = part.stat().st_size if part.exists() else 0
    request = Request(url, headers={"Range": f"bytes={held}-"} if held else {})
    try:
        response = urlopen(request, timeout=_TIMEOUT_SECONDS)
    except HTTPError as refusal:
        refusal.close()
        if held and refusal.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # Nothing is left to send.
        raise
    if response.status != HTTPStatus.PARTIAL_CONTENT:
        held = 0
    total = None if response.length is None else held + response.length
    progress = tqdm(
        desc=part.stem, initial=held, total=total, unit="B", unit_scale=True, leave=False
    )
    with response, progress, part.open("ab" if held else "wb") as file:
        while chunk := response.read1(_CHUNK_BYTES):
            progress.update(file.write(chunk))
    if total is not None and (arrived := part.stat().st_size) < total:
        raise ConnectionError(f"{arrived} of {total} bytes arrived")
