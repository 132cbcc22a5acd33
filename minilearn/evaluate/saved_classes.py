"""The only classes that a saved file may name. Their names and fields are part of the format."""

from minilearn.core.scaling import Scaling, Unskewing
from minilearn.evaluate.catalogue import CATALOGUE
from minilearn.evaluate.encoding import CategoryInput, Encoding, NumberInput
from minilearn.evaluate.intervals import Calibration
from minilearn.evaluate.predictor import Predictor
from minilearn.evaluate.range_check import RangeCheck
from minilearn.models.elm.kernels import Kernel
from minilearn.models.elm.units import TargetLog, Units
from minilearn.models.gep.front import Postfix
from minilearn.models.gep.variation import Rates
from minilearn.models.mlp.network import Architecture
from minilearn.models.mlp.training import History
from minilearn.models.trees.m5rules import Rule
from minilearn.models.trees.preparation import Category, Terms
from minilearn.models.trees.tree import Tree

SAVED_CLASSES: dict[str, type] = {
    kind.__name__: kind
    for kind in (
        *(entry.model for entry in CATALOGUE.values()),
        *(Scaling, Unskewing, Kernel, TargetLog, Units, Architecture, History),
        *(Tree, Rule, Category, Terms, Postfix, Rates),
        *(Predictor, Encoding, NumberInput, CategoryInput, Calibration, RangeCheck),
    )
}
