"""Registers the built-in graph classes."""

from antichain.plugin_api import Factory, hookimpl

_CLASSES = [
    ("planar", "Planar", "embeddable in the plane"),
    ("outerplanar", "Outerplanar", "embeddable with every vertex on the outer face"),
    ("forest", "Forest", "no cycle"),
    ("pseudoforest", "Pseudoforest", "at most one cycle in each component"),
    ("cactus", "Cactus", "no edge on two cycles"),
    ("treewidth", "Treewidth", "treewidth at most k"),
    ("pathwidth", "Pathwidth", "pathwidth at most k"),
    ("treedepth", "Treedepth", "treedepth at most k"),
    ("branchwidth", "Branchwidth", "branchwidth at most k"),
    ("vertex-cover", "VertexCover", "a vertex cover of at most k vertices"),
    ("feedback-vertex-set", "FeedbackVertexSet", "a feedback vertex set of at most k vertices"),
    ("linkless", "Linkless", "embeddable in space with no two cycles linked"),
    ("knotless-d4", "KnotlessD4", "embeddable in space with no double-linked D4 minor"),
    ("projective-plane", "ProjectivePlane", "embeddable in the projective plane"),
    ("genus", "Genus", "embeddable in the sphere with k handles; genus:1 is the torus"),
    ("crosscap", "Crosscap", "embeddable with k crosscaps; crosscap:2 is the Klein bottle"),
    ("split", "Split", "a clique and an independent set (induced-subgraph order)"),
    ("circle", "Circle", "the intersection graph of chords of a circle (vertex-minor order)"),
    ("rank-width", "RankWidth", "rank-width at most k (vertex-minor order)"),
    ("linear-rank-width", "LinearRankWidth", "linear rank-width at most k (vertex-minor order)"),
    ("max-degree", "MaxDegree", "no degree above k (immersion order)"),
    ("max-edges", "MaxEdges", "at most k edges"),
    ("cutwidth", "Cutwidth", "cutwidth at most k (immersion order)"),
    ("carving-width", "CarvingWidth", "carving width at most k (immersion order)"),
    ("free-of", "FreeOf", "containing none of the given patterns"),
    ("apex", "Apex", "one vertex away from a class: apex:planar"),
    ("union", "Union", "in any of the classes: union:planar+treewidth:3"),
    ("intersection", "Intersection", "in all of the classes, joined by +"),
]


@hookimpl
def register_classes() -> list[Factory]:
    return [
        Factory(name, f"antichain_classes:{target}", summary) for name, target, summary in _CLASSES
    ]
