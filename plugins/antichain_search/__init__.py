"""Graph samplers and benchmark problems."""

lazy from antichain_search.adaptive.sampler import AdaptiveSampler
lazy from antichain_search.constraints import (
    Bipartite,
    Connected,
    EdgeCount,
    Regular,
    SupportsForbiddenPatterns,
    Tree,
)
lazy from antichain_search.eda_gk.hidden_target import HiddenTarget
lazy from antichain_search.eda_gk.samplers import FlipSampler, PaperSampler
lazy from antichain_search.multigraph_sampler import MultigraphSampler
lazy from antichain_search.problems.conjectures import LaplacianBound, Wagner
lazy from antichain_search.problems.extremal import GirthFive, Golf, Ramsey, SquareFree
lazy from antichain_search.profile_kernel import ProfileKernel
lazy from antichain_search.subgraph_of import SubgraphOf
lazy from antichain_search.user_objectives import BatchedObjective, CompiledObjective

__all__ = [
    "AdaptiveSampler",
    "BatchedObjective",
    "Bipartite",
    "CompiledObjective",
    "Connected",
    "EdgeCount",
    "FlipSampler",
    "GirthFive",
    "Golf",
    "HiddenTarget",
    "LaplacianBound",
    "MultigraphSampler",
    "PaperSampler",
    "ProfileKernel",
    "Ramsey",
    "Regular",
    "SquareFree",
    "SubgraphOf",
    "SupportsForbiddenPatterns",
    "Tree",
    "Wagner",
]
