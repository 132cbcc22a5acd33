"""The estimator: scale the table, train some networks, and average them."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from minilearn.core.checks import check_choice, check_number
from minilearn.core.estimator import Regressor
from minilearn.core.folds import draw_groups
from minilearn.core.groups import groups_or_found
from minilearn.core.progress import progress
from minilearn.core.scaling import Scaling, Unskewing
from minilearn.core.threads import map_in_threads, one_blas_thread
from minilearn.core.types import Array, IntArray, Seed
from minilearn.formula import Expression, Formula, apply, scaled_inputs, weighted_sum
from minilearn.models.mlp import sizing
from minilearn.models.mlp.losses import BLOCK_ROWS, BayesianLoss, SquaredError
from minilearn.models.mlp.network import Architecture, forward, starting_weights
from minilearn.models.mlp.training import (
    History,
    Monitor,
    train_bayesian,
    train_lm,
    train_momentum,
)

SCALINGS = {True: Scaling.standard, "min_max": Scaling.min_max, False: Scaling.identity}
MAX_NETWORKS = 10_000
MAX_EPOCHS = 10_000_000


@dataclass(eq=False, repr=False)
class MLPRegressor(Regressor):
    """An average of small neural networks, trained by Levenberg-Marquardt.

    Settings:
        hidden_layers: units in each hidden layer, such as (12,) or (6, 8). None suits the table.
        activation, output_activation: "tanh", "logsig" or "linear".
        training: "bayesian" penalises large weights by as much as the data call for (trainbr);
            "lm" stops when held-out rows get worse (trainlm); "momentum" is gradient descent.
        n_networks: how many starts to average. None takes fewer as the table grows.
        max_epochs: the most steps for each network. None suits the method and the table.
        validation_share: the share of rows that "lm" holds out, in whole groups and anew for each
            network. 0 holds none out.
        max_fail: stop after this many epochs in a row that are worse on the held-out rows.
        min_grad: stop when the gradient of the loss is this short.
        learning_rate, momentum: for gradient descent only.
        scale: True unskews and standardises; "min_max" maps to [−1, 1]; False does neither.
        random_state, n_jobs: the seed, and the number of networks trained at once.

    After `fit`:
        architecture_, weights_: the networks' shape, and one row of weights for each.
        histories_: for each network, its error at every epoch and why it stopped.
        n_epochs_: the epochs run, summed over the networks.
        unskewing_, scaling_, target_scaling_: the maps between raw units and the networks'.

    >>> age = np.linspace(1, 90, 40)[:, None]
    >>> model = MLPRegressor(hidden_layers=(3,), n_networks=2).fit(age, 10 * np.log(age[:, 0] + 5))
    >>> model.predict([[28]]).round()
    array([35.])
    """

    hidden_layers: tuple[int, ...] | int | None = None
    activation: str = "tanh"
    output_activation: str = "linear"
    training: str = "bayesian"
    n_networks: int | None = None
    max_epochs: int | None = None
    validation_share: float = 0.15
    max_fail: int = 6
    min_grad: float = 1e-7
    learning_rate: float = 0.01
    momentum: float = 0.9
    scale: bool | str = True
    random_state: Seed = 0
    n_jobs: int | None = None

    def _fit(self, X: Array, y: Array, groups: IntArray | None) -> None:
        self._check_settings()
        self.architecture_ = self._architecture(X.shape[1])
        size = len(X), self.architecture_.n_weights
        n_networks, max_epochs = self.n_networks or sizing.default_networks(*size), self.max_epochs
        if max_epochs is None:
            max_epochs = sizing.default_epochs(self.training, *size)
        validates = self.training == "lm" and self.validation_share > 0
        labels = groups_or_found(X, groups) if validates else None
        train = partial(self._train, *self._learn_scales(X, y), labels, max_epochs)
        seeds = np.random.default_rng(self.random_state).integers(2**63, size=n_networks)
        with one_blas_thread():
            trained = list(progress(map_in_threads(train, seeds, self.n_jobs), "MLP", n_networks))
        self.weights_ = np.array([weights for weights, _ in trained])
        self.histories_ = [history for _, history in trained]
        self.n_epochs_ = sum(history.n_epochs for history in self.histories_)

    @property
    def _standardises(self) -> bool:
        return self.scale not in ("min_max", False)

    def _learn_scales(self, X: Array, y: Array) -> tuple[Array, Array]:
        """Fit the maps to the networks' units, and return the table in those units."""
        self.unskewing_ = Unskewing.fit(X) if self._standardises else Unskewing.identity()
        unskewed = self.unskewing_.apply(X)
        self.scaling_ = SCALINGS[self.scale](unskewed)
        self.target_scaling_ = self._target_scaling(y)
        return self.scaling_.apply(unskewed), self.target_scaling_.apply(y)

    def _target_scaling(self, y: Array) -> Scaling:
        """A curved output unit cannot leave its range, so the target is mapped into it."""
        if self.output_activation == "linear":
            return SCALINGS[self.scale](y)
        if self.output_activation == "tanh":
            return Scaling.min_max(y)
        return Scaling(np.asarray(y.min()), np.asarray(np.ptp(y)))

    def _train(
        self, X: Array, y: Array, groups: IntArray | None, max_epochs: int, seed: int
    ) -> tuple[Array, History]:
        """One network's weights and history. Rows are held out if there are `groups`."""
        rng = np.random.default_rng(seed)
        weights = starting_weights(self.architecture_, rng)
        if self._standardises:
            weights /= 2  # the start is made for values within ±1, and these reach about ±2
        monitor = Monitor(max_epochs, self.min_grad, self.max_fail)
        if groups is not None:
            held = draw_groups(groups, round(self.validation_share * len(y)), rng)
            if held.any():
                monitor.validation = SquaredError(self.architecture_, X[held], y[held])
                X, y = X[~held], y[~held]
        error, gamma = SquaredError(self.architecture_, X, y), None
        if self.training == "bayesian":
            loss = BayesianLoss(error)
            reason, gamma = train_bayesian(loss, weights, monitor), loss.gamma
        elif self.training == "lm":
            reason = train_lm(error, weights, monitor)
        else:
            reason = train_momentum(error, weights, monitor, self.learning_rate, self.momentum)
        unit = float(self.target_scaling_.spread)
        return monitor.best_weights, monitor.history(unit, reason, gamma)

    def _predict(self, X: Array) -> Array:
        total = np.zeros(len(X))
        for start in range(0, len(X), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            scaled = self.scaling_.apply(self.unskewing_.apply(X[rows]))
            for weights in self.weights_:
                total[rows] += forward(self.architecture_, weights, scaled)
        return self.target_scaling_.undo(total / len(self.weights_))

    def check_state(self) -> None:
        """Raise ValueError if the weights do not suit the architecture."""
        if self.weights_.shape[1:] != (self.architecture_.n_weights,) or not self.weights_.size:
            raise ValueError("The weights do not match the shape of the network.")

    def formula(self) -> Formula:
        """The networks written out, from raw inputs to the target's own units."""
        self.check_fitted()
        inputs = scaled_inputs(self.scaling_, self.unskewing_)
        outputs = [self._expression(weights, inputs) for weights in self.weights_]
        shares = [float(self.target_scaling_.spread) / len(outputs)] * len(outputs)
        return Formula.of(self, weighted_sum(shares, outputs, float(self.target_scaling_.centre)))

    def _expression(self, weights: Array, signals: list[Expression]) -> Expression:
        layers = self.architecture_.layers(weights)
        for W, name in zip(layers, self.architecture_.activations, strict=True):
            sums = [weighted_sum(unit[:-1], signals, unit[-1]) for unit in W]
            signals = sums if name == "linear" else [apply(name, total) for total in sums]
        return signals[0]

    def _architecture(self, n_inputs: int) -> Architecture:
        layers = (
            sizing.default_layers(n_inputs) if self.hidden_layers is None else self.hidden_layers
        )
        sizes = tuple(np.array(layers, dtype=object, ndmin=1).tolist())
        architecture = Architecture(n_inputs, sizes, self.activation, self.output_activation)
        sizing.check_size(architecture)
        return architecture

    def _check_settings(self) -> None:
        check_choice("training", self.training, ("bayesian", "lm", "momentum"))
        check_choice("scale", self.scale, SCALINGS)
        if self.n_networks is not None:
            check_number("n_networks", self.n_networks, 1, MAX_NETWORKS, whole=True)
        if self.max_epochs is not None:
            check_number("max_epochs", self.max_epochs, 0, MAX_EPOCHS, whole=True)
        check_number("validation_share", self.validation_share, 0, 0.9)
        check_number("max_fail", self.max_fail, 1, whole=True)
        check_number("min_grad", self.min_grad, 0)
        check_number("learning_rate", self.learning_rate, 0)
        check_number("momentum", self.momentum, 0, 1)
