"""What the report says above its tables and figures."""

import pandas as pd

RESULTS = """Fitness is on the test rows where there are any, and lower is better. Read the median
first, since one wild run can swamp a mean. Each seed ranks the variants by fitness; without test
rows, the quicker of two solutions is the better. The weights come from a Plackett-Luce model of
those rankings, with ties broken at random. A variant's weight is its chance to come first in one
run, and the next column is the probability that no variant has a larger one. The engine is python
if any part of the search was."""
SUCCESS = """An unsolved run counts as over the cap. The expected running time is all the
evaluations that were spent, for each success."""
WILCOXON = """Two-sided signed-rank tests on runs paired by seed, at the 5% level divided by the
number of a variant's opponents (Bonferroni). An unsolved run counts as the longest. A is Vargha and
Delaney's effect size: the chance that a run of the variant beats a run of the other, with a tie as
half. The least A is the best variant's against those that it beats. Each test is in pairs.csv."""
PARSIMONY = """Each variant against the same one with parsimony, such as D against DP. A bar counts
the problems on which the tests above favour either side. Where few runs solve, they favour none."""
RANKING = """Each problem ranks the variants by their median: of test fitness, or else of gates or
evaluations to solve, and then of training fitness. Friedman's test asks whether the mean ranks
differ, and Kendall's W says how far the problems agree. A bar joins variants that Nemenyi's test
does not tell apart at the 5% level, and all of them if Friedman's test is not significant."""
MEDIANS = """The median over the runs, in a band from the first quartile to the third. A run that
has ended keeps its last value. Nothing is drawn where the median is not finite."""
SWEEP = """The median, with a bar from the first quartile to the third. A value that is over the cap
is drawn at the cap, with a hollow marker."""


def summary(runs: pd.DataFrame, converted: list[str], incomparable: list[str]) -> str:
    counts = len(runs), runs["problem"].nunique(), runs["variant"].nunique()
    text = "Runs: {:,}. Problems: {:,}. Variants: {:,}.".format(*counts)
    sizes = runs.groupby(["problem", "variant"]).size()
    if sizes.nunique() > 1:
        text += f" A variant has from {sizes.min():,} to {sizes.max():,} runs on a problem."
    if converted:
        text += (
            f" On {', '.join(converted)}, the variants differ in loss or scaling. So there, the "
            "tables, tests and sweeps have the RMSE in the target's units, or 1 - MCC. "
            "The curves of convergence keep each variant's own fitness, and do not compare."
        )
    if incomparable:
        text += (
            f" On {', '.join(incomparable)}, the variants differ in loss or scaling, so their "
            "fitness does not compare. The tests and the ranks leave that out."
        )
    return text
