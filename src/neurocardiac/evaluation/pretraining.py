"""The jobs that come before any fold of CogAdapt: the encoder, LeadBridge and the embeddings."""

from pathlib import Path

import numpy as np

from neurocardiac.atomic import written_whole
from neurocardiac.config.ptb_xl import ClinicalRecords
from neurocardiac.evaluation.reconstruction import compare_reconstructions, prepared_ptb_xl
from neurocardiac.models.deep.bridge import LeadBridge, Units
from neurocardiac.models.deep.bridge_pretraining import pretrain_bridge
from neurocardiac.models.deep.embeddings import embed_windows
from neurocardiac.models.deep.encoder_source import resolve_encoder
from neurocardiac.models.deep.recipes import BridgeRecipe
from neurocardiac.models.interface import Allocation, Pretrained
from neurocardiac.models.networks import runtime_of, with_overrides
from neurocardiac.windows.measures import Fault


def check_encoder(encoder: str, output: Path) -> None:
    """Download and load it where there is a network, and before any job waits for a GPU."""
    size = sum(parameter.numel() for parameter in resolve_encoder(encoder).parameters())
    with written_whole(output) as draft:
        draft.write_text(f"The encoder loads, and has {size:,} parameters.\n")


def train_bridge(
    root: Path,
    settings: ClinicalRecords,
    leads: tuple[str, ...],
    units: Units,
    seed: int,
    output: Path,
    allocation: Allocation,
) -> None:
    """Write a folder with the bridge. One in mV is also scored on the held-out patients."""
    records = prepared_ptb_xl(root, seed)
    recipe, runtime = with_overrides(BridgeRecipe(), settings), runtime_of(allocation, "bridge")
    bridge, _ = pretrain_bridge(
        *records[:2], leads, recipe, units=units, seed=seed, runtime=runtime
    )
    with written_whole(output) as draft:
        bridge.save(draft / "bridge.npz")
        if units == "mV":
            for name, table in compare_reconstructions(bridge, records)._asdict().items():
                table.to_parquet(draft / f"reconstruction_{name}.parquet")


def embed_subject(
    waveforms: Path, pretrained: Pretrained, output: Path, allocation: Allocation
) -> None:
    """Write the `embedding` group: the waveform store's windows, with the encoder's mean state."""
    from neurocardiac.windows.store import open_store, write_store

    assert pretrained.bridge is not None
    device = runtime_of(allocation, "embedding").device
    table, bridge = open_store(waveforms).drop_encoding(), LeadBridge.load(pretrained.bridge)
    usable = table["fault"].values == Fault.NONE
    windows = table["waveform"].sel(channel=list(bridge.leads)).values[usable]
    embedded = embed_windows(windows, bridge, resolve_encoder(pretrained.encoder), device)
    values = np.full((len(usable), embedded.shape[1]), np.nan, np.float32)
    values[usable] = embedded
    names = [f"embedding_{number:03}" for number in range(values.shape[1])]
    recordings = {
        name: {**own, "features": names} for name, own in table.attrs["recordings"].items()
    }
    table = table.drop_dims(["feature", "sample"]).assign_coords(feature=names)
    write_store(
        table.assign(value=(("window", "feature"), values)).assign_attrs(recordings=recordings),
        output,
    )
