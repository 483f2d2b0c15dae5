"""Give a population the operators of a toolbox: each one's kernel, or one that calls Python."""

import inspect
from collections.abc import Collection, Sequence

from ...api.individual import Individual
from ...api.optimizer import Search, Toolbox
from ...api.population import ROLES, Role
from ...kernels.kernel import BoundKernel, CompiledKernel
from .case_selection import TableSelect
from .construction import Construct, learner_in
from .parameters import forwards_arguments, parameters_of
from .python_operators import PythonOperators
from .python_scheme import as_scheme
from .replacement import Replace
from .shared_population import SharedPopulation
from .slots import Operator, adapter_in, is_compiled


def population_for(
    search: Search,
    toolbox: Toolbox,
    operators: Collection[Operator],
    *,
    members: Sequence[Individual],
    batch: int,
    needs: Collection[str],
) -> SharedPopulation:
    """Return one that starts with `members`, and has room for at least `batch` candidates."""
    slots = {operator.slot for operator in operators}
    needs = set(needs)
    for operator in operators:
        if adapter := adapter_in(toolbox, operator.slot):
            needs.update(adapter.needs)
            adapter.initial.is_used = True
        else:
            needs.update(operator.needs_in_python)
    size = len(members) if members and "replace" in slots else max(search.size, len(members), batch)
    shared = SharedPopulation(toolbox.built["evaluate"], size, needs)
    batch = max(search.batch, batch)
    kernels = _kernels(search, toolbox, operators, shared, batch)
    scheme = None
    if "replace" in slots:
        adapter = adapter_in(toolbox, "replace")
        scheme = (
            as_scheme(adapter.built, shared)
            if adapter
            else as_scheme(toolbox.replace, shared, _forwards_child(toolbox))
        )
    shared.start(
        members,
        kernels,
        scheme,
        batch=batch,
        batches_per_reorder=search.batches_per_generation if "reorder" in slots else 0,
    )
    return shared


def _forwards_child(toolbox: Toolbox) -> bool:
    """A wrapper with `*args` is given what the scheme within it takes."""
    if not forwards_arguments(toolbox.replace):
        return False
    within = inspect.unwrap(toolbox.replace)
    if within is toolbox.replace:  # It does not say what it wraps.
        within = toolbox.built.get("replace")
    if isinstance(within, Replace):
        return within.takes_child()
    return within is not None and "child" in parameters_of(within)


def _kernels(
    search: Search,
    toolbox: Toolbox,
    operators: Collection[Operator],
    shared: SharedPopulation,
    batch: int,
) -> dict[Role, CompiledKernel]:
    python = PythonOperators(shared, toolbox)
    kernels: dict[Role, CompiledKernel] = {}
    in_python: dict[Role, BoundKernel] = {}
    are_makers_compiled = is_compiled(toolbox, "individual") and is_compiled(toolbox, "population")
    if not (toolbox.representation.has_kernels and are_makers_compiled):
        in_python["create"] = python.create(search.size if search.has_initial_batch else 1)
    for operator in operators:
        if operator.slot == "replace":  # A scheme makes its kernels once it has the members.
            continue
        adapter = adapter_in(toolbox, operator.slot)
        # A user's `clone` has to see each parent.
        is_cloned = operator.slot in ("mutate", "mate") and not is_compiled(toolbox, "clone")
        if isinstance(adapter, TableSelect) and adapter.has_kernel:
            select_rows = adapter.in_loop(shared.members, batch)
            kernels["select_rows"] = CompiledKernel(select_rows, ROLES["select_rows"])
        elif adapter and adapter.has_kernel and not is_cloned:
            kernels[operator.role] = adapter.compiled
        else:
            in_python[operator.role] = python.for_role(operator.role)
        if operator.slot == "construct":
            if isinstance(learner := learner_in(toolbox), Construct):
                kernels["reinforce"] = learner.reinforcer
            else:
                in_python["reinforce"] = python.reinforce()
    for role, bound in in_python.items():
        kernels[role] = CompiledKernel(bound, ROLES[role])
    return kernels
