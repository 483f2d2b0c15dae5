"""Two schemes in which a child competes only with a member that is like it.

They are deterministic crowding (Mahfoud, 1992) and restricted tournament replacement (Harik, 1995).
"""

from cgp_plugins import Component, Setting, hookimpl
from cgp_plugins.compiled import DISCARD, below, inline, kernel, popcount


@inline
def distance(members, member, child):
    """The number of cases that one of the two passes and the other fails."""
    count = 0
    for word in range(len(child.passed)):
        count += popcount(members.passed[member, word] ^ child.passed[word])
    return count


@inline
def contest(members, rival, child):
    """The child wins a tie, unless it is only a larger form of its rival. That curbs bloat."""
    if child.fitness != members.fitness[rival]:
        return rival if child.fitness < members.fitness[rival] else DISCARD
    is_bloated = child.size > members.size[rival] and distance(members, rival, child) == 0
    return DISCARD if is_bloated else rival


@kernel
def crowding(state, members, child, rng):
    # A child that was made at random has no parent, and meets any member.
    rival = child.parents[0] if len(child.parents) else below(rng, members.count)
    for parent in child.parents[1:]:
        if distance(members, parent, child) < distance(members, rival, child):
            rival = parent
    return contest(members, rival, child)


@kernel
def restricted_tournament(state, members, child, rng):
    rival = below(rng, members.count)
    least = distance(members, rival, child)
    for _ in range(state.window - 1):
        member = below(rng, members.count)
        gap = distance(members, member, child)
        if gap < least:
            rival, least = member, gap
    return contest(members, rival, child)


@hookimpl
def cgp_replacements():
    return [
        Component(
            "crowding",
            lambda toolbox: crowding.bind(),
            "the child competes with the parent that it is more like",
            needs=["fitness", "size", "cases"],
        ),
        Component(
            "restricted-tournament",
            lambda toolbox, window: restricted_tournament.bind(window=window),
            "the child competes with the most similar of a few members",
            settings=[Setting("window", int, 20, "members drawn, with replacement", at_least=1)],
            needs=["fitness", "size", "cases"],
        ),
    ]
