"""Compiled membership tests for graph classes."""

lazy from antichain_classes.combinators import Apex, Intersection, Union
lazy from antichain_classes.free_of import FreeOf
lazy from antichain_classes.parameters.branchwidth import Branchwidth
lazy from antichain_classes.parameters.edge_widths import CarvingWidth, Cutwidth
lazy from antichain_classes.parameters.feedback_vertex_set import FeedbackVertexSet
lazy from antichain_classes.parameters.linear_rank_width import LinearRankWidth
lazy from antichain_classes.parameters.pathwidth import Pathwidth
lazy from antichain_classes.parameters.rank_width import RankWidth
lazy from antichain_classes.parameters.treedepth import Treedepth
lazy from antichain_classes.parameters.treewidth import Treewidth
lazy from antichain_classes.parameters.vertex_cover import VertexCover
lazy from antichain_classes.structure.circle import Circle
lazy from antichain_classes.structure.max_degree import MaxDegree
lazy from antichain_classes.structure.max_edges import MaxEdges
lazy from antichain_classes.structure.sparse import Cactus, Forest, Pseudoforest
lazy from antichain_classes.structure.split import Split
lazy from antichain_classes.topology.knotless.membership import KnotlessD4
lazy from antichain_classes.topology.linkless import Linkless
lazy from antichain_classes.topology.planar import Outerplanar, Planar
lazy from antichain_classes.topology.surfaces import Crosscap, Genus, ProjectivePlane
lazy from antichain_classes.user_tests import BatchedTest, CompiledTest
lazy from antichain_graphs.compiled.polling import poll_interrupts

__all__ = [
    "Apex",
    "BatchedTest",
    "Branchwidth",
    "Cactus",
    "CarvingWidth",
    "Circle",
    "CompiledTest",
    "Crosscap",
    "Cutwidth",
    "FeedbackVertexSet",
    "Forest",
    "FreeOf",
    "Genus",
    "Intersection",
    "KnotlessD4",
    "LinearRankWidth",
    "Linkless",
    "MaxDegree",
    "MaxEdges",
    "Outerplanar",
    "Pathwidth",
    "Planar",
    "ProjectivePlane",
    "Pseudoforest",
    "RankWidth",
    "Split",
    "Treedepth",
    "Treewidth",
    "Union",
    "VertexCover",
    "poll_interrupts",
]
