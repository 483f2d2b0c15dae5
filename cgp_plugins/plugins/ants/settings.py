"""The settings that the colonies share."""

from functools import partial

from cgp_plugins.api import Setting

from .distance import DISTANCES

# The paper's systems have none of these, so tuning leaves them off unless it is asked.
_extra = partial(Setting, tune=False)

BEST = Setting("best", str, "global", "which ant is the best", choices=("global", "iteration"))


def rho(default: float) -> Setting:
    summary = "the share of pheromone that is kept"
    return Setting("rho", float, default, summary, above=0, below=1, tune=(0.1, 0.99))


def tau0(default: float) -> Setting:
    return Setting("tau0", float, default, "the initial pheromone", at_least=1e-12, at_most=1e12)


def trust(default: float) -> Setting:
    summary = "the trails' weight; 0 is uniform"
    return Setting("trust", float, default, summary, at_least=0, at_most=100)


def restart_after(default: int) -> Setting:
    summary = "idle iterations until a restart; 0 is never"
    return _extra("restart_after", int, default, summary, at_least=0, at_most=2**62)


def usual(kept: float, beta: float = 1.0, distance: str = "logarithmic") -> list[Setting]:
    """Return those of a colony that draws by pheromone and distance, with these defaults."""
    return [
        rho(kept),
        Setting("beta", float, beta, "the weight of distance", at_least=0, at_most=20, tune=(0, 5)),
        Setting("distance", str, distance, "from a node to its sources", choices=tuple(DISTANCES)),
        _extra("beta_decay", float, 1.0, "beta's factor each iteration", at_least=0, at_most=1),
        restart_after(0),
        _extra("smoothing", float, 0.0, "how far trails are evened out", at_least=0, at_most=1),
        _extra(
            "smooth_after", int, 50, "idle iterations between smoothings", at_least=1, at_most=2**62
        ),
    ]
