"""What makes one person, visit and recording differ from the next, whatever the workload."""

from dataclasses import dataclass

import numpy as np

from neurocardiac.arrays import Floats
from neurocardiac.seeds import seed_for

_SPREADS = (1.0, 0.5, 0.3)  # of subjects, sessions and recordings


@dataclass(frozen=True)
class Offsets:
    """The random draws of one recording. Those of its subject and session are shared."""

    seed: int
    subject: str
    session: str
    recording: str
    size: float

    def draw(self, quantity: str, *shape: int) -> Floats:
        """The sum of a subject's, a session's and a recording's offset, in subject spreads."""
        levels = (self.subject, self.session, self.recording)
        total = np.zeros(shape)
        for depth, spread in enumerate(_SPREADS, start=1):
            rng = np.random.default_rng(seed_for(self.seed, quantity, *levels[:depth]))
            total += spread * rng.standard_normal(shape)
        return self.size * total

    def noise(self, quantity: str) -> np.random.Generator:
        names = (self.subject, self.session, self.recording)
        return np.random.default_rng(seed_for(self.seed, "noise", quantity, *names))
