//! A test's outcome as text.

use std::io::{Result, Write};

use crate::cli::table::aligned;
use crate::evidence::bets::{CUT_OFF, Dates, Design, Figure, MeanAndInterval, Randomisation, Report, Verdict};

/// Writes rows with their columns aligned, and an empty line.
fn table<const N: usize>(out: &mut impl Write, head: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Result<()> {
    writeln!(out, "{}", aligned(&head, rows.map(Vec::from), "   ", |_| false))
}

fn intervals(marginals: &[MeanAndInterval]) -> String {
    let one = |of: &MeanAndInterval| format!("{} [{}, {}]", Figure(of.mean), Figure(of.lower), Figure(of.upper));
    marginals.iter().map(one).collect::<Vec<_>>().join("; ")
}

/// Writes what is known before any chain runs.
pub fn design(out: &mut impl Write, design: &Design) -> Result<()> {
    writeln!(out, "The sampling window is {}.", Figure(design.window))?;
    design.notes().try_for_each(|note| writeln!(out, "{note}"))?;
    writeln!(out)?;
    let lines = design.trees.iter().map(|tree| {
        let Some(line) = &tree.root_to_tip else { return [&tree.name, "-", "-", "-"].map(str::to_owned) };
        let age = line.root_date.map_or("-".into(), |date| Figure(design.last_date - date).to_string());
        [tree.name.clone(), Figure(line.slope).to_string(), age, format!("{:.3}", line.r_squared)]
    });
    table(out, ["Root-to-tip regression", "Slope", "Root's age", "R^2"], lines)
}

fn criteria(test: &Randomisation, has_several_rates: bool) -> [String; 3] {
    let outcome = |failures| match failures {
        0 => format!("passed in all {}", test.permutations),
        _ => format!("failed in {failures} of {}", test.permutations),
    };
    let rate = if has_several_rates { format!(", rate {}", test.rate + 1) } else { String::new() };
    [format!("{}{rate}", test.clock), outcome(test.cr1_failures), outcome(test.cr2_failures)]
}

/// Writes the whole outcome, ending in the verdict.
pub fn print(out: &mut impl Write, report: &Report) -> Result<()> {
    design(out, &report.design)?;
    let models = report.models.iter().map(|model| {
        // Without dates, rates and ages only repeat their priors.
        let shown = |marginals| if model.variant.dates == Dates::None { "-".into() } else { intervals(marginals) };
        let estimate = model.log_marginal_likelihood.map_or("-".into(), |estimate| estimate.to_string());
        [model.variant.to_string(), estimate, shown(&model.posterior.rates), shown(&model.posterior.root_ages)]
    });
    table(out, ["Model", "Log marginal likelihood", "Rate [95% HPD]", "Root's age [95% HPD]"], models)?;

    let factors = report
        .bayes_factors
        .iter()
        .map(|factor| [factor.pair(), factor.log_bayes_factor.to_string(), factor.in_words()]);
    table(out, ["Comparison", "Log Bayes factor", ""], factors)?;
    if !report.date_randomisation.is_empty() {
        let has_several_rates = report.date_randomisation.iter().any(|test| test.rate > 0);
        let tests = report.date_randomisation.iter().map(|test| criteria(test, has_several_rates));
        table(out, ["Date randomisation", "CR1: mean outside the HPDs", "CR2: HPDs apart"], tests)?;
    }
    let Verdict { signal, overall, cautions, .. } = &report.verdict;
    writeln!(
        out,
        "Verdict: {}.",
        if *signal { "the data have temporal signal" } else { "no temporal signal is shown" }
    )?;
    let (pair, factor) = (overall.pair(), overall.log_bayes_factor);
    writeln!(out, "The best models, {pair}, give {factor}: {}. Signal needs {CUT_OFF}.", overall.in_words())?;
    cautions.iter().try_for_each(|caution| writeln!(out, "Caution: {caution}"))
}
