"""The jobs that turn each subject's files into a cohort's index."""

from dataclasses import astuple
from functools import cached_property
from pathlib import Path

from neurocardiac.config.datasets import DatasetSettings, SignalDataset, SimulatedCohort
from neurocardiac.config.study import Study
from neurocardiac.datasets import list_dataset, root_of
from neurocardiac.datasets.recording import Recording
from neurocardiac.plan.digests import REVISIONS, file_state
from neurocardiac.plan.pretraining import Pretraining
from neurocardiac.plan.stage import Job
from neurocardiac.plan.stages import Stages
from neurocardiac.windows.source import Source


class DatasetPlan:
    """One data set's jobs. Those of a feature group exist once something asks for the group."""

    def __init__(self, name: str, study: Study, stages: Stages, pretraining: Pretraining) -> None:
        self.name = name
        self.settings: DatasetSettings = study.cohorts[name]
        self.root = root_of(self.settings, study.data)
        self.listing = list_dataset(name, self.settings, self.root)
        self.subjects = self.listing.by_subject()
        self.cohorts: dict[str, Job] = {}
        self._seed, self._stages, self._pretraining = study.seed, stages, pretraining

    def cohort(self, group: str) -> Job:
        if group not in self.cohorts:
            jobs = [self._extract(subject, group) for subject in self.subjects]
            stores = [job.output for job in jobs]
            self.cohorts[group] = self._stages.join_cohort.add(
                {"dataset": self.name, "group": group},
                [REVISIONS["cohort"], [job.digest for job in jobs]],
                {"stores": stores},
                dataset=self.name,
                group=group,
                stores=stores,
            )
        return self.cohorts[group]

    def source(self, groups: tuple[str, ...]) -> Source:
        indexes = {group: self.cohort(group).output for group in groups}
        waveforms = self.cohort("waveform").inputs["stores"] if "waveform" in groups else ()
        warm_up = self.settings.warm_up_seconds
        return Source(self.name, self.listing.classes, warm_up, indexes, tuple(waveforms))

    @property
    def leads(self) -> tuple[str, ...]:
        """In the order of the cohort's index."""
        assert isinstance(self.settings, SignalDataset)
        assert self.settings.waveform is not None
        return tuple(sorted(self.settings.waveform.leads))

    def _embed(self, subject: str) -> Job:
        waveforms, start = self._extract(subject, "waveform"), self._pretraining.start(self.leads)
        return self._stages.embed_subject.add(
            {"dataset": self.name, "subject": subject},
            [waveforms.digest, start.digest],
            {"waveforms": [waveforms.output], "pretrained": start.inputs},
            waveforms=waveforms.output,
            pretrained=start.pretrained,
        )

    def _extract(self, subject: str, group: str) -> Job:
        if group == "embedding":
            return self._embed(subject)
        root, files, state = self._raw[subject]
        revisions = [REVISIONS["reading"], REVISIONS.get(group)]
        return self._stages.extract_features.add(
            {"dataset": self.name, "subject": subject, "group": group},
            [
                revisions,
                self.settings.reader,
                self.settings.groups[group],
                self.settings.reading_settings,
                state,
            ],
            {"simulated": [] if files else [root], "raw": files},
            dataset=self.name,
            settings=self.settings,
            root=root,
            recordings=self.subjects[subject],
            group=group,
        )

    @cached_property
    def _raw(self) -> dict[str, tuple[Path, list[Path], object]]:
        """By subject: the root of its files, those that exist beforehand, and their state."""
        raw: dict[str, tuple[Path, list[Path], object]] = {}
        for subject, recordings in self.subjects.items():
            listed = [astuple(recording) for recording in recordings]
            if isinstance(self.settings, SimulatedCohort):
                job = self._simulate(subject, recordings, self.settings)
                raw[subject] = job.output, [], [listed, job.digest]
            else:
                files = list(dict.fromkeys(self.root / f for own in recordings for f in own.files))
                raw[subject] = self.root, files, [listed, list(map(file_state, files))]
        return raw

    def _simulate(
        self, subject: str, recordings: tuple[Recording, ...], settings: SimulatedCohort
    ) -> Job:
        return self._stages.simulate_subject.add(
            {"dataset": self.name, "subject": subject},
            [
                REVISIONS["simulation"],
                self._seed,
                settings.signal_settings,
                [r.name for r in recordings],
            ],
            {},
            dataset=self.name,
            recordings=recordings,
            settings=settings,
            seed=self._seed,
        )
