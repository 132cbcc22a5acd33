"""Speed, memory and held-out accuracy beside the peers. Run `python -m benchmarks`."""
