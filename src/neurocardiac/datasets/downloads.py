"""Where the public data sets are published, and how each download is verified."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from tqdm import tqdm

from neurocardiac.datasets.transfer import Digest, fetch, refuse_escape, unzip
from neurocardiac.errors import InputError

_SUMS = "SHA256SUMS.txt"


class Source(Protocol):
    def gather(self, folder: Path, scratch: Path) -> None:
        """Fill `folder` with verified files. Both folders outlive an interrupted attempt."""


@dataclass(frozen=True)
class ListedFiles:
    """A PhysioNet project, file by file. Pinning its list of hashes pins every file."""

    url: str
    list_sha256: str

    def gather(self, folder: Path, scratch: Path) -> None:
        sums = fetch(f"{self.url}/{_SUMS}", folder / _SUMS, Digest("sha256", self.list_sha256))
        for name, digest in tqdm(_listed_digests(sums).items(), desc="downloading", unit="file"):
            fetch(f"{self.url}/{name}", folder / name, digest)


@dataclass(frozen=True)
class ListedArchive:
    """A PhysioNet project as one ZIP, checked against the publisher's list: nothing is pinned."""

    url: str
    archive_url: str

    def gather(self, folder: Path, scratch: Path) -> None:
        digests = _listed_digests(fetch(f"{self.url}/{_SUMS}", scratch / _SUMS, None))
        archive = fetch(self.archive_url, scratch / self.archive_url.rpartition("/")[2], None)
        if not folder.exists():
            unzip(archive, folder)
        for name, digest in tqdm(digests.items(), desc="verifying", unit="file"):
            fetch(f"{self.url}/{name}", folder / name, digest)  # only where the ZIP's copy differs


@dataclass(frozen=True)
class ZenodoArchives:
    """A Zenodo record with one ZIP for each subject, each deleted once it is unpacked."""

    url: str
    md5_by_subject: dict[str, str]

    def gather(self, folder: Path, scratch: Path) -> None:
        for subject, md5 in tqdm(self.md5_by_subject.items(), desc="downloading", unit="subject"):
            if not (folder / subject).exists():
                name = f"{subject}.zip"
                archive = fetch(f"{self.url}/{name}/content", scratch / name, Digest("md5", md5))
                unzip(archive, folder / subject)
                archive.unlink()


_COG_BCI_MD5 = """
23f1f74cced86b40a0a956c67bba74fb f3f0b80c9752494c7e0eaba2b5cba63b 3120766d0e2d65ef0299980381f4aa3e
613ae1a3937261ba07ff239f80f6ebf9 9395a89068a247dc1f28bee677a2522d da029812690e0e352d7b4a3f2f3231f3
1c7778dd78b514108d20c39bd13f83b0 3ddf5876b2ed252d7210be6bb5c54b79 84e52f812865cc500f3c8d39b82a3d5f
3470c8890aa6ae5bd684c2a4127554f8 c63aab36869315fa7303c76c4bfaa0e6 7fda5b987eb6374a257b142b839fcd28
f0b00c46f9f2c6088e4d9a8b0affea81 03e164e277d89070c30fa59424cd78c4 1fd226373725dc3783d33a8c62ed06d6
0dbab52411a3d8c2a07f7b2d749039c9 1c81adb20356f3f1429df7d0dd7bb914 76999fc70c7fd2d9ddbd9138deb14f8d
fe9b49a82ce7c4b0fadb2b9e7900bb65 6db83600139c2d075e96593d1a692ff1 34a1bb2d9f95e5c7664c0fd6c2f00333
4cfd73876a2de9b87a381260d750900d e2cdcf884ca801b10951a2ede52d53cb b3af9f114daa6f8a6022db580e9e012c
bbe75eb0758ff331f0807b242ee3119c e650edc8edcbbb295f3fa49f0bc9c62d 0751c82f0cbeb2ee07e8ecec66d2797c
4d3862026ba6775f29b68a0c2b32e5f7 cfee23041f75b86b9e7d6f671c633287
"""

SOURCES: dict[str, Source] = {
    "eegmat": ListedFiles(
        "https://physionet.org/files/eegmat/1.0.0",
        list_sha256="85c71151495c8543e80fd48559cb62eca7b6c407ed5e96c8e490db7ecabf1fa0",
    ),
    "ptb-xl": ListedArchive(
        "https://physionet.org/files/ptb-xl/1.0.3",
        archive_url="https://physionet.org/static/published-projects/ptb-xl/"
        "ptb-xl-a-large-publicly-available-electrocardiography-dataset-1.0.3.zip",
    ),
    "cog-bci": ZenodoArchives(
        "https://zenodo.org/api/records/7413650/files",
        {f"sub-{number:02}": md5 for number, md5 in enumerate(_COG_BCI_MD5.split(), start=1)},
    ),
}


def download_dataset(source: Source, destination: Path) -> None:
    """Make `destination` only once all of it is there: a study would take a part for the whole."""
    scratch = destination.with_name(f".{destination.name}.partial")
    try:
        source.gather(scratch / "files", scratch)
        (scratch / "files").rename(destination)
    except OSError as error:
        raise InputError(
            f"{error.filename or scratch}: {error.strerror}. Mend that and run the command again, "
            "or choose another folder with --data."
        ) from error
    shutil.rmtree(scratch)


def _listed_digests(sums: Path) -> dict[str, Digest]:
    lines = sums.read_text(encoding="utf-8", errors="replace").strip().splitlines()
    entries = [re.fullmatch(r"([0-9a-f]{64}) [ *]?(.+)", line) for line in lines]
    if not entries or not all(entries):
        sums.unlink()
        raise InputError(
            f"{sums}: the server sent something other than a list of hashes, as a proxy's login "
            "page would be. Check the connection, and run the command again."
        )
    digests = {entry[2]: Digest("sha256", entry[1]) for entry in filter(None, entries)}
    for name in digests:
        refuse_escape(name, sums)
    return digests
