"""What this package registers."""

from antichain.plugin_api import Factory, hookimpl


@hookimpl
def register_teachers() -> list[Factory]:
    return [
        Factory(name, f"antichain_teachers:{target}", summary)
        for name, target, summary in (
            ("exact", "ExactTeacher", "counterexamples from a complete list in a file"),
            ("exhaustive", "ExhaustiveTeacher", "proves that none is missing up to a size"),
            ("pac", "PacTeacher", "random samples, for a probably approximately correct list"),
            ("walk", "WalkTeacher", "a bandit-guided local search from known obstructions"),
            ("eda", "EdaTeacher", "the walk, screened by a kernel; saves calls"),
            ("closure", "ClosureTeacher", "whole neighbourhoods of known obstructions"),
            ("auto", "AutoTeacher", "eda where it wins, and else the walk"),
        )
    ]
