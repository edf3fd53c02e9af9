"""Small files laid out as CLARE's and CL-Drive's are, made without the simulator.

Every channel is a ramp of the seconds since its file began, so a value says when it was sampled.
"""

import numpy as np

ECG_HEADER = (
    "Timestamp,ECG LL-RA RAW,ECG LL-RA CAL,ECG LA-RA RAW,ECG LA-RA CAL,ECG Vx-RL RAW,ECG Vx-RL CAL"
)


def write_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(f"{line}\r\n" for line in lines).encode())
    return path


def write_eeg(path, start=0.0, seconds=2, dropout=(0, 0)):
    """TP9 is the ramp in µV; the other channels lie 10, 20 and 30 µV above it."""
    lines = ["Timestamp,TP9,AF7,AF8,TP10"]
    for t in np.arange(0, seconds, 1 / 256):
        cells = ",,," if dropout[0] <= t < dropout[1] else f"{t},{t + 10},{t + 20},{t + 30}"
        lines.append(f"{start + t:.6f},{cells}")
    write_lines(path, lines)


def write_ecg(path, start=0.0, seconds=2, lost=(0, 0)):
    """LL-RA is the ramp in mV, LA-RA 7 mV below and Vx-RL 4 above. Half the rows are blank."""
    lines = [ECG_HEADER]
    for sample, t in enumerate(np.arange(0, seconds, 1 / 512)):
        if not lost[0] <= t < lost[1]:
            lines.append(f"{start + t:.4f},-27456.0,{t},-97261.0,{t - 7},54069.0,{t + 4}")
        lines += [f"{start + t + 0.001:.4f},,,,,,"] * (sample % 3)
    write_lines(path, lines)


def value_at(stream, channel, seconds):
    """The sample nearest to `seconds` on the recording's clock."""
    (segment,) = [own for own in stream.segments if own.start <= seconds < stream.end_of(own)]
    sample = segment.first + round((seconds - segment.start) * stream.sfreq)
    return stream.read(sample, sample + 1)[stream.channels.index(channel), 0]
