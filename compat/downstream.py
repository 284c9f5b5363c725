"""Checks that BEAST's own tools and DendroPy read Ferine's output, awkward taxon names included,
and that `ferine summary` and `ferine combine` agree with those tools.

Usage: python compat/downstream.py target/release/ferine
"""

import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

import dendropy

EXAMPLE = Path(__file__).resolve().parent.parent / "xml-examples" / "dengue-relaxed.xml"
EVIDENCE_EXAMPLE = EXAMPLE.with_stem("dengue-evidence")
CHAIN_LENGTH, LOG_EVERY = 20_000, 500

AWKWARD_NAMES = [
    "two words",
    "under_score",
    "A/Hong Kong/1-2|1968.5",
    "comma,name",
    "colon:name",
    "semi;colon",
    "x(1)",
    "Cote d'Ivoire",
    'say "ah"',
    "São Paulo",
    "東京",
    "a=b&c",
    "42",
]

# BEAST's tools start a comment at "[" even inside quotes, so no quoting gets this name through them.
BRACKETED_NAME = "x(1)[2]"

ANALYSES = """<beast>
<pathSamplingAnalysis fileName="dengue-evidence.mle.log">{delta}{theta}</pathSamplingAnalysis>
<steppingStoneSamplingAnalysis fileName="dengue-evidence.mle.log">{delta}{theta}</steppingStoneSamplingAnalysis>
<generalizedSteppingStoneSamplingAnalysis fileName="dengue-evidence.mle.log">
  <sourceColumn name="pathLikelihood.source"/><destinationColumn name="pathLikelihood.destination"/>{theta}
</generalizedSteppingStoneSamplingAnalysis>
<harmonicMeanAnalysis fileName="dengue-evidence.log" burnIn="1200">{likelihood}</harmonicMeanAnalysis>
<harmonicMeanAnalysis fileName="dengue-evidence.log" smoothedEstimate="true">{likelihood}</harmonicMeanAnalysis>
<aicmAnalysis fileName="dengue-evidence.log">{likelihood}</aicmAnalysis>
</beast>""".format(
    delta='<likelihoodColumn name="pathLikelihood.delta"/>',
    theta='<thetaColumn name="pathLikelihood.theta"/>',
    likelihood='<likelihoodColumn name="likelihood"/>',
)

Trace = dict[str, list[float]]


def expect(what: str, got: object, expected: object) -> None:
    if got != expected:
        sys.exit(f"{what}: got {got!r}, expected {expected!r}")


def expect_close(what: str, got: float, expected: float, tolerance: float = 1e-9) -> None:
    if not math.isclose(got, expected, rel_tol=tolerance):
        sys.exit(f"{what}: got {got}, expected {expected}")


def run(folder: Path, *command: str) -> str:
    # Java 17 and earlier read and write files in the locale's encoding.
    environment = dict(os.environ, LC_ALL="C.UTF-8")
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", check=False)
    # BEAST's tools can fail with status 0.
    if done.returncode or "Exception" in done.stderr:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def run_example(ferine: str, folder: Path, new_names: list[str]) -> list[str]:
    """Writes run.log and run.trees with the first taxa renamed, and returns all the names, sorted."""
    xml = EXAMPLE.read_text(encoding="utf-8").replace(f"{EXAMPLE.stem}.", "run.")
    old_names = re.findall(r'<taxon id="([^"]+)"', xml)
    for old, new in zip(old_names, new_names):
        xml = xml.replace(f'"{old}"', quoteattr(new))
    (folder / "run.xml").write_text(xml, encoding="utf-8")
    run(folder, ferine, "-seed", "1", "-overwrite", "--chain-length", str(CHAIN_LENGTH), "run.xml")
    return sorted(new_names + old_names[len(new_names) :])


def read_trace(path: Path) -> Trace:
    lines = path.read_text(encoding="utf-8").splitlines()
    header, *rows = [line.rstrip().split("\t") for line in lines if line and not line.startswith("#")]
    return {label: [float(row[column]) for row in rows] for column, label in enumerate(header)}


def read_trees(path: Path, names: list[str]) -> list[Any]:
    """Reads a file with DendroPy, and checks every tree's tips."""
    with path.open(encoding="utf-8") as file:
        trees = list(dendropy.TreeList.get(file=file, schema="nexus"))
    for tree in trees:
        expect(f"taxa in {path.name}", sorted(tip.taxon.label for tip in tree.leaf_node_iter()), names)
    return trees


def requote_names(path: Path) -> Path:
    """Repairs a file from BEAST's tools, which write some names bare and never double an apostrophe."""

    def quoted(name: str) -> str:
        return "'" + name.removeprefix("'").removesuffix("'").replace("'", "''") + "'"

    labels, table = path.read_text(encoding="utf-8").split("Translate")
    labels = re.sub(r"^\t\t(?!;$)(.+)$", lambda line: quoted(line[1]), labels, flags=re.MULTILINE)
    table = re.sub(r"^(\t\t\d+ )(.+?)(?=,?$)", lambda line: line[1] + quoted(line[2]), table, flags=re.MULTILINE)
    path.write_text(f"{labels}Translate{table}", encoding="utf-8")
    return path


def expect_trees_to_match(what: str, trees: list[Any], trace: Trace) -> None:
    """Each tree's height, length and mean rate must be those of its row in the trace."""
    expect(f"number of trees from {what}", len(trees), len(trace["state"]))
    for index, tree in enumerate(trees):
        branches = [node for node in tree if node.parent_node]
        substitutions = sum(float(node.annotations.get_value("rate")) * node.edge_length for node in branches)
        for label, value in [
            ("rootHeight", tree.max_distance_from_root()),
            ("treeLength", tree.length()),
            ("meanRate", substitutions / tree.length()),
        ]:
            expect_close(f"{label} of tree {index} from {what}", value, trace[label][index])


def expect_same_trees(what: str, trees: list[Any], others: list[Any]) -> None:
    """Names, shapes, taxa and annotations must be equal, and lengths as far as logcombiner prints them."""
    expect(f"names of {what}", [tree.label for tree in trees], [tree.label for tree in others])
    for tree, other in zip(trees, others):
        expect(f"annotations of {what}", tree.annotations.values_as_dict(), other.annotations.values_as_dict())
        for pair in zip(tree, other, strict=True):
            ours, theirs = ((node.taxon and node.taxon.label, node.annotations.values_as_dict()) for node in pair)
            expect(f"a node of {what}", ours, theirs)
            expect_close(f"a length in {what}", pair[0].edge_length or 0.0, pair[1].edge_length or 0.0, 1e-11)


def check_dendropy(folder: Path, names: list[str]) -> None:
    trace = read_trace(folder / "run.log")
    expect("logged states", trace["state"], list(range(0, CHAIN_LENGTH + 1, LOG_EVERY)))
    expect_trees_to_match("Ferine", read_trees(folder / "run.trees", names), trace)


def check_loganalyser(folder: Path) -> None:
    report = run(folder, "loganalyser", "-burnin", "0", "run.log")
    means = {cells[0].strip(): cells[1] for line in report.splitlines() if len(cells := line.split("\t")) > 2}
    for label, values in list(read_trace(folder / "run.log").items())[1:]:
        # It rounds to as few as three significant figures.
        expect_close(f"loganalyser's mean of {label}", float(means[label]), statistics.mean(values), 5e-3)


def check_logcombiner(folder: Path, names: list[str]) -> None:
    # It drops the first trace's state 0, as it does with BEAST's own output.
    expected = {label: values[1:] + values for label, values in read_trace(folder / "run.log").items()}
    run(folder, "logcombiner", "run.log", "run.log", "combined.log")
    combined = read_trace(folder / "combined.log")
    expect("logcombiner's columns", list(combined), list(expected))
    for label in list(expected)[1:]:
        expect(f"logcombiner's {label}", combined[label], expected[label])
    run(folder, "logcombiner", "-trees", "run.trees", "run.trees", "combined.trees")
    twice = {label: 2 * values for label, values in read_trace(folder / "run.log").items()}
    expect_trees_to_match("logcombiner", read_trees(requote_names(folder / "combined.trees"), names), twice)


def check_summary(ferine: str, folder: Path) -> None:
    """Every statistic must be loganalyser's, but for the zeros that it gives as a constant's median and intervals."""
    for burn_in in ["0", "2000", "3333"]:
        arguments = ["-burnin", burn_in, "-short", "-hpd", "-ess", "-stdErr", "run.log"]
        outputs = run(folder, ferine, "summary", *arguments), run(folder, "loganalyser", *arguments)
        ours, theirs = (dict(zip(*(line.split("\t")[1:] for line in out.splitlines()[-2:]))) for out in outputs)
        expect("headings of the short summary", list(ours), list(theirs))
        for heading, value in theirs.items():
            is_constant = theirs.get(f"{heading.rpartition(' ')[0]} ESS") == "NaN"
            if not is_constant:
                expect_close(f"{heading} after {burn_in} states", float(ours[heading]), float(value))
    rows = {line.split("\t")[0]: line.split("\t")[1:9] for line in run(folder, "loganalyser", "run.log").splitlines()}
    for column in json.loads(run(folder, ferine, "summary", "--json", "run.log"))["logs"][0]["columns"]:
        if not column["is_constant"]:
            values = [column["mean"], column["deviation"], column["median"], *column["hpd"], column["ess"]]
            for got, printed in zip(values + column["half_hpd"], rows[column["label"]], strict=True):
                # It prints four decimals, with an exponent for small positive and large numbers.
                unit = 1e-4 * 10 ** int(printed.partition("E")[2] or 0)
                expect(f"{column['label']}: {got} rounds to {printed}", abs(got - float(printed)) <= 0.51 * unit, True)


def check_combine(ferine: str, folder: Path, names: list[str]) -> None:
    """States, values and trees must be logcombiner's. It thins on the grid only in one file that it takes whole."""
    for flags, copies in [("", 2), ("-burnin 2000", 3), ("-burnin 3333", 2), ("-resample 2000", 1)]:
        for suffix, kind in [("log", []), ("trees", ["-trees"])]:
            arguments = [*kind, *flags.split(), *copies * [f"run.{suffix}"]]
            run(folder, ferine, "combine", "-overwrite", *arguments, f"ours.{suffix}")
            run(folder, "logcombiner", *arguments, f"theirs.{suffix}")
        expect(f"log combined with `{flags}`", read_trace(folder / "ours.log"), read_trace(folder / "theirs.log"))
        theirs = read_trees(requote_names(folder / "theirs.trees"), names)
        expect_same_trees(f"trees combined with `{flags}`", read_trees(folder / "ours.trees", names), theirs)
    thinning = ["combine", "-overwrite", "-burnin", "2000", "-resample", "2000", "-decimal"]
    run(folder, ferine, *thinning, "run.log", "run.log", "ours.log")
    run(folder, ferine, *thinning, "-trees", "run.trees", "run.trees", "ours.trees")
    expect_trees_to_match("ferine combine", read_trees(folder / "ours.trees", names), read_trace(folder / "ours.log"))


def check_treeannotator(folder: Path, names: list[str]) -> None:
    run(folder, "treeannotator", "-burnin", "0", "-heights", "mean", "run.trees", "summary.tree")
    (summary,) = read_trees(requote_names(folder / "summary.tree"), names)
    # The mean is right only if every tree was read, the last included.
    mean_height = statistics.mean(read_trace(folder / "run.log")["rootHeight"])
    expect_close("treeannotator's root height", float(summary.seed_node.annotations.get_value("height")), mean_height)


def check_marginal_likelihoods(ferine: str, folder: Path) -> None:
    """From Ferine's logs, BEAST must print Ferine's tables and results."""
    run(folder, ferine, "-seed", "1", "--chain-length", str(CHAIN_LENGTH), str(EVIDENCE_EXAMPLE))
    (folder / "analyses.xml").write_text(ANALYSES, encoding="utf-8")
    ours, beasts = (run(folder, program, "analyses.xml") for program in [ferine, "beast-mcmc"])
    tables = re.compile(r"^(?:\S+\t\S+\t\S*|Inner area .*)$", re.MULTILINE)
    expect("BEAST's tables", tables.findall(beasts), tables.findall(ours))
    results = re.compile(r"^((?:log marginal likelihood|AICM) .*) = (\S+)", re.MULTILINE)
    expect("BEAST's result lines", list(dict(results.findall(beasts))), list(dict(results.findall(ours))))
    expect("number of results", len(results.findall(ours)), ANALYSES.count("fileName"))
    for (line, got), (_, expected) in zip(results.findall(beasts), results.findall(ours)):
        # BEAST stops iterating for the smoothed mean once a step is below 0.001.
        expect_close(line, float(got), float(expected), 1e-6 if "smoothed" in line else 1e-12)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    ferine = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        check_dendropy(folder, run_example(ferine, folder, [*AWKWARD_NAMES, BRACKETED_NAME]))
        names = run_example(ferine, folder, AWKWARD_NAMES)
        check_loganalyser(folder)
        check_logcombiner(folder, names)
        check_summary(ferine, folder)
        check_combine(ferine, folder, names)
        check_treeannotator(folder, names)
        check_marginal_likelihoods(ferine, folder)
    print("DendroPy, BEAST, loganalyser, logcombiner and treeannotator read Ferine's output, and agree with it.")


if __name__ == "__main__":
    main()
