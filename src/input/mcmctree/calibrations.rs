//! MCMCTree's notation for calibrations, and ages from which a chain can start under them.

use nom::{
    IResult, Parser,
    character::complete::{alphanumeric1, char, multispace0, one_of},
    combinator::all_consuming,
    multi::{many1, separated_list1},
    number::complete::double,
    sequence::delimited,
};

use super::Control;
use crate::data::{
    lines::FileError,
    species::Species,
    tree::{Node, Tree},
};
use crate::model::{Skew, SoftBound, SoftCalibration};

/// A bound with a smaller tail than this is meant to be hard.
const HARD: f64 = 1e-10;

fn number(text: &str) -> IResult<&str, f64, ()> {
    delimited(multispace0, double, multispace0).parse(text)
}

/// A calibration's name and its arguments. `>a<b` is short for `B(a, b)`.
fn form(text: &str) -> Option<(String, Vec<f64>)> {
    if let Ok((_, bounds)) = all_consuming(many1((one_of("<>"), number))).parse(text) {
        return match bounds[..] {
            [('>', lower)] => Some(("L".into(), vec![lower])),
            [('<', upper)] => Some(("U".into(), vec![upper])),
            [('>', lower), ('<', upper)] | [('<', upper), ('>', lower)] => Some(("B".into(), vec![lower, upper])),
            _ => None,
        };
    }
    let arguments = delimited((multispace0, one_of("({")), separated_list1(char(','), number), one_of(")}"));
    let (_, (name, arguments)) = all_consuming((alphanumeric1, arguments)).parse(text).ok()?;
    Some((name.to_uppercase(), arguments))
}

fn parse(text: &str) -> Result<SoftCalibration, &'static str> {
    const FORMS: &str =
        "expected B(a, b), L(a), U(b), G(α, β), SN(ξ, ω, α), ST(ξ, ω, α, ν), S2N with seven numbers, >a or <b";
    if text.contains('#') {
        return Err("labels with `#`, for gene duplications, are not supported");
    }
    let (name, numbers) =
        form(text.trim_matches(|it: char| it.is_whitespace() || "'\"‘’“”".contains(it))).ok_or(FORMS)?;
    let or = |index: usize, default: f64| numbers.get(index).copied().unwrap_or(default);
    let bound = |age: usize, tail: usize| SoftBound { age: numbers[age], tail: or(tail, SoftBound::TAIL) };
    let skew = |at: usize| Skew { location: numbers[at], scale: numbers[at + 1], shape: numbers[at + 2] };
    let calibration = match (&name[..], numbers.len()) {
        ("B", 2..=4) => SoftCalibration::Between(bound(0, 2), bound(1, 3)),
        ("U", 1..=2) => SoftCalibration::Upper(bound(0, 1)),
        ("L", 1..=4) => SoftCalibration::Lower(bound(0, 3), or(1, SoftCalibration::OFFSET), or(2, 1.0)),
        ("G", 2) => SoftCalibration::Gamma(numbers[0], numbers[1]),
        ("SN", 3) => SoftCalibration::SkewNormal(skew(0)),
        ("ST", 4) => SoftCalibration::SkewStudent(skew(0), numbers[3]),
        ("S2N", 7) => SoftCalibration::Mixture(numbers[0], [skew(1), skew(4)]),
        _ => return Err(FORMS),
    };
    if numbers.iter().all(|number| number.is_finite()) { calibration.checked() } else { Err(FORMS) }
}

/// Each node's calibration. `RootAge` gives the root one, or the upper bound that it lacks.
pub(super) fn of_nodes(species: &Species, control: &Control) -> Result<Vec<Option<SoftCalibration>>, FileError> {
    let of_node = |(node, label): (Node, &Option<(String, u64)>)| {
        // A bare number is a support value.
        let Some((text, line)) = label.as_ref().filter(|(text, _)| text.parse::<f64>().is_err()) else {
            return Ok(None);
        };
        let fault = |cause| format!("the calibration `{text}` of the clade {} is faulty: {cause}", species.clade(node));
        parse(text).map(Some).map_err(|cause| FileError::at(&species.path, *line, fault(cause)))
    };
    let mut calibrations = species.labels.iter().enumerate().map(of_node).collect::<Result<Vec<_>, _>>()?;
    let fault = |cause| {
        control.fault(
            "RootAge",
            format!("`RootAge` does not suit the root, {}: {cause}", species.clade(species.tree.root())),
        )
    };
    let root = &mut calibrations[species.tree.root()];
    if matches!(root, None | Some(SoftCalibration::Lower(..))) {
        let lack = "the root needs an upper bound: give it one in the tree, or a control file a line such as `RootAge = '<1.0'`";
        let given =
            parse(control.value("RootAge").ok_or_else(|| FileError::new(&control.path, lack))?).map_err(fault)?;
        let (SoftCalibration::Upper(upper) | SoftCalibration::Between(_, upper)) = given else {
            return Err(fault("it must have an upper bound, as `<b`, `>a<b`, U or B"));
        };
        *root = Some(match *root {
            Some(SoftCalibration::Lower(lower, ..)) => {
                SoftCalibration::Between(lower, upper).checked().map_err(fault)?
            }
            _ => given,
        });
    }
    Ok(calibrations)
}

/// For each node, the highest lower bound that `counts` on it or below it, with the node that has that bound.
fn floors(tree: &Tree, lower: impl Fn(Node) -> Option<f64>) -> Vec<(f64, Node)> {
    let mut floors: Vec<_> = (0..tree.node_count()).map(|node| (lower(node).unwrap_or(0.0), node)).collect();
    for node in tree.top_down().into_iter().rev() {
        if let Some(parent) = tree.parent(node).filter(|&parent| floors[node].0 > floors[parent].0) {
            floors[parent] = floors[node];
        }
    }
    floors
}

/// Warns where a clade is calibrated as older than one that holds it. Between hard bounds, that is an error.
pub(super) fn conflicts(species: &Species, calibrations: &[Option<SoftCalibration>]) -> Result<Vec<String>, FileError> {
    let bounds: Vec<_> = calibrations.iter().map(|it| it.map_or([None; 2], |it| it.bounds())).collect();
    let find = |softest: f64| {
        let bound =
            |node: Node, side: usize| bounds[node][side].filter(|bound| bound.tail < softest).map(|bound| bound.age);
        let floors = floors(&species.tree, |node| bound(node, 0));
        let conflict = |node: Node| {
            let (upper, (lower, inner)) = (bound(node, 1)?, floors[node]);
            let (outer, clade) = (species.clade(node), species.clade(inner));
            let cause = format!(
                "the clade {clade} is calibrated as older than {lower}, within {outer}, which is younger than {upper}"
            );
            (lower >= upper).then(|| FileError {
                line: species.labels[inner].as_ref().map(|it| it.1),
                ..FileError::new(&species.path, cause)
            })
        };
        species.tree.internal_nodes().filter_map(conflict).collect::<Vec<_>>()
    };
    find(HARD).into_iter().next().map_or_else(|| Ok(find(1.0).iter().map(ToString::to_string).collect()), Err)
}

/// The tree with each node within its bounds, as far as they agree.
pub(super) fn first_ages(species: &Species, calibrations: &[Option<SoftCalibration>]) -> Tree {
    let (shape, mut tree) = (&species.tree, species.tree.clone());
    let bounds: Vec<_> = calibrations.iter().map(|it| it.map_or([None; 2], |it| it.bounds())).collect();
    let ends = |softest: f64| {
        let bound =
            |node: Node, side: usize| bounds[node][side].filter(|bound| bound.tail < softest).map(|bound| bound.age);
        let floors = floors(shape, |node| bound(node, 0));
        Vec::from_iter((0..shape.node_count()).map(|node| (floors[node].0, bound(node, 1).unwrap_or(f64::INFINITY))))
    };
    let (soft, hard) = (ends(1.0), ends(HARD));
    for node in shape.internal_nodes() {
        let [soft, hard] = [soft[node], hard[node]].map(|(lower, upper)| (lower, upper.min(tree.ceiling(node))));
        let (lower, upper) = match hard {
            _ if soft.0 < soft.1 => soft,
            (lower, f64::INFINITY) => (lower, 2.0 * soft.0),
            _ => hard,
        };
        // A calibrated node starts midway, and any other leaves its descendants equal room.
        let share = if calibrations[node].is_some() { 0.5 } else { shape.height(node) / (shape.height(node) + 1.0) };
        tree.set_height(node, lower + share * (upper - lower));
    }
    tree
}
