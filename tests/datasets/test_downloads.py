"""Every download here is from a server that the test starts on the loopback address."""

import hashlib
import io
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from neurocardiac.cli.download import download
from neurocardiac.datasets import downloads
from neurocardiac.datasets.downloads import (
    ListedArchive,
    ListedFiles,
    ZenodoArchives,
    download_dataset,
)
from neurocardiac.errors import InputError

FILES = {"a.edf": b"first" * 1000, "more/b.edf": bytes(range(256)) * 40}
SUMS = "".join(
    f"{hashlib.sha256(own).hexdigest()} {name}\n" for name, own in FILES.items()
).encode()


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        server, name = self.server, self.path.removeprefix("/")
        first = int(self.headers.get("Range", "bytes=0-")[6:-1]) if server.resumes else 0
        server.requests.append((name, first))
        if name not in server.files:
            return self.send_error(404)
        if not (body := server.files[name][first:]):
            return self.send_error(416)
        self.send_response(206 if first else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body[: server.cut_once.pop(name, None)])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.files = FILES | {"SHA256SUMS.txt": SUMS}
        server.requests, server.cut_once, server.resumes = [], {}, True
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def listed_files(server):
    return ListedFiles(server.url, hashlib.sha256(SUMS).hexdigest())


def zipped(files, folder=""):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, contents in files.items():
            archive.writestr(folder + name, contents)
    return packed.getvalue()


def files_under(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_the_command_leaves_the_data_set_and_nothing_else(
    server, listed_files, tmp_path, monkeypatch
):
    monkeypatch.setattr(downloads, "SOURCES", {"eegmat": listed_files})
    download("eegmat", tmp_path / "my data")
    assert [path.name for path in (tmp_path / "my data").iterdir()] == ["eegmat"]
    assert files_under(tmp_path / "my data/eegmat") == server.files
    server.requests.clear()
    download("eegmat", tmp_path / "my data")
    assert server.requests == []


@pytest.mark.parametrize(("resumes", "first_byte"), [(True, 3000), (False, 0)])
def test_a_broken_download_resumes(server, listed_files, tmp_path, resumes, first_byte):
    server.cut_once, server.resumes = {"more/b.edf": 3000}, resumes
    with pytest.raises(InputError, match=r"3000 of 10240 bytes.*again to resume"):
        download_dataset(listed_files, tmp_path / "set")
    assert not (tmp_path / "set").exists()
    server.requests.clear()
    download_dataset(listed_files, tmp_path / "set")
    assert server.requests == [("more/b.edf", first_byte)]
    assert files_under(tmp_path / "set") == server.files


def test_a_part_that_is_already_whole_is_kept(server, listed_files, tmp_path):
    (tmp_path / ".set.partial/files").mkdir(parents=True)
    (tmp_path / ".set.partial/files/a.edf.part").write_bytes(FILES["a.edf"])
    download_dataset(listed_files, tmp_path / "set")
    assert files_under(tmp_path / "set") == server.files


@pytest.mark.parametrize("name", ["a.edf", "SHA256SUMS.txt"])
def test_a_file_with_another_hash_is_not_kept(server, listed_files, tmp_path, name):
    server.files[name] = b"changed"
    with pytest.raises(InputError, match=f"{name}: what arrived does not have the sha256"):
        download_dataset(listed_files, tmp_path / "set")
    assert b"changed" not in files_under(tmp_path).values()


def test_a_missing_file_is_named(server, listed_files, tmp_path):
    del server.files["a.edf"]
    with pytest.raises(InputError, match=r"a\.edf: .*404"):
        download_dataset(listed_files, tmp_path / "set")


def test_an_archive_is_checked_and_mended_by_the_publishers_list(server, tmp_path):
    server.files["set-1.0.zip"] = zipped(FILES | {"a.edf": b"stale"}, "set-1.0/")
    download_dataset(ListedArchive(server.url, f"{server.url}/set-1.0.zip"), tmp_path / "set")
    assert files_under(tmp_path / "set") == FILES
    assert [name for name, _ in server.requests] == ["SHA256SUMS.txt", "set-1.0.zip", "a.edf"]


@pytest.mark.parametrize(
    ("served", "cause"),
    [
        ({"set.zip": zipped({"../../../outside": b"x"})}, "outside its folder"),
        ({"SHA256SUMS.txt": b"0" * 64 + b" ../../outside"}, "outside its folder"),
        ({"SHA256SUMS.txt": b"<html>Please log in</html>"}, "other than a list of hashes"),
        ({"set.zip": zipped(FILES).replace(b"first", b"FIRST")}, "damaged"),
    ],
)
def test_a_bad_archive_or_list_is_refused(server, tmp_path, served, cause):
    server.files |= served
    with pytest.raises(InputError, match=cause):
        download_dataset(ListedArchive(server.url, f"{server.url}/set.zip"), tmp_path / "data/set")
    assert not (tmp_path / "data/set").exists()
    assert not [*tmp_path.rglob("outside")]


def test_subjects_are_unpacked_once_and_lose_their_doubled_folders(server, tmp_path):
    archives = {"sub-01": zipped(FILES, "sub-01/"), "sub-03": zipped(FILES, "sub-03/sub-03/")}
    server.files = {f"{subject}.zip/content": own for subject, own in archives.items()}
    server.cut_once = {"sub-03.zip/content": 100}
    md5s = {subject: hashlib.md5(own).hexdigest() for subject, own in archives.items()}
    with pytest.raises(InputError, match="resume"):
        download_dataset(ZenodoArchives(server.url, md5s), tmp_path / "set")
    download_dataset(ZenodoArchives(server.url, md5s), tmp_path / "set")
    assert server.requests[2:] == [("sub-03.zip/content", 100)]
    assert files_under(tmp_path / "set/sub-01") == files_under(tmp_path / "set/sub-03") == FILES


def test_an_unknown_name_gets_the_nearest(tmp_path):
    with pytest.raises(InputError, match='Did you mean "ptb-xl"'):
        download("ptbxl", tmp_path)


def test_the_weights_come_through_the_encoders_own_download(tmp_path, monkeypatch, capsys):
    target = "neurocardiac.models.deep.encoder_source.download_ecg_fm"
    monkeypatch.setattr(target, lambda: tmp_path / "weights.pt")
    download("ecg-fm", tmp_path)
    assert str(tmp_path / "weights.pt") in capsys.readouterr().out


def test_the_pinned_list_is_the_published_one(real_data):
    published = hashlib.sha256((real_data / "eegmat/SHA256SUMS.txt").read_bytes()).hexdigest()
    assert downloads.SOURCES["eegmat"].list_sha256 == published
