"""From a clean table to held-out scores, and to a predictor that knows how far to trust itself.

Read in this order: `dataset` (which rows, inputs and groups), `encoding` (gaps and categories),
`held_out` (one model on one fold), `cross_validation` (all of them), `scoring`, `results` (the
verdict), `intervals`, `range_check`, `predictor` (what `compare` hands back as `best`), `saving`
and `predict_file`.
"""
