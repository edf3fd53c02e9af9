"""The CogAdapt network (eqs. 4-7), and which of its parts ProFine trains how fast."""

from torch import Tensor, nn

from neurocardiac.errors import InputError
from neurocardiac.models.deep.bridge import LeadBridge
from neurocardiac.models.deep.encoder import Encoder
from neurocardiac.models.deep.recipes import ProFineRecipe


class CogAdapt(nn.Module):
    """LeadBridge, encoder, mean over time, head."""

    def __init__(
        self, bridge: LeadBridge, encoder: Encoder, n_classes: int, recipe: ProFineRecipe
    ) -> None:
        super().__init__()
        bridge.require_units("z-score")
        self.bridge = bridge
        self.encoder = encoder
        self.head = nn.Sequential(
            nn.Linear(encoder.shape.width, recipe.head_width),
            nn.ReLU(),
            nn.Dropout(recipe.head_dropout),
            nn.Linear(recipe.head_width, n_classes),
        )

    def forward(self, windows: Tensor) -> Tensor:
        """(batch, leads, time) to logits (batch, classes)."""
        logits: Tensor = self.head(self.encoder.embed(self.bridge(windows)))
        return logits


def profine_rates(network: CogAdapt, recipe: ProFineRecipe) -> dict[str, float]:
    """The peak learning rate of each parameter that trains, by name."""
    n_layers = network.encoder.shape.layers
    n_trained = n_layers if recipe.trained_layers is None else recipe.trained_layers
    if n_trained > n_layers:
        raise InputError(f"trained_layers is {n_trained}, but the encoder has {n_layers} layers.")
    parts = {"bridge": recipe.bridge_rate, "head": recipe.head_rate}
    for layer, rate in enumerate(_layer_rates(n_trained, recipe), start=n_layers - n_trained):
        parts[f"encoder.layers.{layer}"] = rate
    if recipe.trained_layers is None:
        parts["encoder.front_end"] = parts["encoder.layers.0"]
    return {
        name: rate
        for part, rate in parts.items()
        for name, _ in network.get_submodule(part).named_parameters(prefix=part)
    }


def _layer_rates(n_layers: int, recipe: ProFineRecipe) -> list[float]:
    """For the layers that train, lowest first."""
    from_top = recipe.encoder_rates[::-1]
    depths = reversed(range(n_layers))
    if recipe.depth_decay is not None:
        return [from_top[0] * recipe.depth_decay**depth for depth in depths]
    return [from_top[depth * len(from_top) // n_layers] for depth in depths]
