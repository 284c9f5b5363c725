"""Repeats the simulations of Duchene et al. (2020) and of Tay et al. (2024), and prints the tables of docs/bets.md.

Each finished test is kept in the folder and not run again, so the script can be stopped, or run in parts.
"""

import argparse
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

VAGUE_PRIORS = {
    "gamma": ("Gamma, shape 0.001 and scale 1000", "gammaPrior", 'shape="0.001" scale="1000.0" offset="0.0"'),
    "lognormal": ("Lognormal, mu 1 and sigma 5", "logNormalPrior", 'mu="1.0" sigma="5.0" offset="0.0"'),
}

# The published protocol, with the undated rate fixed at 1 and no bound on the root.
UNGUARDED = ["--undated-rate", "1", "--root-bound", "none"]


class Options(argparse.Namespace):
    ferine: str
    folder: Path
    parts: list[str]
    replicates: int
    null_replicates: int
    error: float
    sigma: float
    sites: int
    tips: str
    threads: int
    tables_only: bool


@dataclass(frozen=True)
class Case:
    """One data set, and how it is tested."""

    scenario: str
    dated: bool
    replicate: int
    vague_prior: str | None = None
    guarded: bool = True

    @property
    def data(self) -> str:
        return f"{self.scenario}-{'dated' if self.dated else 'undated'}-{self.replicate}"

    @property
    def name(self) -> str:
        return "-".join(filter(None, [self.data, self.vague_prior, None if self.guarded else "unguarded"]))

    @property
    def seed(self) -> int:
        return 1_000_000 * len(self.scenario) + 100_000 * self.dated + self.replicate


@dataclass(frozen=True)
class Outcome:
    signal: bool
    log_bayes_factor: float


def with_population_prior(xml: str, tag: str, attributes: str) -> str:
    target = '<parameter idref="constant.popSize"/>'
    old = rf"<(\w+Prior)\b[^>]*>\s*{re.escape(target)}\s*</\1>"
    xml, count = re.subn(rf"(?:<!--[^>]*-->\s*)?{old}", f"<{tag} {attributes}>{target}</{tag}>", xml)
    if count != 1:
        sys.exit(f"expected one prior on the population size, and found {count}")
    return xml


class Study:
    def __init__(self, options: Options) -> None:
        self.options = options
        # Results under other settings are never mistaken for these.
        settings = f"tips{options.tips}-sites{options.sites}-sigma{options.sigma:g}-error{options.error:g}"
        self.folder = options.folder / settings
        self.folder.mkdir(parents=True, exist_ok=True)

    def ferine(self, log: Path, *arguments: object) -> None:
        with log.open("a") as out:
            command = [self.options.ferine, *map(str, arguments), "--overwrite"]
            if subprocess.run(command, stdout=out, stderr=out, check=False).returncode != 0:
                sys.exit(f"`ferine {arguments[0]}` failed; see {log}")

    def run(self, case: Case, output: Path) -> None:
        print(f"Testing {case.name}", file=sys.stderr)
        output.mkdir(exist_ok=True)
        options, log, xml = self.options, output / "screen.txt", output / "input.xml"
        log.write_text("")
        data = ["--scenario", case.scenario, "--sigma", options.sigma, "--sites", options.sites, "--tips", options.tips]
        undated = [] if case.dated else ["--isochronous"]
        self.ferine(log, "simulate", output / "data", *data, *undated, "--seed", case.seed)
        model = ["--substitution", "hky", "--gamma", 4, "--tree-prior"]
        model.append("constant" if case.vague_prior else "exponential")
        self.ferine(log, "new", output / "data.fasta", "--dates", output / "data.dates.tsv", *model, "--output", xml)
        test = ["--error", options.error, "--seed", case.seed, "--threads", options.threads, "--output", output]
        if case.vague_prior:
            xml.write_text(with_population_prior(xml.read_text(), *VAGUE_PRIORS[case.vague_prior][1:]))
            test += ["--clock", "strict"]
        self.ferine(log, "bets", xml, *test, *([] if case.guarded else UNGUARDED))

    def outcomes(self, cases: list[Case]) -> list[Outcome]:
        outcomes = []
        for case in cases:
            result = self.folder / case.name / "bets.json"
            if not result.exists() and not self.options.tables_only:
                self.run(case, result.parent)
            if result.exists():
                verdict = json.loads(result.read_text())["verdict"]
                outcomes.append(Outcome(verdict["signal"], verdict["overall"]["log_bayes_factor"]["value"]))
        return outcomes


def share(outcomes: list[Outcome], signal: bool) -> str:
    count = sum(outcome.signal == signal for outcome in outcomes)
    return f"{count / len(outcomes):.1f} ({count} of {len(outcomes)})" if outcomes else "not run"


def factors(outcomes: list[Outcome]) -> str:
    return ", ".join(f"{value:.1f}" for value in sorted(outcome.log_bayes_factor for outcome in outcomes))


def print_table(head: list[str], rows: list[list[str]]) -> None:
    if rows:
        lines = [f"| {' | '.join(row)} |" for row in [head, *rows]]
        print(lines[0], "|---" * len(head) + "|", *lines[1:], "", sep="\n", flush=True)


def scenario_row(study: Study, scenario: str) -> list[str]:
    replicates = range(1, study.options.replicates + 1)
    dated, undated = (study.outcomes([Case(scenario, truth, each) for each in replicates]) for truth in (True, False))
    return [f"({scenario})", share(dated, signal=True), share(undated, signal=False), factors(dated), factors(undated)]


def vague_row(study: Study, prior: str, guarded: bool) -> list[str]:
    replicates = range(1, study.options.null_replicates + 1)
    outcomes = study.outcomes([Case("i", False, each, prior, guarded) for each in replicates])
    signals = f"{sum(outcome.signal for outcome in outcomes)} of {len(outcomes)}"
    return [VAGUE_PRIORS[prior][0], "Default" if guarded else "Published", signals, factors(outcomes)]


def parse_options() -> Options:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parts = ["i", "ii", "gamma"]
    choices = [*parts, "iii", "iv", "lognormal", *(f"{prior}-unguarded" for prior in VAGUE_PRIORS)]
    parser.add_argument("--ferine", default="target/release/ferine", help="the program")
    parser.add_argument("--folder", type=Path, default=Path("target/reproduce"), help="where results are kept")
    parser.add_argument("--parts", nargs="+", choices=choices, default=parts, help="scenarios and vague priors")
    parser.add_argument("--replicates", type=int, default=5, help="dated data sets of a scenario, and undated ones")
    parser.add_argument("--null-replicates", type=int, default=10, help="signal-free data sets for a vague prior")
    parser.add_argument("--error", type=float, default=0.5, help="the standard error of each log Bayes factor")
    parser.add_argument("--sigma", type=float, default=0.0, help="the spread of the simulated branches' log rates")
    parser.add_argument("--sites", type=int, default=4000, help="the length of the sequences")
    parser.add_argument("--tips", default="90-110", help="the range of the number of tips")
    parser.add_argument("--threads", type=int, default=-1, help="for each test; -1 means all cores")
    parser.add_argument("--tables-only", action="store_true", help="run nothing, and show what is finished")
    return parser.parse_args(namespace=Options())


def main() -> None:
    study = Study(parse_options())
    scenarios, vague = [], []
    for part in study.options.parts:
        prior, _, unguarded = part.partition("-")
        if prior in VAGUE_PRIORS:
            vague.append(vague_row(study, prior, guarded=not unguarded))
        else:
            scenarios.append(scenario_row(study, part))
    head = ["Scenario", "Sensitivity", "Specificity", "Log Bayes factors, dated data", "Undated data"]
    print_table(head, scenarios)
    print_table(["Prior on the population size", "Protocol", "Verdicts of signal", "Log Bayes factors"], vague)


if __name__ == "__main__":
    main()
