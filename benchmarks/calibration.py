"""How often the corrected pass rate's interval holds the truth, with a judge that errs 15% of the time."""

import random
from statistics import fmean

from goldcase.evaluation.calibration.correction import Sort, allocate, corrected
from goldcase.sampling.estimate import wilson

ERRORS = 0.15


def one_run(rng, cases, rate, lenient, sample, votes):
    """`lenient` is the share of the judge's errors that pass a bad reply. With votes, errors split them more often."""
    wrongly = {False: ERRORS * lenient / (1 - rate), True: ERRORS * (1 - lenient) / rate}
    truths, sorted_by_judge = [rng.random() < rate for _ in range(cases)], {}
    for truth in truths:
        errs = rng.random() < wrongly[truth]
        is_split = votes and rng.random() < (0.4 if errs else 0.1)
        sorted_by_judge.setdefault((truth != errs, is_split), []).append(truth)
    sorts = {key: Sort(len(own) / cases, len(own), key[1]) for key, own in sorted_by_judge.items()}
    samples = [
        (sorts[key], [(truth, 1) for truth in rng.sample(sorted_by_judge[key], count)])
        for key, count in allocate(sorts, sample).items()
    ]
    alone = wilson(fmean(rng.sample(truths, sample)), sample / (1 - sample / cases))
    return fmean(truths), sum(sort.share for key, sort in sorts.items() if key[0]), corrected(0, samples), alone


def simulate(runs, *, cases=300, rate=0.7, lenient=0.85, sample=40, votes=True, seed=0):
    rng = random.Random(seed)
    found = [one_run(rng, cases, rate, lenient, sample, votes) for _ in range(runs)]
    return {
        "judge's error": fmean(judged - truth for truth, judged, _, _ in found),
        "corrected error": fmean(own.rate - truth for truth, _, own, _ in found),
        "covers": fmean(own.low <= truth <= own.high for truth, _, own, _ in found),
        "width": fmean(own.high - own.low for _, _, own, _ in found),
        "people alone": fmean(alone.high - alone.low for *_, alone in found),
    }


def run(options):
    return {
        f"true rate {rate}, {'lenient' if lenient > 0.5 else 'strict'}, {sample} read, votes: {votes}": simulate(
            4000, rate=rate, lenient=lenient, sample=sample, votes=votes, seed=options.seed
        )
        for rate, lenient in ((0.5, 0.85), (0.6, 0.85), (0.7, 0.85), (0.8, 0.85), (0.7, 0.15), (0.9, 0.15))
        for sample in (20, 30, 40)
        for votes in (True, False)
    }
