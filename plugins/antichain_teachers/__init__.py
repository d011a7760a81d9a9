"""Equivalence oracles that work on any domain."""

lazy from antichain_teachers.auto import AutoTeacher
lazy from antichain_teachers.closure import ClosureTeacher
lazy from antichain_teachers.exact import ExactTeacher
lazy from antichain_teachers.exhaustive import ExhaustiveTeacher
lazy from antichain_teachers.pac import PacTeacher
lazy from antichain_teachers.walk.oracle import WalkTeacher
lazy from antichain_teachers.walk.surrogate_proposer import EdaTeacher

__all__ = [
    "AutoTeacher",
    "ClosureTeacher",
    "EdaTeacher",
    "ExactTeacher",
    "ExhaustiveTeacher",
    "PacTeacher",
    "WalkTeacher",
]
