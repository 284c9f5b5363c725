//! A test for temporal signal: the verdict, the Bayes factors and the root-to-tip plot.

use maud::{Markup, html};

use super::{
    Section,
    glance::tile,
    number::{counted, estimate, interval},
    plot::{Frame, WIDTH, figure, line, svg},
    scale::{Scale, extent},
};
use crate::{
    evidence::{
        Estimate,
        bets::{CUT_OFF, Comparison, Dates, Figure, MeanAndInterval, Report, Verdict},
    },
    summary::root_to_tip::Regression,
};

const ROW: f64 = 28.0;

pub(super) fn sections(report: &Report) -> Vec<Section> {
    let regressions = html! { @for tree in &report.design.trees {
        @match &tree.root_to_tip {
            Some(regression) => (root_to_tip(&tree.name, regression)),
            None => p.note { code { (tree.name) } " has too few tips, dates or differences for a regression." },
        }
    } };
    vec![
        Section { title: "Temporal signal", body: verdict(report) },
        Section { title: "Bayes factors", body: html! { (factors(report)) (models(report)) (randomisation(report)) } },
        Section { title: "Root to tip", body: regressions },
        Section { title: "Priors", body: html! { ul { @for note in report.design.notes() { li { (note) } } } } },
    ]
}

fn with_error(Estimate { value, error }: Estimate) -> String {
    format!("{value:.2} ± {error:.2}")
}

fn verdict(report: &Report) -> Markup {
    let Verdict { signal, overall, against_permuted, cautions } = &report.verdict;
    let factor =
        |title, of: &Comparison| tile(title, html! { (with_error(of.log_bayes_factor)) }, html! { (of.pair()) });
    html! {
        div.verdict.good[*signal] {
            strong { @if *signal { "The data have temporal signal." } @else { "No temporal signal is shown." } }
            " The best models give " (overall.in_words()) ". Signal needs a log Bayes factor of " (CUT_OFF)
            @if against_permuted.is_some() { ", and no better model with permuted dates" } "."
        }
        @if !cautions.is_empty() {
            div.verdict { strong { "Cautions" } ul { @for caution in cautions { li { (caution) } } } }
        }
        dl.tiles {
            (factor("Log Bayes factor", overall))
            @if let Some(permuted) = against_permuted { (factor("Against permuted dates", permuted)) }
            (tile("Sampling window", html! { (Figure(report.design.window)) }, html! { "first sample to last" }))
        }
    }
}

fn factors(report: &Report) -> Markup {
    let factors = &report.bayes_factors;
    let ends =
        |of: &Comparison| [-2.0, 2.0].map(|errors| of.log_bayes_factor.value + errors * of.log_bayes_factor.error);
    let bottom = 8.0 + ROW * factors.len() as f64;
    let frame = Frame {
        x: Scale::over(factors.iter().flat_map(ends).chain([-CUT_OFF, CUT_OFF]), 0.05, (270.0, WIDTH - 20.0)),
        y: Scale::over([-0.5, factors.len() as f64 - 0.5], 0.0, (8.0, bottom)),
    };
    let drawing = html! {
        (frame.bottom_axis(&frame.x.ticks(50.0), "Log Bayes factor"))
        @for (row, factor) in factors.iter().enumerate() {
            @let (x, y) = frame.at(factor.log_bayes_factor.value, row as f64);
            @let [lower, upper] = ends(factor).map(|end| frame.x.at(end));
            text.name text-anchor="end" x=(frame.left() - 10.0) y=(y) dy="4" { (factor.pair()) }
            path.bar d=(line([(frame.x.at(0.0), y), (x, y)])) {}
            path.branches d=(line([(lower, y), (upper, y)])) {}
            circle.sure cx=(x) cy=(y) r="3" {}
        }
        path.median d={ "M" (frame.x.at(CUT_OFF)) ",2V" (bottom) } {}
    };
    let caption = html! {
        "Log Bayes factors of each dated model, with two standard errors on either side. The dashed line is the \
        cut-off of " (CUT_OFF) " in the Bayesian evaluation of temporal signal (Duchene et al. 2020)."
    };
    html! {
        (figure(svg("Log Bayes factors", (WIDTH, bottom + 42.0), drawing), caption))
        table.numbers {
            caption { "Log Bayes factors with their standard errors, on the scale of Kass and Raftery (1995)." }
            thead { tr { th { "Comparison" } th { "Log Bayes factor" } th { "Reading" } } }
            tbody { @for of in factors {
                tr { td { (of.pair()) } td { (with_error(of.log_bayes_factor)) } td { (of.in_words()) } }
            } }
        }
    }
}

fn models(report: &Report) -> Markup {
    let intervals = |marginals: &[MeanAndInterval], dates| {
        html! { @if dates == Dates::None { "–" } @else { @for &MeanAndInterval { mean, lower, upper, .. } in marginals {
            div { (estimate(mean, [lower, upper])) " " (interval([lower, upper])) }
        } } }
    };
    html! { table.numbers {
        caption {
            "The models. Marginal likelihoods, with their standard errors, are by bridge sampling along a path from \
            the posterior. Rates and ages are posterior means with 95% HPD intervals, after burn-in; ages count back \
            from the last sample. Without dates, both only repeat their priors."
        }
        thead { tr { @for title in ["Model", "Log marginal likelihood", "Rate", "Root's age"] { th { (title) } } } }
        tbody { @for model in &report.models { tr {
            td { (model.variant) }
            td { @if let Some(estimate) = model.log_marginal_likelihood { (with_error(estimate)) } @else { "–" } }
            td { (intervals(&model.posterior.rates, model.variant.dates)) }
            td { (intervals(&model.posterior.root_ages, model.variant.dates)) }
        } } }
    } }
}

fn randomisation(report: &Report) -> Markup {
    let tests = &report.date_randomisation;
    html! { @if !tests.is_empty() { table.numbers {
        caption {
            "Date randomisation (Duchene et al. 2015). A permutation fails CR1 if its rate's 95% HPD interval holds \
            the mean rate under the real dates, and CR2 if it overlaps the interval under the real dates."
        }
        thead { tr { @for title in ["Clock", "Permutations", "Fail CR1", "Fail CR2"] { th { (title) } } } }
        tbody { @for test in tests { tr {
            td { (test.clock) @if tests.iter().any(|test| test.rate > 0) { ", rate " (test.rate + 1) } }
            td { (test.permutations) } td { (test.cr1_failures) } td { (test.cr2_failures) }
        } } }
    } } }
}

fn root_to_tip(tree: &str, Regression { slope, root_date, r_squared, tips }: &Regression) -> Markup {
    let height = 360.0;
    let (first, last) = extent(tips.iter().map(|tip| tip.date)).unwrap_or_default();
    let on_line = |date| tips.first().map_or(0.0, |tip| tip.distance - tip.residual + slope * (date - tip.date));
    let distances = tips.iter().map(|tip| tip.distance).chain([first, last].map(on_line));
    let frame = Frame {
        x: Scale::over([first, last], 0.04, (76.0, WIDTH - 20.0)),
        y: Scale::over(distances, 0.06, (height - 42.0, 8.0)),
    };
    let drawing = html! {
        (frame.bottom_axis(&frame.x.ticks(55.0), "Date"))
        (frame.left_axis(&frame.y.ticks(36.0), "Substitutions per site from the root"))
        path.fit d=(line([first, last].map(|date| frame.at(date, on_line(date))))) {}
        @for tip in tips {
            @let (x, y) = frame.at(tip.date, tip.distance);
            circle.point cx=(x) cy=(y) r="3.5" { title { (tip.name) } }
        }
    };
    let caption = html! {
        "Distance from the root against sampling date for " (counted(tips.len(), "tip")) " of " code { (tree) } ", \
        on a neighbour-joining tree with the root that fits best. The slope is " (Figure(*slope)) " and R² is "
        (format!("{r_squared:.3}")) ". "
        @if let Some(date) = *root_date { "The line reaches zero at " (estimate(date, [date, last])) ". " }
        "The regression is descriptive, and has no part in the verdict."
    };
    figure(svg("Root-to-tip regression", (WIDTH, height), drawing), caption)
}
