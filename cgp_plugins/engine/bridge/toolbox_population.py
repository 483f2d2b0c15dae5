"""Give a population the operators of a toolbox: each one's kernel, or one that calls Python."""

from collections.abc import Collection, Sequence

from ...api.individual import Individual
from ...api.optimizer import Search, Toolbox
from ...api.population import ROLES, Role
from ...kernels.kernel import BoundKernel, CompiledKernel
from .construction import Construct, learner_in
from .python_operators import PythonOperators
from .python_scheme import as_scheme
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
    kernels = _kernels(search, toolbox, operators, PythonOperators(shared, toolbox))
    scheme = None
    if "replace" in slots:
        adapter = adapter_in(toolbox, "replace")
        scheme = as_scheme(adapter.built if adapter else toolbox.replace, shared)
    shared.start(
        members,
        kernels,
        scheme,
        batch=max(search.batch, batch),
        batches_per_reorder=search.batches_per_generation if "reorder" in slots else 0,
    )
    return shared


def _kernels(
    search: Search, toolbox: Toolbox, operators: Collection[Operator], python: PythonOperators
) -> dict[Role, CompiledKernel]:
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
        if adapter and adapter.has_kernel and not is_cloned:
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
