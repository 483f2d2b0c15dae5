"""The ant systems with dense tables, as the paper words them: the oracle for the sparse ones."""

import itertools
import math


class Dense:
    def __init__(self, system, inputs, nodes, functions, **settings):
        self.system, self.inputs, self.settings = system, inputs, settings
        self.nodes, self.beta, self.own_best = nodes, settings["beta"], {}
        self.best, self.best_fitness, self.has_limits = None, math.inf, False
        # A row is (its genes, the index of its node or None for a function, its choices).
        self.rows = []
        for node in range(nodes):
            self.rows.append(([3 * node], None, [(each,) for each in range(functions)]))
            pairs = list(itertools.product(range(inputs + node), repeat=2))
            self.rows.append(([3 * node + 1, 3 * node + 2], inputs + node, pairs))
        sources = [(each,) for each in range(inputs + nodes)]
        self.rows.append(([3 * nodes], inputs + nodes, sources))
        self.tau = [dict.fromkeys(row[2], settings.get("tau0", 1)) for row in self.rows]

    def visibility(self, index, choice):
        if index is None:
            return 1
        gaps = [index - max(source, self.inputs - 1) for source in choice]
        distance = {
            "constant": 1,
            "manhattan": sum(gaps),
            "euclidean": math.hypot(*gaps),
            "logarithmic": math.sqrt(sum(map(math.log, gaps))),
        }[self.settings["distance"]]
        return (1 / (distance or 1)) ** self.beta

    def probabilities(self, row):
        index, q0 = self.rows[row][1], self.settings.get("q0", 0)
        weights = {key: tau * self.visibility(index, key) for key, tau in self.tau[row].items()}
        total, top = sum(weights.values()), max(weights.values())
        heaviest = {key for key, weight in weights.items() if math.isclose(weight, top)}
        return {
            key: (1 - q0) * weight / total + q0 * (key in heaviest) / len(heaviest)
            for key, weight in weights.items()
        }

    def reinforce(self, ants):
        """`ants` are pairs of genes and fitness."""
        best, fitness = min(ants, key=lambda ant: ant[1])
        if fitness < self.best_fitness or self.best is None:
            self.best, self.best_fitness = best, fitness
        if self.settings.get("best") == "global":
            best, fitness = self.best, self.best_fitness
        for number, (_, own) in enumerate(ants):
            self.own_best[number] = min(own, self.own_best.get(number, math.inf))
        for (genes, _, _), tau in zip(self.rows, self.tau, strict=True):
            used = [(tuple(ant[gene] for gene in genes), own) for ant, own in ants]
            update = {"acs": self._acs, "mmas": self._mmas}.get(self.system, self._all_deposit)
            update(tau, used, tuple(best[gene] for gene in genes), 1 / (1 + fitness))
        self.has_limits = self.best_fitness < math.inf
        self.beta *= self.settings.get("beta_decay", 1)

    def _all_deposit(self, tau, used, best, quality):
        for key in tau:
            tau[key] *= self.settings["rho"]
        for number, (key, fitness) in enumerate(used):
            if self.system == "as":
                tau[key] += 1 / (1 + fitness)
            elif fitness < math.inf:
                tau[key] += self.own_best[number] / fitness if fitness else 1

    def _acs(self, tau, used, best, quality):
        rho, alpha, tau0 = (self.settings[name] for name in ("rho", "global_decay", "tau0"))
        for key, _ in used:
            tau[key] = rho * tau[key] + (1 - rho) * tau0
        tau[best] = (1 - alpha) * tau[best] + alpha * quality

    def _mmas(self, tau, used, best, quality):
        rho, root = self.settings["rho"], 0.05 ** (1 / self.nodes)
        high = 1 / (1 + self.best_fitness) / (1 - rho)
        low = high * (1 - root) / ((len(tau) - 1) * root) if len(tau) > 1 else high
        for key in tau if high else ():
            kept = rho * (tau[key] if self.has_limits else high)
            tau[key] = min(max(kept + quality * (key == best), low), high)

    def smooth(self, share):
        for tau in self.tau:
            top = max(tau.values())
            tau.update({key: value + share * (top - value) for key, value in tau.items()})

    def entropy(self):
        shares = [[value / sum(tau.values()) for value in tau.values()] for tau in self.tau]
        rows = [-sum(p * math.log(p, len(row)) for p in row) for row in shares if len(row) > 1]
        return sum(rows) / len(rows)
