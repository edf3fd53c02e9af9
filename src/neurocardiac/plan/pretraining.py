"""The jobs that a network starts from: the encoder's check, and LeadBridge's pre-training."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from neurocardiac.config.ptb_xl import SimulatedPtbXl
from neurocardiac.config.study import Study
from neurocardiac.datasets import ptb_xl, root_of
from neurocardiac.errors import InputError
from neurocardiac.models.deep.recipes import ECG_FM, UNTRAINED_SMALL
from neurocardiac.models.interface import Pretrained
from neurocardiac.plan.digests import REVISIONS, digest, file_state
from neurocardiac.plan.stage import Job
from neurocardiac.plan.stages import Stages


class Start(NamedTuple):
    pretrained: Pretrained = Pretrained()
    digest: str = ""
    inputs: tuple[Path, ...] = ()


class Pretraining:
    def __init__(self, study: Study, stages: Stages) -> None:
        self._study, self._stages = study, stages

    def start(self, leads: tuple[str, ...] | None) -> Start:
        """The encoder, and a bridge that is pre-trained from `leads` unless there are none."""
        bridges = [self.bridge(leads, "z-score")] if leads else []
        jobs = [self._encoder, *bridges]
        return Start(
            Pretrained(self._study.encoder, bridges[0].output / "bridge.npz" if bridges else None),
            digest([job.digest for job in jobs]),
            tuple(job.output for job in jobs),
        )

    def bridge(self, leads: tuple[str, ...], units: str) -> Job:
        assert self._study.clinical is not None
        (root, state, made), settings = self._records, self._study.clinical[1]
        return self._stages.train_bridge.add(
            {"leads": "-".join([*leads, units])},
            [REVISIONS["bridge"], self._study.seed, settings.epochs, settings.rate, state],
            {"simulated": made},
            root=root,
            settings=settings,
            leads=leads,
            units=units,
            seed=self._study.seed,
        )

    @cached_property
    def _encoder(self) -> Job:
        encoder = self._study.encoder
        named = encoder in (ECG_FM, UNTRAINED_SMALL)
        if not named and not Path(encoder).is_file():
            raise InputError(
                f'encoder: "{encoder}" is no file. Give a checkpoint\'s path, {ECG_FM} or '
                f"{UNTRAINED_SMALL}."
            )
        identity = encoder if named else file_state(Path(encoder))
        return self._stages.check_encoder.add(
            {}, [REVISIONS["networks"], identity], {}, encoder=encoder
        )

    @cached_property
    def _records(self) -> tuple[Path, str, list[Path]]:
        """Where the 12-lead records lie, a digest of them, and what a job must first make."""
        assert self._study.clinical is not None
        (name, settings), seed = self._study.clinical, self._study.seed
        if isinstance(settings, SimulatedPtbXl):
            arguments = {"records": settings.records, "seed": seed}
            job = self._stages.simulate_records.add(
                {"dataset": name}, [REVISIONS["simulation"], arguments], {}, **arguments
            )
            return job.output, job.digest, [job.output]
        root = root_of(settings, self._study.data)
        records = ptb_xl.list_normal_records(root)
        states = [(own.ecg_id, own.patient, *map(file_state, own.files)) for own in records]
        return root, digest(states), []
