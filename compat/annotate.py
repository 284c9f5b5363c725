"""Checks `ferine annotate` against BEAST 1.10's TreeAnnotator, reading both outputs with DendroPy.

annotate.py FERINE                       check; needs `treeannotator` on the path
annotate.py --benchmark FILE [--diffuse] write the 10,000 trees of 500 taxa that docs/annotate.md times
"""

import argparse
import math
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import dendropy

Comment = Callable[[random.Random], str]
Clade = frozenset[str]

PAIR = re.compile(r"[&,]([^=]+)=(\{[^}]*\}|[^,]*)")
# Keys that version 1.10 lacks: those of version X, and the intervals on the axes of a pair.
ONLY_FERINE = re.compile(r"height_mean|.*_signDistribution|.*_positiveProb|pair\d_95%_HPD")
CONTOUR = re.compile(r".*_80%HPD_.*")
# TreeAnnotator also summarises the rounding errors in a fixed tip's height.
TIP_ROUNDING = {"height_95%_HPD", "height_range"}

CASES = [
    "-heights keep",
    "-heights median -burnin 20500",
    "-heights mean -burninTrees 33 -limit 0.5",
    "-heights ca -forceDiscrete",
    "-heights median -target target.trees",
    "-heights keep -target target.trees",
]


def rate(rng: random.Random) -> str:
    return f"rate={rng.lognormvariate(-7, 0.5)}"


def traits(rng: random.Random) -> str:
    place = rng.choice(["Lima", "Lima", "San Jose", "Quito"])
    vector = ",".join(str(rng.gauss(0, 1)) for _ in range(3))
    flag = rng.choice(["true", "false"])
    return f'{rate(rng)},place="{place}",jumps={rng.randrange(4)},vector={{{vector}}},flag={flag}'


def with_pair(rng: random.Random) -> str:
    return f"pair={{{rng.gauss(0, 1)},{rng.gauss(5, 2)}}}"


def newick(tips: list[tuple[int, float]], gaps: list[float], comment: Callable[[], str]) -> str:
    """The tree in which neighbouring tips, each a number and a height, meet at the height of the gap between them."""
    waiting: list[tuple[str, float, float]] = []
    for (number, height), gap in zip(tips, [*gaps, math.inf], strict=True):
        text = str(number)
        while waiting and waiting[-1][2] < gap:
            left, left_height, top = waiting.pop()
            text = f"({left}:[&{comment()}]{top - left_height},{text}:[&{comment()}]{top - height})"
            height = top
        waiting.append((text, height, gap))
    return waiting[0][0]


def write_sample(
    path: Path, taxa: int, trees: int, comment: Comment, diffuse: bool = False, noise: float = 0.1
) -> None:
    """Trees whose node heights vary around those of one dated tree. If diffuse, each has its tips shuffled."""
    rng = random.Random(1)
    tips = [(number, rng.random()) for number in range(1, taxa + 1)]
    gaps = [rng.expovariate(1) for _ in range(taxa - 1)]
    names = [f"taxon_{number}|{2020 - height:.3f}" for number, height in tips]
    table = ",\n".join(f"\t\t{number} '{name}'" for number, name in enumerate(names, 1))
    labels = "".join(f"\t\t'{name}'\n" for name in names)
    with path.open("w") as out:
        out.write(f"#NEXUS\n\nBegin taxa;\n\tDimensions ntax={taxa};\n\tTaxlabels\n{labels}\t\t;\nEnd;\n\n")
        out.write(f"Begin trees;\n\tTranslate\n{table}\n\t\t;\n")
        for index in range(trees):
            if diffuse:
                rng.shuffle(tips)
            tree = newick(tips, [1 + gap * rng.lognormvariate(0, noise) for gap in gaps], lambda: comment(rng))
            out.write(f"tree STATE_{1000 * index} [&lnP=-1.0] = [&R] {tree};\n")
        out.write("End;\n")


@dataclass
class Node:
    length: float
    annotations: dict[str, list[str]]


def read_summary(path: Path) -> dict[Clade, Node]:
    # DendroPy's own reading of comments runs a set of one state into the next key.
    tree = dendropy.Tree.get(path=str(path), schema="nexus", preserve_underscores=True, extract_comment_metadata=False)
    nodes = {}
    for node in tree:
        pairs = PAIR.findall("".join(node.comments))
        annotations = {key: value.strip("{}").replace('"', "").split(",") for key, value in pairs}
        nodes[frozenset(tip.taxon.label for tip in node.leaf_iter())] = Node(node.edge.length or 0.0, annotations)
    return nodes


def in_order(annotations: dict[str, list[str]]) -> dict[str, list[str]]:
    """The same with states sorted by name. TreeAnnotator has them in the order of a hash table."""
    ordered = dict(annotations)
    for key in [key.removesuffix(".set") for key in annotations if key.endswith(".set")]:
        states = sorted(zip(annotations[f"{key}.set"], annotations[f"{key}.set.prob"], strict=True))
        ordered[f"{key}.set"] = [state for state, _ in states]
        ordered[f"{key}.set.prob"] = [share for _, share in states]
        ordered[key] = sorted(annotations[key][0].split("+"))
    return ordered


def same(ours: str, theirs: str) -> bool:
    try:
        return math.isclose(float(ours), float(theirs), rel_tol=1e-9, abs_tol=1e-12)
    except ValueError:
        return ours == theirs


def compare(ours: dict[Clade, Node], theirs: dict[Clade, Node]) -> tuple[int, list[str]]:
    """The number of values compared, and the differences."""
    if ours.keys() != theirs.keys():
        return 0, ["the topologies differ"]
    count, faults = 0, []
    for clade, node in ours.items():
        mine = in_order(node.annotations) | {"branch": [str(node.length)]}
        other = in_order(theirs[clade].annotations) | {"branch": [str(theirs[clade].length)]}
        for key in sorted(mine.keys() | other.keys()):
            is_rounding = key in TIP_ROUNDING and key not in mine and same(*other[key])
            is_fixed_median = key == "height_median" and key not in other and same(mine[key][0], other["height"][0])
            if is_rounding or is_fixed_median or ONLY_FERINE.fullmatch(key) or CONTOUR.fullmatch(key):
                continue
            a, b = mine.get(key, []), other.get(key, [])
            count += len(b)
            if len(a) != len(b) or not all(map(same, a, b)):
                faults.append(f"{key} of {sorted(clade)}: {a} against {b}")
    return count, faults


def check(ferine: Path, folder: Path, file: str, flags: str) -> bool:
    kind = [] if "-target" in flags else ["-type", "mcc"]
    commands = {
        "ours.tree": [str(ferine), "annotate", "-overwrite", "-limitCount", "0", *kind],
        "theirs.tree": ["treeannotator"],
    }
    for output, command in commands.items():
        (folder / output).unlink(missing_ok=True)
        done = subprocess.run([*command, *flags.split(), file, output], cwd=folder, capture_output=True, check=False)
        if done.returncode != 0 or not (folder / output).exists():
            sys.exit(f"{command[0]} {flags} failed:\n{done.stderr.decode()}")
    count, faults = compare(*(read_summary(folder / output) for output in commands))
    print(f"{file} {flags}: {count} values, {len(faults)} differ", *faults[:10], sep="\n  ")
    return count > 0 and not faults


def check_all(ferine: Path, folder: Path) -> bool:
    write_sample(folder / "traits.trees", 20, 120, traits, noise=0.4)
    write_sample(folder / "pairs.trees", 4, 60, with_pair, noise=0.01)
    # Some clades of this target are in no sampled tree.
    write_sample(folder / "target.trees", 20, 1, lambda _: "rate=1.0", noise=3)
    target = (folder / "target.trees").read_text()
    (folder / "target.trees").write_text(target.replace("[&rate=1.0]", ""))
    subprocess.run(
        [str(ferine), "example", "dengue-relaxed", "--chain-length", "10000", "-seed", "1"],
        cwd=folder,
        capture_output=True,
        check=True,
    )
    (run,) = folder.glob("dengue*.trees")
    cases = [("traits.trees", flags) for flags in CASES]
    cases += [("pairs.trees", "-heights mean"), (run.name, "-heights median -burninTrees 4")]
    results = [check(ferine, folder, file, flags) for file, flags in cases]
    return all(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("ferine", nargs="?", type=Path)
    task.add_argument("--benchmark", type=Path, metavar="FILE")
    parser.add_argument("--diffuse", action="store_true")
    args = parser.parse_args()
    if args.benchmark:
        write_sample(args.benchmark, 500, 10_000, rate, args.diffuse)
        return
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if check_all(args.ferine.resolve(), Path(folder)) else "annotate differs from TreeAnnotator")


if __name__ == "__main__":
    main()
