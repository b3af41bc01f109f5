"""Speed and noise, as ratios and counts within one run. `docs/benchmarks.md` has the method."""
