"""The fork server, between real processes."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from neurocardiac.plan.fork_server import ADDRESS

CONTROLLER = f"""
import os, sys
from neurocardiac.plan import fork_server
fork_server.start()
print(os.environ.get("{ADDRESS}", ""), flush=True)
sys.stdin.read()
"""
JOB = """
import sys
from functools import partial
from neurocardiac.plan.fork_server import hand_over
work = partial(exec, "import os, sys, time, pathlib\\n" + sys.argv[1], {})
sys.exit(0 if hand_over(work, ["colorsys", "not_installed"]) else 3)
"""
NOTE_PROCESSES = "pathlib.Path('ids').write_text(f'{os.getpid()} {os.getppid()}')"


class Study:
    def __init__(self, folder, **environment):
        self.folder = folder
        self.controller = subprocess.Popen(
            [sys.executable, "-c", CONTROLLER],
            cwd=folder,
            env=os.environ | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.address = self.controller.stdout.readline().strip()

    def job(self, code):
        environment = os.environ | {ADDRESS: self.address}
        return subprocess.Popen([sys.executable, "-c", JOB, code], env=environment)

    def fork_and_server(self):
        wait_until(lambda: (file := self.folder / "ids").exists() and file.read_text())
        return map(int, (self.folder / "ids").read_text().split())


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def has_ended(pid):
    try:
        return ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return True


@pytest.fixture
def study(tmp_path):
    started = Study(tmp_path)
    with started.controller:
        yield started


def test_each_job_finds_the_libraries_loaded_and_nothing_of_the_job_before(study):
    code = "own = sys.modules['colorsys']; assert not hasattr(own, 'used'); own.used = True"
    assert [study.job(code).wait() for _ in range(2)] == [0, 0]


def test_jobs_run_side_by_side(study):
    waiting = study.job(f"{NOTE_PROCESSES}\nwhile not os.path.exists('go'): time.sleep(0.01)")
    study.fork_and_server()
    assert study.job("pathlib.Path('go').touch()").wait() == 0
    assert waiting.wait() == 0


@pytest.mark.parametrize("code", ["1 / 0", "sys.exit('bad input')", "os.kill(os.getpid(), 9)"])
def test_a_failure_fails_its_job_and_no_other(study, code):
    assert study.job(code).wait() == 1
    assert study.job("pass").wait() == 0


def test_a_job_says_when_its_fork_was_killed(study, capfd):
    study.job("os.kill(os.getpid(), 9)").wait()
    assert "was killed" in capfd.readouterr().err


def test_killing_a_job_stops_its_work_and_lets_it_tidy_up(study):
    job = study.job(f"try: {NOTE_PROCESSES}; time.sleep(600)\nfinally: open('tidy', 'w').close()")
    fork, _ = study.fork_and_server()
    job.kill()
    job.wait()
    wait_until(lambda: has_ended(fork))
    assert (study.folder / "tidy").exists()


def test_the_server_ends_with_a_killed_controller_and_jobs_then_do_their_own_work(study):
    assert study.job(NOTE_PROCESSES).wait() == 0
    _, server = study.fork_and_server()
    study.controller.kill()
    wait_until(lambda: has_ended(server))
    assert study.job("pass").wait() == 3


def test_no_other_user_can_reach_it(study):
    assert Path(study.address).parent.stat().st_mode & 0o777 == 0o700


def test_a_path_too_long_for_a_socket_means_no_server(tmp_path):
    (deep := tmp_path / ("x" * 120)).mkdir()
    study = Study(tmp_path, TMPDIR=str(deep))
    assert study.job("pass").wait() == 3
    study.controller.communicate()
    assert (study.controller.returncode, list(deep.iterdir())) == (0, [])
