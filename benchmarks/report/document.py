"""The order of report.html."""

from collections.abc import Mapping
from fnmatch import fnmatchcase

from benchmarks.analysis import Results
from benchmarks.analysis.verdicts import Status, Verdict
from benchmarks.presentation.page import Block, Finding, Listing, Section, Tone, render_page
from benchmarks.report import verdict_text
from benchmarks.report.answer import answer, scope_line

# Each section's tables and figures, by their paths in the run folder.
_SECTIONS = {
    "Hit rates": [
        "figures/rate_by_size",
        "tables/best_rates",
        "tables/worst_rates",
        "figures/accuracy_heat_map",
    ],
    "Beyond hit rates": ["tables/measures", "tables/differences", "tables/picks"],
    "Test errors": ["figures/delivered", "tables/delivered*"],
    "Other lineups": ["tables/lineup*"],
    "Averaged scores": ["figures/ranks_*", "tables/averaged_*"],
    "Single trials": ["tables/fixed_tables"],
    "Illustrations": ["figures/loo_misleads", "figures/moa_move"],
    "Failures": ["tables/failures"],
}
_TONES: dict[Status, Tone] = {
    Status.SUPPORTED: "good",
    Status.CONTRADICTED: "bad",
    Status.INCONCLUSIVE: "neutral",
}
_RECONSTRUCTION = (
    "The paper is L. Lv, X. Song and W. Sun, Applied Sciences 10(7), 2448, 2020. Its definition "
    "of MOA-CV, its test functions and its rotor solver were not available to us. Each verdict "
    "is on our reconstruction of them, and may not hold for the authors' own."
)


def report_page(results: Results, blocks: Mapping[str, Block]) -> str:
    """Return the page: the answer, the verdicts, the `blocks` by section, and the study."""
    run, sections = results.run, []
    if results.verdicts:
        findings = map(_finding, results.verdicts)
        sections.append(Section("Verdicts", [_RECONSTRUCTION, *findings, verdict_text.RULE]))
    for heading in dict.fromkeys(["Test errors", *_SECTIONS] if results.delivered else _SECTIONS):
        paths = [
            path for pattern in _SECTIONS[heading] for path in blocks if fnmatchcase(path, pattern)
        ]
        sections.append(Section(heading, [blocks[path] for path in paths]))
    settings = (
        f"Run with seed = {run.study.seed} and repeats = {run.study.repeats}, from this file."
    )
    versions = ", ".join(f"{name} {version}" for name, version in run.versions.items())
    sections.append(
        Section("The study", [settings, Listing(run.study.text), f"Versions: {versions}."])
    )
    return render_page(run.study.title, answer(results), sections, scope_line(results))


def _finding(verdict: Verdict) -> Finding:
    text = f"{verdict.number}. {verdict.claim}"
    return Finding(verdict.status, _TONES[verdict.status], text, verdict_text.evidence(verdict))
