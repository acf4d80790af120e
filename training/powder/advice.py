"""What to collect next, so that a powder model gets better."""

import numpy as np

from training.powder.samples import Samples

ENOUGH_GROUPS = 20
NEAR_USUAL_LIMITS_PCT = 10


def what_to_collect(samples: Samples, has_negatives: bool) -> list[str]:
    groups, blends = len(np.unique(samples.groups)), samples.truth[samples.truth > 0]
    wanted = []
    if groups < ENOUGH_GROUPS:
        wanted.append(f"more lots ({groups} groups now, aim for {ENOUGH_GROUPS})")
    if len(blends) and blends.min() > NEAR_USUAL_LIMITS_PCT:
        wanted.append(f"blends near your limit (the lowest holds {blends.min():g}%)")
    if not has_negatives:
        wanted.append("spectra of likely substitutes, for --negatives")
    return [f"To improve it, collect {'; '.join(wanted)}."] if wanted else []
