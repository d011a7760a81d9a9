"""Registers the classes, kernels, samplers and problems of this package."""

from antichain.plugin_api import Factory, hookimpl


def _create_factories(*rows: tuple[str, str, str]) -> list[Factory]:
    return [Factory(name, f"antichain_search:{target}", summary) for name, target, summary in rows]


@hookimpl
def register_classes() -> list[Factory]:
    return _create_factories(
        ("bipartite", "Bipartite", "no odd cycle (subgraph order)"),
        ("connected", "Connected", "one component (for --within)"),
        ("edges", "EdgeCount", "exactly this many edges (for --within)"),
        ("regular", "Regular", "every vertex of this degree (for --within)"),
        ("subgraph-of", "SubgraphOf", "a subgraph of this graph (subgraph order)"),
        ("tree", "Tree", "connected, with no cycle (for --within)"),
    )


@hookimpl
def register_kernels() -> list[Factory]:
    return _create_factories(
        ("profile", "ProfileKernel", "statistics of degrees, neighbours and distances"),
    )


@hookimpl
def register_samplers() -> list[Factory]:
    return _create_factories(
        ("adaptive", "AdaptiveSampler", "moves chosen by success rate, under symmetries"),
        ("multi-edges", "MultigraphSampler", "add, remove, double or move edges"),
        ("paper", "PaperSampler", "delete edges, then add those that raise the density"),
        ("flips", "FlipSampler", "random edge flips, with no kernel"),
    )


@hookimpl
def register_problems() -> list[Factory]:
    return _create_factories(
        ("wagner", "Wagner", "refute a bound on eigenvalue plus matching number"),
        ("laplacian", "LaplacianBound", "refute a bound on the Laplacian eigenvalue"),
        ("c4-free", "SquareFree", "the most edges with no 4-cycle"),
        ("girth-5", "GirthFive", "the most edges with no triangle or 4-cycle"),
        ("golf", "Golf", "a regular graph of least diameter and distance sum"),
        ("ramsey", "Ramsey", "the fewest cliques and independent sets"),
        ("hidden-target", "HiddenTarget", "rebuild a graph from its kernel values"),
    )
