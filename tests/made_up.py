"""Tables of results that no solver had to compute."""

import numpy as np
import pandas as pd


def results(solvers=("a", "b"), replicates=4, config=None, **axes):
    """A sweep over these axes, with provenance only if there is a config."""
    levels = {"n": [100], "p": [2], "sigma": [0.2]} | axes
    levels |= {"replicate": range(replicates), "solver": list(solvers)}
    rows = pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)
    rng = np.random.default_rng(0)
    rows = rows.assign(snr=1 / rows["sigma"] ** 2, corruption=0.0, status="converged")
    for name in ("loss", "hamming", "r_error", "objective_ratio"):
        rows[name] = rows["sigma"] ** 2 * rng.uniform(0.5, 1.5, len(rows))
    for k, name in enumerate(("tight_bound", "printed_bound", "proved_bound")):
        rows[name] = rows["sigma"] * 3**k
    if config is not None:
        rows.attrs["stls"] = {"config": config}
    return rows
