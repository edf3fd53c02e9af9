"""The jobs that write simulated data, each folder whole or not at all."""

from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from neurocardiac.atomic import written_whole
from neurocardiac.config.datasets import SimulatedCohort
from neurocardiac.datasets import reader_of
from neurocardiac.datasets.recording import Recording
from neurocardiac.seeds import seed_for


def simulate_subject(
    dataset: str,
    recordings: Sequence[Recording],
    settings: SimulatedCohort,
    seed: int,
    output: Path,
) -> None:
    with written_whole(output) as draft:
        for recording in tqdm(recordings, desc="simulating", unit="recording"):
            reader_of(settings).write_recording(recording, settings, seed_for(seed, dataset), draft)


def simulate_records(records: int, seed: int, output: Path) -> None:
    from neurocardiac.datasets.simulation.ptb_xl import write_ptb_xl

    with written_whole(output) as draft:
        write_ptb_xl(draft, records, seed)
