"""What `suggest` says beside its runs: reasons for doubt, and where the search stands."""

from collections.abc import Iterator, Mapping
from typing import Any

from surrobench.selection.slips import left_out, slips, stray_value
from surrokit.strategies import Belief, Situation
from surrokit.tables import Runs

UNSKILLED = 0.5


def doubts(made: Runs, situation: Situation, row_word: str) -> Iterator[str]:
    """Name suspect cells, and models whose optimum cannot be trusted."""
    yield from slips(made, row_word)
    for name, y in made.targets.items():
        yield from stray_value(made, name, y, row_word)
        yield from left_out(made, name, situation.beliefs[name].model, row_word)
        if situation.goal and _held_out_share(situation.beliefs[name]) > UNSKILLED:
            yield (
                f"the runs so far say little about {name}, so do not rely on the model's optimum "
                "or its interval. select measures how far off the model is"
            )


def _held_out_share(belief: Belief) -> float:
    """The share of the variance that leave-one-out misses without retuning, which flatters it."""
    return sum(each.weight * each.expansion.held_out_share() for each in belief.processes)


def standing(attrs: Mapping[Any, Any], response: str) -> Iterator[str]:
    """Describe the best run so far, and the model's optimum."""

    def described(values: Mapping[str, Any]) -> str:
        shown = (name for name in values if name != response and not is_end(name, values))
        return ", ".join(f"{name} = {_written(values[name])}" for name in shown)

    def is_end(name: str, values: Mapping[str, Any]) -> bool:
        return name.endswith(("_low", "_high")) and name.rpartition("_")[0] in values

    if best := attrs["best_run"]:
        value = _written(best[response])
        yield f"the best run so far has {response} = {value}, with {described(best)}"
    else:
        yield "no run so far keeps the limits"
    if found := attrs["optimum"]:
        ends = [
            _written(found[key]) for key in (f"{response}_low", f"{response}_high") if key in found
        ]
        interval = f" (90% interval {' to '.join(ends)})" if ends else ""
        yield (
            f"the model's optimum is {response} = {_written(found[response])}{interval}, "
            f"with {described(found)}"
        )
    else:
        yield "the model knows no point that keeps the limits, so these runs look for one"


def _written(value: Any) -> str:
    return f"{value:.5g}" if isinstance(value, float) else str(value)
