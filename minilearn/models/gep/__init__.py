"""Gene expression programming (Ferreira 2001; Shah et al. 2022, §3.1): evolving a formula.

A chromosome is a few genes of fixed length. Each gene decodes to an expression tree, and the trees
are linked into one formula. The operators act on the strings, and selection on the formulas.

Classic GEP, in the order in which to read it:

    karva        genes, and decoding them
    variation    mutation, inversion, transposition and recombination
    chromosome   the same, on genes that you type as text
    arithmetic   one function on all rows
    subtrees     one gene on all rows, reusing what is already known
    fitness      linking the genes, and the cost of the result
    evolution    selection, and the generation loop

What the default search adds, and the estimator:

    tuning       fitting the constants by Levenberg-Marquardt
    folding      leaving out needless factors
    problem      a table and the settings, made ready for the search
    islands      several populations that trade genes
    front        the best formula of each size, in raw units
    plan         which searches run, and on which form of the target
    regressor    GEPRegressor and its settings
"""

from minilearn.models.gep.chromosome import Chromosome
from minilearn.models.gep.karva import FUNCTIONS
from minilearn.models.gep.regressor import GEPRegressor, UndefinedFormulaWarning
from minilearn.models.gep.variation import Rates

__all__ = ["FUNCTIONS", "Chromosome", "GEPRegressor", "Rates", "UndefinedFormulaWarning"]
