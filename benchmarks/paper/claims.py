"""The testable claims of the paper's sections 4 and 5, with the limits that we read into them."""

from functools import lru_cache

from benchmarks.analysis import Results
from benchmarks.analysis.accuracy import LOO, MOA
from benchmarks.exhibits import PAPER_NAMES
from benchmarks.paper.evidence import Evidence, Quantity, Where
from benchmarks.paper.verdicts import Claim, Condition, Observed, Verdict, Within

MUCH = 0.10  # a gap in rates that is "much" better, or more than "slightly" worse
POOR = 0.50  # a rate below which a method "cannot find" a model
ABOUT_HALF = (0.40, 0.60)
USUALLY = 0.50  # the rate that something seen on the paper's one rotor table must pass in our draws

_ALL, _5N, _8N, _10N = Where(), Where(5), Where(8), Where(10)
_LEAD = "MOA-CV minus LOO-CV"


def _improves(e: Evidence, method: str) -> list[Condition]:
    gain = e.rate("best", method, _10N) - e.rate("best", method, _5N)
    return [Within("10n minus 5n", gain, above=0)]


def _both_poor(e: Evidence, end: str) -> list[Condition]:
    where = Where(5, high_dimensional=True)
    return [
        Within(PAPER_NAMES[method], e.rate(end, method, where), below=POOR) for method in (LOO, MOA)
    ]


def _both_about_half(e: Evidence) -> list[Condition]:
    return [
        Within(PAPER_NAMES[method], e.averaged_rate("best", method, _ALL), *ABOUT_HALF)
        for method in (LOO, MOA)
    ]


def _averages_improve(e: Evidence) -> list[Condition]:
    return [
        Within(
            f"{end.capitalize()}, 10n minus 5n",
            e.averaged_rate(end, MOA, _10N) - e.averaged_rate(end, MOA, _5N),
            above=0,
        )
        for end in ("best", "worst")
    ]


def _on_rotor(e: Evidence, label: str, rate: Quantity) -> Condition:
    return Within(label, rate, above=USUALLY) if e.has_rotor_draws else Observed(label, rate)


def _both_find_the_worst(e: Evidence) -> list[Condition]:
    sizes: list[int | None] = [5, 8, 10] if e.has_rotor_draws else [None]
    return [
        _on_rotor(
            e,
            f"{PAPER_NAMES[method]} finds it" + (f" at {size}n" if size else ""),
            e.rate("worst", method, Where(size, rotor=True)),
        )
        for method in (LOO, MOA)
        for size in sizes
    ]


FUNCTION_CLAIMS = (
    Claim(
        "4.2",
        "On average MOA-CV finds the best model more often than LOO-CV.",
        lambda e: [Within(_LEAD, e.lead("best", _ALL), above=0)],
    ),
    Claim(
        "4.2, 5",
        "MOA-CV is much better than LOO-CV at finding the best model.",
        lambda e: [Within(_LEAD, e.lead("best", _ALL), above=MUCH)],
    ),
    Claim(
        "4.2, 5",
        "MOA-CV's lead in finding the best model grows with the sample size.",
        lambda e: [
            Within("Lead at 10n", e.lead("best", _10N), above=0),
            Within("Lead at 10n minus at 5n", e.lead("best", _10N) - e.lead("best", _5N), above=0),
        ],
    ),
    Claim(
        "4.2, 5",
        "LOO-CV finds the best model more often with more samples.",
        lambda e: _improves(e, LOO),
    ),
    Claim(
        "4.2, 5",
        "MOA-CV finds the best model more often with more samples.",
        lambda e: _improves(e, MOA),
    ),
    Claim(
        "4.2, 5",
        "In high dimensions at 5n, neither method can find the best model.",
        lambda e: _both_poor(e, "best"),
    ),
    Claim(
        "4.2",
        "In high dimensions at 10n, MOA-CV finds the best model more often.",
        lambda e: [Within(_LEAD, e.lead("best", Where(10, high_dimensional=True)), above=0)],
    ),
    Claim(
        "4.2",
        "At 8n, MOA-CV finds the worst model more often than LOO-CV.",
        lambda e: [Within(_LEAD, e.lead("worst", _8N), above=0)],
    ),
    Claim(
        "4.2",
        "At 5n and 10n, LOO-CV finds the worst model more often than MOA-CV.",
        lambda e: [
            Within(f"{_LEAD} at {where.size}n", e.lead("worst", where), below=0)
            for where in (_5N, _10N)
        ],
    ),
    Claim(
        "4.2, 5",
        "In high dimensions at 5n, both are poor at finding the worst model.",
        lambda e: _both_poor(e, "worst"),
    ),
    Claim(
        "4.2",
        "On average MOA-CV is slightly worse at finding the worst model.",
        lambda e: [Within(_LEAD, e.lead("worst", _ALL), above=-MUCH, below=0)],
    ),
    Claim(
        "4.2",
        "With scores averaged over designs, both find the best model half the time.",
        _both_about_half,
    ),
    Claim(
        "4.2, 5",
        "With scores averaged over designs, MOA-CV improves with more samples.",
        _averages_improve,
    ),
)
CLAIMS = (
    *FUNCTION_CLAIMS,
    Claim(
        "4.3",
        "On the rotor, RBF-MQ is the most accurate model.",
        lambda e: [_on_rotor(e, "RBF-MQ is best", e.rotor_truth("best", "rbf-mq"))],
    ),
    Claim(
        "4.3",
        "On the rotor, PRS is the least accurate model.",
        lambda e: [_on_rotor(e, "PRS is worst", e.rotor_truth("worst", "prs"))],
    ),
    Claim(
        "4.3, 5",
        "On the rotor, both methods find the worst model at every size.",
        _both_find_the_worst,
    ),
    Claim(
        "4.3, 5",
        "On the rotor, MOA-CV is more likely than LOO-CV to find the best model.",
        lambda e: [Within(_LEAD, e.lead("best", Where(rotor=True)), above=0)],
    ),
)


@lru_cache(maxsize=1)
def verdicts_on(results: Results) -> list[Verdict]:
    """Return the verdict on each claim, if the study asks for them."""
    evidence = Evidence(results.accuracy)
    claims = CLAIMS if results.run.study.claims else ()
    return [claim.test(number, evidence) for number, claim in enumerate(claims, start=1)]
