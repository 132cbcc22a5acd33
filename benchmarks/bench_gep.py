"""GEP beside pyoperon and geppy, and on ten textbook laws."""

import operator
import random
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from statistics import median

import numpy as np

from benchmarks.harness import Row, Timing, concrete, friedman, measure, outside_table, split
from minilearn.formula import OPERATORS
from minilearn.metrics import r2
from minilearn.models.gep import FUNCTIONS, GEPRegressor, Rates

GEP_I_FUNCTIONS = "+ - * / Sqrt Exp Ln Inv X2 X3 X4 X5 4Rt 5Rt Sin Cos Tan Sec Cosh Tanh Coth Sech"
GEP_I = GEPRegressor.classic(
    n_genes=4,
    head_size=13,
    population_size=50,
    linking="product",
    functions=GEP_I_FUNCTIONS.split(),
)
TABLES = {
    "rock": "rock_mahmoodzadeh2021",
    "yacht": "uci_yacht",
    "airfoil": "uci_airfoil",
    "power plant": "uci_power_plant",
}

# Name: (law, range of each input). Each is sampled at 200 uniform points, without noise. A law
# is recovered if the default fit is right to 1e-6, relative, at 1,000 new points from ranges
# that reach 20% lower and 20% higher, which no mere approximation achieves.
LAWS = {
    "Abrams": (lambda w, c: 96.5 / 8.2 ** (w / c), [(140, 220), (250, 500)]),
    "Bolomey": (lambda w, c: 25 * (c / w - 0.5), [(140, 220), (250, 500)]),
    "Féret": (
        lambda c, w, air: 290 * (c / (c + w + air)) ** 2,
        [(80, 160), (140, 220), (10, 60)],
    ),
    "Brazilian test": (
        lambda P, D, L: 2 * P / (np.pi * D * L),
        [(2e4, 3e5), (50, 150), (100, 300)],
    ),
    "Euler buckling": (
        lambda E, moment, L: np.pi**2 * E * moment / L**2,
        [(2e10, 2e11), (1e-6, 1e-4), (2, 8)],
    ),
    "Hoek–Brown": (lambda s3, ucs: s3 + ucs * np.sqrt(10 * s3 / ucs + 1), [(1, 40), (30, 200)]),
    "Shear modulus": (lambda E, nu: E / (2 * (1 + nu)), [(10, 90), (0.1, 0.4)]),
    "Strength gain (ACI 209)": (lambda f28, t: f28 * t / (4 + 0.85 * t), [(20, 70), (1, 90)]),
    "Kozeny–Carman": (lambda d, n: d**2 * n**3 / (180 * (1 - n) ** 2), [(0.1, 2), (0.2, 0.5)]),
    "Consolidation": (
        lambda H, e0, before, after: 0.3 * H / (1 + e0) * np.log10(after / before),
        [(2, 10), (0.6, 1.5), (40, 100), (160, 400)],
    ),
}


once = partial(measure, budget=0, warm_up=False)


def run() -> Iterator[Row]:
    """About seven minutes, most of them pyoperon's 25 runs of ten seconds."""
    GEPRegressor(generations=100).fit(*concrete())  # compiles
    target = "median R² ≥ 0.86, worst ≥ 0.82, size ≤ 80, ≥ 2×"
    yield beside_operon("concrete", *concrete(), target)
    for name, file in TABLES.items():
        yield beside_operon(name, *outside_table(file), "R² no lower, size no greater, ≥ 2×")
    yield from classic()
    yield laws()
    for n_rows, n_inputs in ((60, 3), (100_000, 10), (1000, 200)):
        X, y, X_test, y_test = friedman(n_rows, n_inputs)
        fit = once(partial(GEPRegressor().fit, X, y))
        job = f"Default fit, simulated {n_rows:,} × {n_inputs}"
        yield Row(job, fit, accuracy=f"R² {fit.result.score(X_test, y_test):.3f}")


def beside_operon(name, X, y, target) -> Row:
    """Five splits on one thread. Sizes count every operator, input and constant, with weights."""
    ours, theirs = [], []
    for seed in range(5):
        X_train, y_train, X_test, y_test = split(X, y, seed)
        fit = once(partial(GEPRegressor(n_jobs=1).fit, X_train, y_train))
        ours.append((fit, fit.result.score(X_test, y_test), fit.result.formula().size))
        fit = once(partial(operon(seed).fit, np.asfortranarray(X_train), y_train))
        score = r2(y_test, fit.result.predict(np.asfortranarray(X_test)))
        theirs.append((fit, score, fit.result.stats_["model_complexity"]))
    (our_time, our_accuracy), (their_time, their_accuracy) = summary(ours), summary(theirs)
    accuracy = f"{our_accuracy} / {their_accuracy}"
    return Row(f"Default fit, {name}", our_time, "pyoperon", their_time, accuracy, target)


def summary(runs) -> tuple[Timing, str]:
    fits, scores, sizes = zip(*runs, strict=True)
    timing = Timing(median(fit.seconds for fit in fits), max(fit.megabytes for fit in fits))
    return timing, f"R² {median(scores):.4f} (worst {min(scores):.3f}), size {median(sizes)}"


def operon(seed):
    """Ten seconds, five LM steps for each individual, and the functions of our default."""
    from pyoperon.sklearn import SymbolicRegressor

    return SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,sqrt,log,exp,square,constant,variable",
        optimizer="lm",
        optimizer_iterations=5,
        max_time=10,
        generations=10**6,
        max_evaluations=10**12,
        n_threads=1,
        random_state=seed,
    )


def classic() -> Iterator[Row]:
    """The GEP I settings on 687 rows, as many as the paper trained on."""
    X, y, X_test, y_test = split(*concrete())
    X, y = X[:687], y[:687]
    for how, generations in (("NumPy columns", 500), ("row by row", 100)):
        ours = measure(partial(GEP_I.unfitted(generations=generations).fit, X, y))
        peer = once(partial(geppy_run, X, y, generations, by_row=how == "row by row"))
        yield Row(f"GEP I, {generations} generations", ours, f"geppy, {how}", peer, target="≥ 50×")
    fit = once(partial(GEP_I.unfitted(generations=20_000).fit, X, y))
    yield Row(
        "GEP I, 400,000 generations, at the pace of the first 20,000",
        Timing(20 * fit.seconds),
        accuracy=f"R² {fit.result.score(X_test, y_test):.3f} after 20,000",
    )


def geppy_run(X, y, generations, by_row):
    """The same genes, functions, rates, selection and fitness in geppy."""
    with redirect_stdout(None):  # it prints advice on import
        import geppy
    from deap import base, creator, tools

    symbols = geppy.PrimitiveSet("gep_i", input_names=[f"x{j}" for j in range(X.shape[1])])
    for function in (operator.add, operator.sub, operator.mul, operator.truediv):
        symbols.add_function(function, 2)
    for name in GEP_I.functions[4:]:
        symbols.add_function(OPERATORS[FUNCTIONS[name]].meaning, 1, name=FUNCTIONS[name])
    symbols.add_rnc_terminal()
    columns = X.T.copy()

    def fitness(chromosome):
        formula = geppy.compile_(chromosome, symbols)
        try:
            predicted = np.array(list(map(formula, *columns))) if by_row else formula(*columns)
        except ArithmeticError:
            return (0,)
        error = np.sqrt(np.mean((predicted - y) ** 2))
        return (1000 / (1 + error) if np.isfinite(error) else 0,)

    def draw():  # not a partial, whose random state geppy would copy with every gene
        return random.uniform(-10, 10)

    random.seed(0)
    toolbox = geppy_operators(symbols, draw)
    toolbox.register("evaluate", fitness)
    toolbox.register("select", tools.selRoulette)
    if not hasattr(creator, "Individual"):
        creator.create("Fitness", base.Fitness, weights=(1,))
        creator.create("Individual", geppy.Chromosome, fitness=creator.Fitness)
    gene = partial(geppy.GeneDc, symbols, GEP_I.head_size, draw, GEP_I.n_constants)
    population = [
        creator.Individual(gene, GEP_I.n_genes, lambda a, b, c, d: a * b * c * d)
        for _ in range(GEP_I.population_size)
    ]
    with np.errstate(all="ignore"):
        geppy.gep_simple(population, toolbox, generations, n_elites=1, verbose=False)


def geppy_operators(symbols, draw):
    import geppy

    rates, toolbox = Rates(), geppy.Toolbox()
    for name, (function, chance) in {
        "mut_point": (partial(geppy.mutate_uniform, pset=symbols, ind_pb=rates.mutation), 1),
        "mut_dc": (partial(geppy.mutate_uniform_dc, ind_pb=rates.dc_mutation), 1),
        "mut_constant": (
            partial(geppy.mutate_rnc_array_dc, rnc_gen=draw, ind_pb=rates.constant_mutation),
            1,
        ),
        "mut_invert": (geppy.invert, rates.inversion),
        "mut_is": (geppy.is_transpose, rates.is_transposition),
        "mut_ris": (geppy.ris_transpose, rates.ris_transposition),
        "mut_gene": (geppy.gene_transpose, rates.gene_transposition),
        "mut_dc_invert": (geppy.invert_dc, rates.dc_inversion),
        "mut_dc_is": (geppy.transpose_dc, rates.dc_transposition),
        "cx_one": (geppy.crossover_one_point, rates.one_point),
        "cx_two": (geppy.crossover_two_point, rates.two_point),
        "cx_gene": (geppy.crossover_gene, rates.gene_recombination),
    }.items():
        toolbox.register(name, function, pb=chance)
    return toolbox


def laws() -> Row:
    """How many of the ten the default fit recovers."""
    missed, seconds = [], []
    for name, (law, ranges) in LAWS.items():
        rng, (low, high) = np.random.default_rng(0), np.array(ranges, dtype=float).T
        X = rng.uniform(low, high, (200, len(low)))
        beyond = rng.uniform(0.8 * low, 1.2 * high, (1000, len(low)))
        fit = once(partial(GEPRegressor(n_jobs=1).fit, X, law(*X.T)))
        seconds.append(fit.seconds)
        if not np.allclose(fit.result.formula().evaluate(beyond), law(*beyond.T), 1e-6, 0):
            missed.append(name)
    accuracy = f"{len(LAWS) - len(missed)} recovered; missed: {', '.join(missed) or 'none'}"
    return Row("Ten textbook laws, each", Timing(median(seconds)), accuracy=accuracy, target="≥ 8")
