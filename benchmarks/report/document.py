"""The order of report.html."""

from collections.abc import Mapping
from fnmatch import fnmatchcase

from benchmarks.analysis import Results
from benchmarks.paper import verdict_text
from benchmarks.paper.claims import verdicts_on
from benchmarks.report.answer import answer, scope_line
from surrokit.presentation.page import Block, Listing, Section, render_page

# Each section's tables and figures, by their paths in the run folder.
_SECTIONS = {
    "Readings of MOA-CV": ["figures/readings", "tables/reading_*"],
    "Hit rates": [
        "figures/rate_by_size",
        "tables/best_rates",
        "tables/worst_rates",
        "figures/accuracy_heat_map",
    ],
    "Beyond hit rates": ["tables/measures", "tables/differences", "tables/picks"],
    "League": ["tables/league", "figures/league", "figures/performance_profile"],
    "Chance or not": ["figures/critical_difference", "tables/pairwise"],
    "Error against rows": ["figures/error_by_rows*", "tables/ratios_by_setting"],
    "Designs": ["figures/designs", "tables/designs"],
    "Time and uncertainty": ["figures/error_by_time", "figures/calibration", "tables/errors"],
    "By function": ["tables/ratios_by_function", "tables/errors_by_function"],
    "Other lineups": ["tables/lineup*"],
    "Averaged scores": ["figures/ranks_*", "tables/averaged_*"],
    "Fixed tables": ["tables/fixed_tables"],
    "Illustrations": ["figures/loo_misleads", "figures/moa_move"],
    "Failures": ["tables/failures"],
}


def report_page(results: Results, blocks: Mapping[str, Block]) -> str:
    """Return the page: the answer, the verdicts, the `blocks` by section, and the study."""
    run, sections = results.run, []
    if verdicts_on(results):
        sections.append(verdict_text.section(verdicts_on(results)))
    for heading in dict.fromkeys(["League", *_SECTIONS] if run.study.delivered else _SECTIONS):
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
