"""A whole `run` beside Stryker and oxmutate on real projects, for speed and for truth.

    python -m tests.bench.engine FOLDER...
    python -m tests.bench.engine FOLDER --settle STRYKERS_MUTATION_JSON

A folder has its packages installed, and a Stryker config with the json reporter. Its `reports` folder is removed.
"""

import argparse
import json
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.bench.timing import print_table, seconds
from tests.support.command import COMMAND, environment
from tests.support.reference import SAVED, Mutant, Reference, read_mutants

US, STRYKER, OXMUTATE = "this tool", "Stryker", "oxmutate"
COMMANDS = {STRYKER: ("npx", "stryker", "run"), OXMUTATE: ("npx", "oxmutate", "run"), US: (COMMAND, "run")}
# A run that could not measure every mutant still has a time, and its gaps show as disagreements.
EXIT_CODES = (0, 1, 3)


@dataclass(frozen=True)
class Dispute:
    """A mutant that only one of two tools detected, and the reference's verdict if it has a patch."""

    ours: Mutant
    theirs: Mutant
    verdict: str | None

    @property
    def winner(self):
        if self.verdict is None:
            return "unsettled"
        if self.verdict != "survived":
            return US if self.ours.detected else STRYKER
        return STRYKER if self.ours.detected else US


def settle(project: Path, strykers: Path, ours: Path | None = None):
    """Print and return each disagreement of two mutation.json files. Ours is by default that of the last `run`."""
    project = project.resolve()
    mine, theirs = read_mutants(ours or project / SAVED, project), read_mutants(strykers, project)
    pairs = [(mine[key], theirs[key]) for key in mine if key in theirs and mine[key].detected != theirs[key].detected]
    print(f"\n{project.name}: {len(pairs)} disagreements with Stryker", flush=True)
    if not pairs:
        return []
    runner = json.loads(strykers.read_bytes())["config"]["testRunner"]
    disputes = []
    with tempfile.TemporaryDirectory() as scratch:
        reference = Reference(project, runner, Path(scratch), environment())
        for our, their in pairs:
            dispute = Dispute(our, their, reference.verdict(our) if our.patch else None)
            disputes.append(dispute)
            said = f"{US}: {our.status}, {STRYKER}: {their.status}, reference: {dispute.verdict}"
            print(f"  {str(our)[:120]}\n    {said}. Right: {dispute.winner}", flush=True)
    return disputes


def time_from_nothing(project: Path, tool, saved: Path):
    """Seconds for one whole run with no report and an empty temporary folder. Its mutation.json goes to `saved`."""
    shutil.rmtree(project / "reports", ignore_errors=True)
    with tempfile.TemporaryDirectory() as empty:
        elapsed = seconds(COMMANDS[tool], project, environment(TMPDIR=empty), EXIT_CODES)
    assert (project / SAVED).exists(), f"{tool} wrote no report in {project}. Run it there to see why."
    shutil.copy(project / SAVED, saved)
    return elapsed


def compare(project: Path, scratch: Path):
    """The table's rows for one project, and its disputes. Our run is the last, so its reports stay."""
    rivals = [STRYKER, OXMUTATE] if (project / "node_modules/oxmutate").exists() else [STRYKER]
    saved = {tool: scratch / f"{tool}.json" for tool in (*rivals, US)}
    times = {tool: time_from_nothing(project, tool, path) for tool, path in saved.items()}
    ours, rows = read_mutants(saved[US], project), []
    for rival in rivals:
        theirs = read_mutants(saved[rival], project)
        shared = ours.keys() & theirs.keys()
        same = sum(ours[key].detected == theirs[key].detected for key in shared)
        speed = f"{times[rival]:.1f}", f"{times[US]:.1f}", f"{times[rival] / times[US]:.1f}"
        rows.append((project.name, rival, len(shared), *speed, same))
    return rows, settle(project, saved[STRYKER])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--settle", type=Path, metavar="FILE", help="time nothing: hold the last `run` to this report")
    arguments = parser.parse_args()
    if arguments.settle and len(arguments.folders) > 1:
        parser.error("--settle takes one folder")
    rows, disputes = [], []
    if arguments.settle:
        disputes = settle(arguments.folders[0], arguments.settle)
    else:
        for folder in arguments.folders:
            with tempfile.TemporaryDirectory() as scratch:
                new_rows, new_disputes = compare(folder.resolve(), Path(scratch))
            rows += new_rows
            disputes += new_disputes
        header = ("Project", "Beside", "Mutants in both", "Its seconds", "Our seconds", "Times faster", "Same verdict")
        print_table(header, rows)
    winners = [dispute.winner for dispute in disputes]
    print("\nRight in a dispute:", ", ".join(f"{name} {winners.count(name)}" for name in (US, STRYKER, "unsettled")))


if __name__ == "__main__":
    main()
