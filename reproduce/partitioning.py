"""Repeats the simulation of Angelis et al. (2018) under serious clock violation, and prints its table.

    python reproduce/partitioning.py FOLDER [--replicates 20] [--slurm]

A finished replicate is kept in FOLDER, so the same command continues an interrupted experiment. With --slurm, the
missing replicates are submitted as a job array, and the table is written to FOLDER/table.md when they have ended.
"""

import argparse
import csv
import json
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from math import hypot
from pathlib import Path
from statistics import fmean, median

# The paper's nodes 1 to 8, which are in pre-order here, as MCMCTree numbers them.
AGES = [1.0, 0.95, 0.55, 0.40, 0.25, 0.15, 0.10, 0.50]
TRUE_TREE = "(((((((A:0.1,B:0.1):0.05,C:0.15):0.1,D:0.25):0.15,E:0.4):0.15,F:0.55):0.4,G:0.95):0.05,(H:0.5,I:0.5):0.5);"
CALIBRATED_TREE = "9 1\n(((((((A,B),C),D),E),F){},G),(H,I))'B(0.8,1.2)';\n"
SCHEMES = ["concatenation", "codons", "genes", "gene-codons", "bic", "clocks"]
# Each setting's calibration of node 3, its rate prior and its clock.
SETTINGS = {
    "root": ("", "2 4", 2),
    "two-calibrations": ("'B(0.525,0.575)'", "2 4", 2),
    "slow-prior": ("", "2 40", 2),
    "autocorrelated": ("", "2 4", 3),
}
GENES = "--genes 50 --gene-shape 10 --codons 500 --kappa 2 --rate 0.5 --sigma 0.5 --omegas 0.01,0.5,0.9"
CLASSES = "--proportions 0.8,0.19,0.01 --proportions 0.5,0.3,0.2"
CONTROL = """seqfile = data.phy
treefile = {setting}.tree
ndata = {loci}
usedata = 2
clock = {clock}
model = 4
alpha = 0.5
ncatG = 4
BDparas = 1 1 0
rgene_gamma = {rates} 1
sigma2_gamma = 2 20 1
burnin = 1600
sampfreq = 4
nsample = {samples}
"""

Estimates = dict[str, dict[str, dict[str, list[float]]]]


def date(ferine: str, folder: Path, setting: str, seed: int, samples: int) -> dict[str, list[float]]:
    """Each node's mean age, 95% HPD interval and ESS under one scheme."""
    with (folder / "partitions.tsv").open() as table:
        loci = len({row["partition"] for row in csv.DictReader(table, delimiter="\t")})
    calibration, rates, clock = SETTINGS[setting]
    (folder / f"{setting}.tree").write_text(CALIBRATED_TREE.format(calibration))
    control = CONTROL.format(setting=setting, loci=loci, clock=clock, rates=rates, samples=samples)
    (folder / f"{setting}.ctl").write_text(control)
    run(ferine, folder, f"mcmctree {setting}.ctl -seed {seed} -threads 1 -overwrite")
    columns = json.loads(run(ferine, folder, "summary mcmc.txt --burnin 0 --json"))["logs"][0]["columns"][: len(AGES)]
    return {
        "means": [column["mean"] for column in columns],
        "lowers": [column["hpd"][0] for column in columns],
        "uppers": [column["hpd"][1] for column in columns],
        "ess": [column["ess"] for column in columns],
        "loci": [loci],
    }


def run(ferine: str, folder: Path, arguments: str) -> str:
    done = subprocess.run([ferine, *arguments.split()], cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"ferine {arguments} failed in {folder}:\n{done.stderr}")
    return done.stdout


def replicate(ferine: str, top: Path, seed: int, samples: int) -> None:
    folder = top / str(seed)
    folder.mkdir(exist_ok=True)
    (folder / "true.nwk").write_text(TRUE_TREE)
    run(ferine, folder, f"simulate data --tree true.nwk --plain-names {GENES} {CLASSES} --seed {seed} --overwrite")
    genes = " ".join(sorted(file.name for file in folder.glob("data.gene*.fasta")))
    run(ferine, folder, f"partition {genes} --tree true.nwk --seed {seed} --threads 1 --overwrite")
    estimates: Estimates = {
        setting: {scheme: date(ferine, folder / "partitions" / scheme, setting, seed, samples) for scheme in SCHEMES}
        for setting in SETTINGS
    }
    (folder / "estimates.json").write_text(json.dumps(estimates))
    (folder / "estimates.json").replace(top / f"{seed}.json")


def row(runs: list[dict[str, list[float]]]) -> str:
    """The paper's four measures, as means over nodes and replicates."""
    nodes = [node for it in runs for node in zip(AGES, it["means"], it["lowers"], it["uppers"], strict=True)]
    error = fmean(abs(mean - age) / age for age, mean, _, _ in nodes)
    width = fmean((upper - lower) / age for age, _, lower, upper in nodes)
    root_mean_square = fmean(hypot(mean - age, (upper - lower) / (2 * 1.96)) for age, mean, lower, upper in nodes)
    coverage = fmean(lower <= age <= upper for age, _, lower, upper in nodes)
    loci = "-".join(f"{count:.0f}" for count in sorted({pick(it["loci"][0] for it in runs) for pick in (min, max)}))
    ess = median(min(it["ess"]) for it in runs)
    return f"{loci} | {error:.3f} | {width:.2f} | {root_mean_square:.3f} | {coverage:.0%} | {ess:.0f}"


def print_table(replicates: list[Estimates]) -> None:
    print(
        "| Setting | Scheme | Partitions | Relative error | Relative HPD width | Root MSE | Coverage | Median lowest ESS |"
    )
    print("|---" * 8 + "|")
    for setting in SETTINGS:
        for scheme in SCHEMES:
            print(f"| {setting} | {scheme} | {row([it[setting][scheme] for it in replicates])} |")


def submit(command: list[str], missing: list[int], folder: Path) -> None:
    def sbatch(script: str, *flags: str) -> str:
        arguments = ["sbatch", "--parsable", "--job-name=partitioning", *flags, "--wrap", script]
        return subprocess.run(arguments, capture_output=True, text=True, check=True).stdout.strip().split(";")[0]

    array = f"--array={','.join(map(str, missing))}"
    job = sbatch(f'{shlex.join(command)} --only "$SLURM_ARRAY_TASK_ID"', array, f"--output={folder}/slurm-%a.out")
    sbatch(
        shlex.join(command), f"--dependency=afterok:{job}", "--kill-on-invalid-dep=yes", f"--output={folder}/table.md"
    )
    print(f"Submitted job {job}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--ferine", default="ferine", help="the program")
    parser.add_argument("--replicates", type=int, default=20)
    parser.add_argument("--samples", type=int, default=1200, help="the samples of each chain")
    parser.add_argument("--jobs", type=int, default=1, help="the replicates to run at once")
    parser.add_argument("--slurm", action="store_true", help="submit the replicates with sbatch")
    parser.add_argument("--only", type=int, help="run this replicate alone")
    options = parser.parse_args()
    ferine = str(Path(shutil.which(options.ferine) or sys.exit(f"there is no program {options.ferine}")).resolve())
    folder, seeds = options.folder.resolve(), range(1, options.replicates + 1)
    folder.mkdir(parents=True, exist_ok=True)
    missing = [seed for seed in seeds if not (folder / f"{seed}.json").exists()]
    if options.only:
        replicate(ferine, folder, options.only, options.samples)
    elif options.slurm and missing:
        flags = [f"--ferine={ferine}", f"--replicates={options.replicates}", f"--samples={options.samples}"]
        submit([sys.executable, str(Path(__file__).resolve()), str(folder), *flags], missing, folder)
    else:
        with ThreadPoolExecutor(options.jobs) as pool:
            list(pool.map(lambda seed: replicate(ferine, folder, seed, options.samples), missing))
        print_table([json.loads((folder / f"{seed}.json").read_text()) for seed in seeds])


if __name__ == "__main__":
    main()
