"""EOG regression, interpolation, re-referencing and rejection, each within a single window.

Nothing is fitted to a recording or decided from it. So cleaning widens no window's support,
leaves no mark of the recording, reads no label, and does to a live stream what it does to a file.
"""

from collections.abc import Sequence

import numpy as np

from neurocardiac.arrays import Floats, Integers, Mask
from neurocardiac.config.base import nearest
from neurocardiac.config.features import BandPower
from neurocardiac.datasets.channels import Role, electrode_key, role_of
from neurocardiac.errors import InputError
from neurocardiac.windows.measures import Flag
from neurocardiac.windows.splines import interpolation_weights, site_directions

_LEAST_TO_INTERPOLATE_FROM, _LEAST_TO_AVERAGE = 4, 2


class Cleaner:
    """Works on "rows": the measured channels, then those that only help to clean them."""

    def __init__(self, names: Sequence[str], settings: BandPower) -> None:
        """`names` are the channels of an EEG stream."""
        self._settings = settings
        roles = list(map(role_of, names))
        readable = (None, Role.MARKED_BAD) if settings.interpolate else (None,)
        scalp = [row for row, role in enumerate(roles) if role in readable]
        ears = [row for row, role in enumerate(roles) if role is Role.EAR]
        reference = _rows_of(settings.reference_channels, names, scalp + ears, "reference")
        measured = _rows_of(settings.channels, names, scalp, "channels") or scalp
        if len(reference) == 1:  # Against itself it is zero.
            measured = [row for row in measured if row not in reference]
        eog = [row for row, role in enumerate(roles) if role is Role.EOG and settings.regress_eog]

        self.channels = tuple(names[row].removeprefix(Role.MARKED_BAD) for row in measured)
        self._rows = list(dict.fromkeys(measured + reference + eog))
        self._takes_all = self._rows == list(range(len(names))) and not any(roles)
        self._marked = [at for at, row in enumerate(self._rows) if roles[row] is Role.MARKED_BAD]
        self._reference = [self._rows.index(row) for row in reference]
        self._eog = [self._rows.index(row) for row in eog]
        self._refuse_the_impossible()

    def select(self, volts: Floats) -> Floats:
        """The rows, from the stream's (channels, samples). One that is marked bad is made flat."""
        if self._takes_all:
            return volts
        rows = volts[self._rows]
        rows[self._marked] = 0
        return rows

    def measured_flags(self, flags: Integers) -> Integers:
        """(windows, rows) -> (windows, channels). Noise in the reference reaches every channel."""
        inherited = np.bitwise_or.reduce(flags[:, self._reference], axis=1, keepdims=True)
        own: Integers = (
            flags[:, : len(self.channels)] | inherited & (Flag.NOISY | Flag.CLIPPED).value
        )
        return own

    def rejects(self, flags: Integers) -> Mask:
        """(windows, rows) -> whether each window has too many poor channels to keep or mend."""
        settings, count = self._settings, len(self.channels)
        poor = np.count_nonzero(self.measured_flags(flags), axis=1)
        least_good = _LEAST_TO_AVERAGE if settings.average_reference else 0
        if settings.interpolate:
            least_good = max(_LEAST_TO_INTERPOLATE_FROM, -(-count // 2))
        most_poor = 1.0 if settings.reject_above is None else settings.reject_above
        rejected: Mask = (poor > 0) & (count - poor < least_good) | (poor / count > most_poor)
        return rejected

    def alters(self, flags: Integers) -> Mask:
        """(windows, rows) -> whether `clean` would change each window."""
        always = bool(self._eog or self._reference or self._settings.average_reference)
        return np.asarray(always | self._settings.interpolate & flags.any(axis=1))

    def clean(self, window: Floats, flags: Integers) -> Floats:
        """One filtered window, (rows, samples), and its (rows,) flags -> (channels, samples)."""
        window = window - window.mean(axis=1, keepdims=True, dtype=np.float64)
        if eog := [row for row in self._eog if not flags[row] & Flag.FLAT]:
            eyes = window[eog]
            window -= window @ np.linalg.pinv(eyes) @ eyes
        scalp, good = window[: len(self.channels)], flags[: len(self.channels)] == 0
        if self._settings.interpolate and not good.all():
            sites = np.array(self.channels, object)
            weights = interpolation_weights(tuple(sites[good]), tuple(sites[~good]))
            scalp[~good], good = weights @ scalp[good], np.ones_like(good)
        if self._settings.average_reference:
            scalp -= scalp[good].mean(axis=0)
        elif self._reference:
            scalp -= window[self._reference].mean(axis=0)
        return np.asarray(scalp)

    def _refuse_the_impossible(self) -> None:
        settings = self._settings
        if len(self.channels) < (_LEAST_TO_AVERAGE if settings.average_reference else 1):
            raise InputError(
                "it has too few EEG channels for `bandpower.reference`. Remove the key."
            )
        if settings.regress_eog and not self._eog:
            raise InputError(
                "it has no EOG channel at the EEG's rate. Name one under `types`, or turn "
                "`bandpower.regress_eog` off."
            )
        if settings.interpolate and (lost := sorted({*self.channels} - {*site_directions()})):
            raise InputError(
                f"{', '.join(lost):.100} has no known position to interpolate with. Give it a "
                "10-05 name under `rename`, or leave it out of `bandpower.channels`."
            )


def _rows_of(wanted: Sequence[str], names: Sequence[str], among: list[int], key: str) -> list[int]:
    rows = {electrode_key(names[row]): row for row in among}
    for name in wanted:
        if electrode_key(name) not in rows:
            choices = (names[row].removeprefix(role_of(names[row]) or "") for row in among)
            raise InputError(
                f'`bandpower.{key}` names "{name}", which it lacks or marks as bad. '
                + nearest(name, choices)
            )
    return list(dict.fromkeys(rows[electrode_key(name)] for name in wanted))
