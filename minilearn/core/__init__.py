"""What every model shares.

Read in this order: `estimator` (the contract), `checks`, `scaling`, `groups`, `folds`, `linalg`.
The rest is machinery: `compiling`, `threads`, `progress`, `files`.
"""
