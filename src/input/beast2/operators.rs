//! Operators, each as those of Ferine's that reach the same states.

use std::collections::HashSet;

use super::{Node, Read, Reader, classes, trees::is_tree};
use crate::{
    input::{
        Positive,
        value::{ANY, UNIT, Weight},
    },
    model::{Entry, Parameter},
    sampler::{
        Operator, Tuning,
        operators::{Boundary, Indicators, Kind, ScaleMode},
    },
};

/// The inputs that only say how an operator takes its steps.
const TUNING: &str = "weight scaleFactor delta size windowSize twindowSize dwindowSize optimise autoOptimize upper lower \
    gaussian useGaussian limit degreesOfFreedom kernelDistribution kernel howMany markclades fromOldestTipOnly groupSizes \
    optimize include dimensional store beta burnin initial learnin every coefficient allowNonsense uniformp maxRuntime metric inclusive \
    sliceDensity clockModel distr prior2 np reflectValue";

/// The inputs that name what an operator moves.
const MOVED: [&str; 9] = ["parameter", "intparameter", "up", "down", "f", "rates", "quantiles", "stdev", "tree"];

/// The objects that some operator may move.
pub fn operated(root: Node) -> HashSet<usize> {
    let is_mover = |node: &Node| {
        classes::is_among(classes::OPERATORS, classes::family(node.class()))
            && node.class() != "AdaptableOperatorSampler"
    };
    let operators = root.graph.nodes().filter(is_mover);
    operators.flat_map(|node| MOVED.into_iter().flat_map(move |name| node.peek(name))).map(|it| it.index).collect()
}

fn have_repeats<'a>(mut entries: impl Iterator<Item = &'a Entry>) -> bool {
    let mut seen = HashSet::new();
    !entries.all(|entry| seen.insert(entry))
}

impl Reader {
    /// Adds an operator's moves, which share its weight.
    pub(super) fn operator(&mut self, node: Node) -> Read<()> {
        let Weight(weight) = node.optional("weight")?.ok_or_else(|| node.missing("`weight`"))?;
        let kinds = self.moves(node, &mut HashSet::new())?;
        let share = weight / kinds.len() as f64;
        for (number, kind) in kinds.into_iter().enumerate() {
            let size = match kind {
                Kind::Scale(..) | Kind::UpDown(..) => Some(1.0 / 3.0),
                Kind::DeltaExchange(..) => Some(0.05),
                Kind::RandomWalk(..) | Kind::SubtreeSlide(..) => Some(1.0),
                _ => None,
            };
            let name = if number == 0 { node.label() } else { format!("{} ({})", node.label(), number + 1) };
            let tuning = size.map(|size| Tuning::new(size, Some(Tuning::TARGET)));
            self.analysis.operators.push(Operator::new(name, share, kind, tuning));
        }
        Ok(())
    }

    /// The entries of the parameters in an input, and all heights of its trees.
    fn entries(&mut self, node: Node, name: &str) -> Read<Parameter> {
        let mut entries = Vec::new();
        for child in
            node.children(name)?.into_iter().filter(|child| !self.rates.contains_key(&child.index)).collect::<Vec<_>>()
        {
            if is_tree(child) {
                let tree = self.tree(child)?.id;
                entries.extend(self.state().heights(tree, true, true));
            } else if child.class() == "RealParameter" {
                entries.extend(self.parameter(child)?);
            } else {
                return Err(child.is_not(&format!("the `{name}` of {}", node.class())));
            }
        }
        Ok(entries)
    }

    /// Scaling about zero. Ferine's plain operator scales about a lower bound, which mostly reaches the same.
    fn scalers(&mut self, entries: Parameter) -> Vec<Kind> {
        let state = self.state();
        let differs = |&entry: &Entry| match state.bounds(entry).0 {
            lower if lower > 0.0 => state.get(entry) == lower,
            lower => lower < 0.0 && lower.is_finite(),
        };
        match entries.iter().any(differs) {
            true => entries.into_iter().map(|entry| Kind::UpDown(vec![entry], Vec::new())).collect(),
            false => Vec::from_iter((!entries.is_empty()).then_some(Kind::Scale(entries, ScaleMode::One))),
        }
    }

    fn moves(&mut self, node: Node, seen: &mut HashSet<usize>) -> Read<Vec<Kind>> {
        node.skip(TUNING);
        node.only("elementWise", "false")?;
        let (class, mut kinds) = (classes::family(node.class()), Vec::new());
        if matches!(class, "AdaptableOperatorSampler" | "AdaptableVarianceMultivariateNormalOperator") {
            node.skip("parameter tree");
            for part in [node.children("operator")?, node.children("transformations")?].concat() {
                if seen.insert(part.index) {
                    kinds.extend(self.moves(part, seen)?);
                }
            }
            return Ok(kinds);
        }
        // Whatever moves one of a clock's rates on its own frees their quantiles.
        let own = node.peek("parameter").find(|it| self.rates.contains_key(&it.index));
        for rates in own.into_iter().chain(node.peek("rates")).chain(node.peek("quantiles")) {
            let is_joint = class.contains("DeltaExchange") || class == "SwapOperator" || node.or("scaleAll", false)?;
            kinds.extend((!is_joint).then_some(Kind::Uniform(self.parameter(rates)?, UNIT)));
        }
        if own.is_some() {
            node.skip("parameter scaleAllIndependently integer");
            return Ok(kinds);
        }
        node.skip("rates quantiles");
        kinds.extend(if node.has("tree") { self.tree_moves(node, class)? } else { self.parameter_moves(node, class)? });
        let is_repeated = |kind: &Kind| match kind {
            Kind::UpDown(up, down) => have_repeats(up.iter().chain(down)),
            Kind::DeltaExchange(entries, _) | Kind::IntegerExchange(entries, _) => have_repeats(entries.iter()),
            _ => false,
        };
        if kinds.iter().any(is_repeated) { Err(node.error("this operator moves a value twice")) } else { Ok(kinds) }
    }

    fn tree_moves(&mut self, node: Node, class: &str) -> Read<Vec<Kind>> {
        let tree = self.tree(node.child("tree")?)?;
        node.skip("scaleAll scaleAllIndependently");
        let (id, state) = (tree.id, self.state());
        let (inner, root) = (state.heights(id, true, false), state.heights(id, false, true));
        Ok(vec![match class {
            "ScaleOperator" | "BactrianScaleOperator" if node.or("rootOnly", false)? => {
                Kind::Scale(root, ScaleMode::One)
            }
            "ScaleOperator" | "BactrianScaleOperator" | "EpochFlexOperator" | "TreeStretchOperator" => {
                Kind::UpDown([inner, root].concat(), Vec::new())
            }
            "Uniform" | "BactrianNodeOperator" | "InConstantDistanceOperator" => Kind::Uniform(inner, ANY),
            "SimpleDistance" => Kind::Scale(root, ScaleMode::One),
            "SmallPulley" => return Ok(Vec::new()),
            "SubtreeSlide" | "BactrianSubtreeSlide" => Kind::SubtreeSlide(id, true),
            "Exchange" | "NEROperator" if node.or("isNarrow", true)? => Kind::NarrowExchange(id),
            "Exchange" => Kind::WideExchange(id),
            "WilsonBalding" => Kind::WilsonBalding(id),
            "TipDatesRandomWalker" | "BactrianTipDatesRandomWalker" | "TipDatesScaler" => {
                let slots: Vec<_> = self.tips(&tree, node)?.into_iter().map(|tip| self.tip_height(id, tip)).collect();
                let heights = slots.iter().copied().map(Entry::Value).collect();
                if class == "TipDatesScaler" {
                    slots.iter().for_each(|&slot| self.state().restrict(slot, 0.0, f64::INFINITY));
                    return Ok(self.scalers(heights));
                }
                Kind::RandomWalk(heights, Boundary::Reject)
            }
            _ => return Err(node.is_not("an operator on a tree")),
        }])
    }

    fn parameter_moves(&mut self, node: Node, class: &str) -> Read<Vec<Kind>> {
        let mut kinds = Vec::new();
        match class {
            "ScaleOperator" | "BactrianScaleOperator" | "UcldScalerOperator" => {
                node.skip("rootOnly");
                let entries = self.entries(node, if class == "UcldScalerOperator" { "stdev" } else { "parameter" })?;
                if node.or("scaleAll", false)? & !node.or("scaleAllIndependently", false)? && entries.len() > 1 {
                    return Ok(vec![Kind::UpDown(entries, Vec::new())]);
                }
                kinds = self.scalers(entries);
            }
            "UpDownOperator" | "BactrianUpDownOperator" => {
                kinds.push(Kind::UpDown(self.entries(node, "up")?, self.entries(node, "down")?))
            }
            "RealRandomWalkOperator"
            | "BactrianRandomWalkOperator"
            | "BactrianIntervalOperator"
            | "SliceOperator"
            | "SampleFromPriorOperator" => {
                kinds.push(Kind::RandomWalk(self.entries(node, "parameter")?, Boundary::Reject))
            }
            "DeltaExchangeOperator" | "BactrianDeltaExchangeOperator" => kinds.push(self.exchange(node)?),
            "Transform$LogConstrainedSumTransform" => {
                let entries = self.entries(node, "f")?;
                let (total, count) = (entries.iter().map(|&entry| self.state().get(entry)).sum::<f64>(), entries.len());
                if node.or("sum", 1.0).map(|sum| count > 0 && (count == 1 || (sum / total - 1.0).abs() > 1e-6))? {
                    return Err(node.missing("two values or more, which add up to its `sum`"));
                }
                // BEAUti leaves it empty where the frequencies are fixed.
                kinds.extend((count > 0).then(|| Kind::DeltaExchange(entries, vec![1.0; count])));
            }
            "Transform$LogTransform" | "Transform$NoTransform" | "Transform$LogitTransform" => {
                for child in node.children("f")? {
                    kinds.extend(self.transformed(child, class)?);
                }
            }
            _ => {
                let parameter = node.maybe_child("intparameter")?.map_or_else(|| node.child("parameter"), Ok)?;
                kinds.push(self.redraw(node, class, parameter)?);
            }
        }
        Ok(kinds)
    }

    /// The moves that a joint step on some scale makes of one of its members.
    fn transformed(&mut self, node: Node, transform: &str) -> Read<Vec<Kind>> {
        if is_tree(node) {
            let tree = self.tree(node)?.id;
            return Ok(vec![Kind::UpDown(self.state().heights(tree, true, true), Vec::new())]);
        }
        let entries = self.parameter(node.of_class("RealParameter")?)?;
        Ok(match transform {
            _ if self.rates.contains_key(&node.index) => Vec::new(),
            "Transform$LogTransform" => self.scalers(entries),
            "Transform$LogitTransform" => vec![Kind::Uniform(entries, UNIT)],
            _ => vec![Kind::RandomWalk(entries, Boundary::Reject)],
        })
    }

    fn exchange(&mut self, node: Node) -> Read<Kind> {
        let mut entries = self.entries(node, "parameter")?;
        for parameter in node.children("intparameter")? {
            entries.extend(self.parameter(parameter)?);
        }
        let count = entries.len();
        let weights =
            if node.has("weightvector") { self.constants(node, "weightvector", ANY)? } else { vec![1.0; count] };
        if count < 2 || weights.len() != count || weights.iter().any(|&weight| weight <= 0.0) {
            return Err(node.missing("two values or more, each with a weight above zero"));
        } else if !(node.or("integer", false)? || node.has("intparameter")) {
            return Ok(Kind::DeltaExchange(entries, weights));
        }
        let most = node.or("delta", Positive(1.0))?.0.round().max(1.0) as u32;
        let are_equal = weights.iter().all(|&weight| weight == weights[0]);
        are_equal.then_some(Kind::IntegerExchange(entries, most)).ok_or_else(|| node.missing("equal weights"))
    }

    /// The moves that suit whole numbers too.
    fn redraw(&mut self, node: Node, class: &str, parameter: Node) -> Read<Kind> {
        let (entries, state) = (self.parameter(parameter)?, self.state());
        let (lower, upper) = state.bounds(entries[0]);
        match (class, parameter.class()) {
            ("SwapOperator", _) if entries.len() > 1 => Ok(Kind::Swap(entries, 1)),
            ("BitFlipOperator", "BooleanParameter") => {
                Ok(Kind::BitFlip(Indicators { entries, by_sum: node.or("uniform", true)? }))
            }
            ("UniformOperator" | "IntUniformOperator" | "IntRandomWalkOperator", kind) => match kind {
                _ if !(upper - lower).is_finite() => Err(node.missing("a parameter with both bounds")),
                "RealParameter" => Ok(Kind::Uniform(entries, ANY)),
                _ => Ok(Kind::UniformInteger(entries, ANY, 1)),
            },
            _ => Err(node.is_not(&format!("an operator on `{}`", parameter.label()))),
        }
    }
}
