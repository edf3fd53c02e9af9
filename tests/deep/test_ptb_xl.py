import numpy as np
import pytest

from neurocardiac.datasets import ptb_xl
from neurocardiac.errors import InputError

INDEX = """ecg_id,patient_id,report,scp_codes,filename_hr
1,15709.0,"sinusrhythmus, unauffällig","{'NORM': 80.0, 'SR': 0.0}",records500/00001_hr
2,15709.0,,"{'NORM': 50.0}",records500/00002_hr
7,13243.0,,"{'AFIB': 0.0}",records500/00007_hr
"""
HEADER = """00001_hr 2 500 5000
00001_hr.dat 16 1000.0(0)/mV 16 0 1000 19264 0 I
00001_hr.dat 16 1000.0(0)/mV 16 0 -2000 27008 0 AVR
"""


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "ptb-xl-1.0.3"
    (root / "records500").mkdir(parents=True)
    (root / "ptbxl_database.csv").write_text(INDEX, encoding="utf-8")
    (root / "records500/00001_hr.hea").write_text(HEADER)
    np.tile([1000, -2000], 5000).astype("<i2").tofile(root / "records500/00001_hr.dat")
    return tmp_path


def test_normal_records_are_read_by_lead_name_in_volts_without_padding(folder):
    (record,) = ptb_xl.list_normal_records(folder)
    assert (record.ecg_id, record.patient) == (1, 15709)
    expected = np.tile([[-2e-3], [1e-3]], 4950)
    np.testing.assert_allclose(ptb_xl.read_record(record, ["aVR", "I"]), expected)


def test_faulty_records_are_named(folder):
    (record,) = ptb_xl.list_normal_records(folder)
    header, samples = record.files
    with pytest.raises(InputError, match="00001_hr: it lacks lead V1"):
        ptb_xl.read_record(record, ["V1"])
    header.write_text(header.read_text().replace(" 500 ", " 100 "))
    with pytest.raises(InputError, match="at 500 Hz"):
        ptb_xl.read_record(record, ["I"])
    samples.write_bytes(samples.read_bytes()[:999])
    with pytest.raises(InputError, match="cannot be read"):
        ptb_xl.read_record(record, ["I"])


def test_a_faulty_or_missing_index_is_named(folder):
    index = ptb_xl.find_index(folder)
    index.write_text(INDEX + "8,1.0", encoding="utf-8")
    with pytest.raises(InputError, match="line 5"):
        ptb_xl.list_normal_records(folder)
    index.unlink()
    with pytest.raises(InputError, match="found 0 copies"):
        ptb_xl.list_normal_records(folder)


def test_a_split_keeps_each_patient_whole(tmp_path):
    records = [ptb_xl.Record(number, number % 50, tmp_path) for number in range(150)]
    split = ptb_xl.split_by_patient(records, seed=0)
    assert [len(part) for part in split] == [105, 15, 30]
    assert sorted(p for part in split for p in {r.patient for r in part}) == list(range(50))
    assert split != ptb_xl.split_by_patient(records, seed=1)
    with pytest.raises(InputError, match="needs 3"):
        ptb_xl.split_by_patient(records[:2], seed=0)
