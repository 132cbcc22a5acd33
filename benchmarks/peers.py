"""Peers that more than one benchmark uses."""

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler


def gaussian_process(n_inputs: int) -> Pipeline:
    """scikit-learn's, on standardised inputs, with a width per input and a noise level."""
    kernel = ConstantKernel() * RBF(np.ones(n_inputs)) + WhiteKernel(0.1)
    return make_pipeline(StandardScaler(), GaussianProcessRegressor(kernel, normalize_y=True))
