"""Seeds that depend on names alone, never on job order, core count or retries."""

import hashlib
import json


def seed_for(study_seed: int, *names: str | int | float) -> int:
    """A 31-bit seed for the random choice that `names` identifies."""
    digest = hashlib.sha256(json.dumps([study_seed, *names]).encode()).digest()
    return int.from_bytes(digest[:4]) >> 1
