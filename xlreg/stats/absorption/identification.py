"""Which levels of several effects can have values of their own. Their count is the dummies' rank.

An earlier effect determines a later one's sum over each group of levels that it connects, and the
graph finds those exactly. Three effects can depend on each other in other ways too, as age, period
and cohort do; those are found by numbers. Weights change none of this, so they are left out.
"""

import numpy as np
import scipy
from scipy.linalg.lapack import dpstrf

from xlreg.stats.absorption.reduced import LevelSolver, ReducedSystem
from xlreg.stats.arrays import Array, Indices, Mask
from xlreg.stats.codes import pair_codes

# Per row of data. A level that one row ties to the rest has a pivot near 1, and at the end of the
# longest possible chain 1e-3. Rounding leaves about 1e-13 a row.
NO_PIVOT = 1e-10
NO_GAP = 1e-4  # between random values of size 1 and those recovered from them
SAMPLE_PER_LEVEL = 16  # rows; it affects only speed


def free_levels(system: ReducedSystem) -> Mask:
    """(m,) False for the levels that the others determine."""
    largest, others = system.largest, system.others
    groupings = [_groupings([largest, *others[:j]], codes) for j, codes in enumerate(others)]
    free = np.concatenate([_free_by_graph(*pair) for pair in zip(others, groupings, strict=True)])
    if len(others) == 1 or not free.any():
        return free
    if system.weights is not None:
        system = ReducedSystem(largest, others, None)
    if system.is_small:
        _, order, rank, _ = dpstrf(system.dense(free), tol=NO_PIVOT * len(largest))
        free[np.flatnonzero(free)[order[rank:] - 1]] = False
        return free

    generator = np.random.default_rng(0)
    leading = (ReducedSystem(largest, others[:count], None) for count in range(2, len(others)))
    if all(_graph_tells_all(own, free, groupings, generator) for own in (*leading, system)):
        return free
    probes = 1
    while len(dependent := _dependent_levels(system, free, generator, probes)):
        free[dependent] = False
        if len(dependent) < probes:
            break
        probes *= 2
    return free


def _groupings(earlier: list[Indices], codes: Indices) -> list[Indices]:
    """The finest one or two ways in which earlier effects group an effect's levels."""
    return sorted((_connected_groups(other, codes) for other in earlier), key=np.max)[-2:]


def _connected_groups(through: Indices, codes: Indices) -> Indices:
    """For each level of `codes`, its group: two are in one if they share a level of `through`."""
    size = int(codes.max()) + 1
    one_partner = np.empty(int(through.max()) + 1, np.intp)
    one_partner[through] = codes
    groups = np.arange(size)
    # A sample of the rows makes most of the links, and then few of the rest join anything new.
    for step in sorted({max(len(codes) // (SAMPLE_PER_LEVEL * size), 1), 1}, reverse=True):
        starts, ends = groups[one_partner].take(through[::step]), groups.take(codes[::step])
        if len(joins := np.flatnonzero(starts != ends)):
            count = int(groups.max()) + 1
            ones, links = np.ones(len(joins)), (starts[joins], ends[joins])
            graph = scipy.sparse.csr_array((ones, links), (count, count))
            count, merged = scipy.sparse.csgraph.connected_components(graph, directed=False)
            groups = merged.astype(np.intp)[groups]
            if count == 1:
                break
    return groups


def _free_by_graph(codes: Indices, groupings: list[Indices]) -> Mask:
    """An effect's levels, less one for each independent sum over a group.

    With two groupings, those are the edges of a spanning forest in which levels join groups.
    """
    order = np.argsort(-np.bincount(codes), kind="stable")  # holding these conditions it best
    first, second = groupings[0][order], groupings[-1][order]
    held = np.unique(pair_codes(first, second), return_index=True)[1]
    if len(groupings) > 1:
        ends = first[held], first.max() + 1 + second[held]
        graph = scipy.sparse.csr_array((held + 1, ends), (int(ends[1].max()) + 1,) * 2)
        held = scipy.sparse.csgraph.minimum_spanning_tree(graph).data.astype(np.intp) - 1
    free = np.ones(len(order), bool)
    free[order[held]] = False
    return free


def _graph_tells_all(
    system: ReducedSystem,
    free: Mask,
    groupings: list[list[Indices]],
    generator: np.random.Generator,
) -> bool:
    """Whether all that the data leave open of the last effect is a value for each of its groups.

    This is far quicker than `_dependent_levels`, whose held levels slow the gradients down.
    """
    gap = _gap(LevelSolver(system, free[: system.size]), generator.standard_normal(system.size))
    first, second = groupings[len(system.others) - 1]
    by_group = ReducedSystem(second, [first], None)
    left = system.by_effect(gap)[-1]
    length = float(np.linalg.norm(left))
    left -= (np.bincount(second, left) / by_group.totals)[second]
    values = LevelSolver(by_group, free_levels(by_group)).solve(by_group.right_side(left), length)
    return bool(np.linalg.norm(left - by_group.spread(values, second, [first])) < NO_GAP)


def _dependent_levels(
    system: ReducedSystem, free: Mask, generator: np.random.Generator, probes: int
) -> Indices:
    """Up to `probes` of the free levels that the rest determine."""
    solver = LevelSolver(system, free, moving=free)
    gaps = [_gap(solver, free * generator.standard_normal(system.size)) for _ in range(probes)]
    triangle, order = scipy.linalg.qr(np.array(gaps), mode="r", pivoting=True)
    return order[: np.count_nonzero(abs(triangle.diagonal()) > NO_GAP)]


def _gap(solver: LevelSolver, values: Array) -> Array:
    """Random values are recovered from their fit only as far as the data tell levels apart."""
    system = solver.system
    length = float(np.sqrt(system.level_totals @ values**2))
    return values - solver.solve(system.times(values), length)
