"""`neurocardiac check`."""

from datetime import time

import yaml
from lab.recordings import made, sheet_study, write, write_edf
from typer.testing import CliRunner

from neurocardiac.checks.study import check_study
from neurocardiac.cli import app
from neurocardiac.plan.study import Plan


def cohort(folder, seconds=(20, 20), counterbalanced=True):
    rows = ["subject,path,label,notes"]
    for subject in range(4):
        for level, label in enumerate(("low", "high")):
            hour = 9 + (level + subject * counterbalanced) % 2
            own = made(seconds[level], seed=2 * subject + level)
            write_edf(folder / f"{subject}{label}.edf", own, starttime=time(hour))
            rows.append(f"00{subject},{subject}{label}.edf,{label},fine")
    return "\n".join(rows) + "\n"


def run_check(study, **changes):
    config = study.data / "study.yaml"
    config.write_text(yaml.safe_dump(study.model_dump(mode="json", exclude_unset=True) | changes))
    return CliRunner().invoke(app, ["check", str(config)])


def test_a_sound_study_is_summarised(tmp_path):
    study = sheet_study(tmp_path, cohort(tmp_path), hrv={"context_seconds": 10})
    result = run_check(study)
    assert result.exit_code == 0
    assert "002 1 2 high, low 8 1 250 0.7" in " ".join(result.output.split())
    assert "warm-up costs 16 of 56 labelled windows" in result.output
    assert f"{len(Plan(study).stages.jobs)} jobs" in result.output
    assert 'Skipped column "notes"' in result.output
    assert "tied to" not in result.output
    assert not study.results.exists()


def test_class_tied_to_length_or_order_is_warned_of(tmp_path):
    text = cohort(tmp_path, seconds=(30, 10), counterbalanced=False)
    warnings = " ".join(check_study(sheet_study(tmp_path, text)).warnings)
    assert '"low" lasts 30 s and "high" 10 s' in warnings
    assert "4 of 4 sessions run low, then high" in warnings


def test_every_problem_is_shown_at_once(tmp_path):
    text = cohort(tmp_path) + "004,x.edf,,\n"
    (tmp_path / "0low.edf").unlink()
    (tmp_path / "0high.edf").write_bytes((tmp_path / "0high.edf").read_bytes()[:9000])
    write_edf(tmp_path / "1low.edf", made(seed=20), unit="")
    write(tmp_path / "3high.edf", made(seed=4))
    typo = {"model": {"kind": "forest", "features": ["bandpwer"]}, "protocol": "loso"}
    experiments = {"fine": {"model": "logistic", "protocol": "loso"}, "typo": typo}
    result = run_check(sheet_study(tmp_path, text), experiments=experiments)
    assert result.exit_code == 1
    for cause in (
        "Problems (6)",
        'Did you mean "bandpower"',
        "line 10: it has no label",
        "0low.edf: there is no such file",
        "0high.edf: the file is truncated",
        "1low.edf: its EEG measures",
        "003/1/3high repeats 002/1/2low",
    ):
        assert cause in result.output


def test_a_warm_up_that_takes_every_window_is_a_problem(tmp_path):
    findings = check_study(sheet_study(tmp_path, cohort(tmp_path), hrv={}))
    assert ["Shorten `hrv.context_seconds`" in own for own in findings.problems] == [True, True]


def test_a_checkpoint_is_loaded_before_any_job_needs_it(tmp_path):
    (tmp_path / "encoder.pt").write_bytes(b"not a checkpoint")
    study = sheet_study(tmp_path, cohort(tmp_path))
    deep = {"deep": {"model": {"kind": "cogadapt", "bridge": "kaiming"}, "protocol": "loso"}}
    assert run_check(study, encoder=str(tmp_path / "encoder.pt")).exit_code == 0
    result = run_check(study, encoder=str(tmp_path / "encoder.pt"), experiments=deep)
    assert result.exit_code == 1
    assert "encoder.pt" in result.output
