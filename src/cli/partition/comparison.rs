//! The ages of several schemes, side by side.

use std::io::{self, Write};

use crate::{
    cli::table::aligned,
    data::{species::Species, tree::Node},
    input::mcmctree::Dating,
    report::number::{estimate, interval},
    summary::{Sample, ages::Ages},
};

/// An age leaves its calibration if its posterior has this much more beyond the bounds than the calibration has.
const EXCESS: f64 = 0.05;

/// The share of an age that lies beyond its calibration's bounds, if that is too much.
fn beyond(dating: &Dating, node: Node, age: &Sample) -> Option<f64> {
    let [lower, upper] = dating.calibrations[node]?.bounds();
    let allowed: f64 = lower.iter().chain(&upper).map(|bound| bound.tail).sum();
    Some(age.outside([lower.map_or(0.0, |it| it.age), upper.map_or(f64::INFINITY, |it| it.age)]))
        .filter(|&share| share > allowed + EXCESS)
}

/// The schemes whose intervals for a node do not meet this one.
fn apart<'a>(schemes: &'a [(String, Ages)], node: Node, age: &Sample) -> Vec<&'a str> {
    let is_apart = |[low, high]: [f64; 2]| low > age.hpd[1] || high < age.hpd[0];
    schemes.iter().filter(|(_, ages)| is_apart(ages.of(node).hpd)).map(|(name, _)| &name[..]).collect()
}

pub fn write_table(out: &mut dyn Write, dating: &Dating, schemes: &[(String, Ages)]) -> io::Result<()> {
    writeln!(out, "node\tclade\tscheme\tmean\thpd_lower\thpd_upper\tdisagrees_with\tleaves_calibration")?;
    for node in dating.species.tree.internal_nodes() {
        let (column, clade) = (Species::column(node), dating.species.clade(node).replace(char::is_control, " "));
        for (name, ages) in schemes {
            let age @ Sample { mean, hpd: [low, high], .. } = ages.of(node);
            let (others, leaves) = (apart(schemes, node, age).join(","), beyond(dating, node, age).is_some());
            writeln!(out, "{column}\t{clade}\t{name}\t{mean}\t{low}\t{high}\t{others}\t{leaves}")?;
        }
    }
    Ok(())
}

pub fn show(out: &mut dyn Write, dating: &Dating, schemes: &[(String, Ages)]) -> io::Result<()> {
    let (mut rows, mut notes) = (Vec::new(), Vec::new());
    for node in dating.species.tree.internal_nodes() {
        let (row, named) = (
            rows.push_mut(vec![Species::column(node)]),
            format!("{} ({})", Species::column(node), dating.species.clade(node)),
        );
        for (index, (name, ages)) in schemes.iter().enumerate() {
            let (age, share) = (ages.of(node), beyond(dating, node, ages.of(node)));
            let marks = [(!apart(schemes, node, age).is_empty()).then_some('!'), share.map(|_| '*')];
            row.push(format!(
                "{} {}{}",
                estimate(age.mean, age.hpd),
                interval(age.hpd),
                String::from_iter(marks.iter().flatten())
            ));
            let later = apart(&schemes[index..], node, age).join(", ");
            notes.extend(
                (!later.is_empty())
                    .then(|| format!("! {named}: the interval of {name} does not meet that of {later}.")),
            );
            notes.extend(share.map(|share| {
                format!("* {named}: under {name}, {:.0}% of the posterior is beyond its calibration.", 100.0 * share)
            }));
        }
    }
    writeln!(out, "\nMean ages, with 95% HPD intervals:\n")?;
    let heading: Vec<_> = ["node"].into_iter().chain(schemes.iter().map(|scheme| &scheme.0[..])).collect();
    write!(out, "{}", aligned(&heading, rows, "  ", |_| false))?;
    if notes.is_empty() {
        notes.push("All intervals overlap, and no age leaves its calibration.".into());
    }
    writeln!(out, "\n{}", notes.join("\n"))
}
