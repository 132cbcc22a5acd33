"""How large a network may be, and the sizes chosen for settings that are left at None.

An epoch of Levenberg-Marquardt with N rows and P weights costs about N·P² multiplications for
JᵀJ, and P³ for its solves. The choices keep a fit's total near a budget. They count work and not
seconds, so that one seed gives one model on any machine.
"""

from minilearn.models.mlp.network import Architecture

MAX_WEIGHTS = 5000  # JᵀJ then takes 200 MB, and a step holds several such matrices

USUAL_UNITS = 12
USUAL_WEIGHTS = 600  # wide tables get fewer units, to stay near this
FEWEST_UNITS = 2
MOST_NETWORKS = 30
FEWEST_NETWORKS = 2
EPOCHS = {"bayesian": 80, "lm": 1000, "momentum": 1000}
BUDGET = 4e10  # multiplications in a fit


def check_size(architecture: Architecture) -> None:
    """Refuse a network that Levenberg-Marquardt cannot train in reasonable time and memory."""
    if architecture.n_weights > MAX_WEIGHTS:
        raise ValueError(
            f"This network has {architecture.n_weights:,} weights, and the limit is "
            f"{MAX_WEIGHTS:,}: each Levenberg-Marquardt step solves a system of weights × weights. "
            "Use smaller hidden_layers or fewer inputs."
        )


def default_layers(n_inputs: int) -> tuple[int, ...]:
    """One hidden layer, with fewer units when each has many inputs."""
    return (min(max(USUAL_WEIGHTS // (n_inputs + 2), FEWEST_UNITS), USUAL_UNITS),)


def default_networks(n_rows: int, n_weights: int) -> int:
    """As many networks as the budget pays for. Small tables, which need more, also afford more."""
    work = EPOCHS["bayesian"] * (n_rows + 2 * n_weights) * n_weights**2
    return min(max(int(BUDGET / work), FEWEST_NETWORKS), MOST_NETWORKS)
