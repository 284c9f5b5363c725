//! Traces and tree logs, with BEAST 2's labels.

use std::{num::NonZeroU64, path::PathBuf};

use super::{Node, Read, Reader, labels, parameters::is_parameter, trees::is_tree};
use crate::{
    input::limits::MAX_DIGITS,
    model::{Entry, RateSummary, Statistic},
    run::{Columns, Destination, Layout, NumberFormat, Quantity, Trace, TreeLog},
};

pub fn column(label: String, statistic: Statistic) -> Columns {
    Columns::new(vec![label], Quantity::Statistic(statistic))
}

impl Reader {
    pub(super) fn logger(&mut self, node: Node) -> Read<()> {
        if !matches!(node.class(), "Logger" | "NSLogger") {
            return Err(node.is_not("a logger"));
        }
        node.skip("model ascii");
        let tree_name =
            node.peek("log").filter_map(|item| item.id()?.split_once(".t:")).last().map_or("tree", |(_, name)| name);
        let name = node.text("fileName")?.filter(|name| !name.is_empty());
        let path = name.map(|name| PathBuf::from(name.replace("$(tree)", tree_name)));
        if path.as_ref().is_some_and(|path| path.file_name().is_none()) {
            return Err(node.error_at("fileName", "this is not the name of a file"));
        }
        let destination = path.map(|path| Destination { path, overwrite: false });
        let (every, mut items) = (NonZeroU64::new(node.or("logEvery", 1)?), node.children("log")?);
        let ids: Vec<_> = items.iter().map(|item| item.id().unwrap_or_default()).collect();
        match node.choice("sort", &[("none", None), ("smart", Some(true)), ("alphabetic", Some(false))])? {
            Some(true) => items = labels::smart_order(&ids).into_iter().map(|place| items[place]).collect(),
            Some(false) => items.sort_by_key(|item| item.id()),
            None => {}
        }
        let is_short = node.or("sanitiseHeaders", false)? || destination.is_none();
        let wants_trees = node.choice("mode", &[("autodetect", false), ("compound", false), ("tree", true)])?;
        match items[..] {
            [item] if is_tree(item) || item.class() == "TreeWithMetaDataLogger" => {
                return self.tree_log(item, destination, every);
            }
            _ if wants_trees => return Err(node.missing("exactly one tree")),
            _ => {}
        }
        let mut columns = Vec::new();
        for item in items {
            if item.class() != "ESS" {
                columns.extend(self.columns(item)?);
                continue;
            }
            item.skip("arg");
            if destination.is_some() {
                self.warn(item.span(), "this column is left out; `ferine summary` gives effective sample sizes");
            }
        }
        if is_short {
            labels::sanitise(&mut Vec::from_iter(columns.iter_mut().flat_map(|it| &mut it.labels)));
        }
        for columns in columns.iter_mut().filter(|_| destination.is_none()) {
            (columns.format, columns.width) = (NumberFormat::SignificantFigures(8), 12);
        }
        self.analysis.traces.push(Trace { destination, every, title: None, columns, layout: Layout::Beast2 });
        Ok(())
    }

    fn columns(&mut self, node: Node) -> Read<Vec<Columns>> {
        if is_parameter(node) || node.class() == "Sum" {
            let statistic = self.function(node)?;
            let name = match node.peek("arg").next().filter(|_| node.id().is_none()) {
                Some(first) => format!("sum({})", first.label()),
                None => node.label(),
            };
            let count = statistic.dimension(self.analysis.model.inputs());
            let labels = match Vec::from_iter(node.text("keys")?.unwrap_or_default().split_whitespace()) {
                _ if count == 1 => vec![name],
                keys if keys.len() == count => keys.iter().map(|key| format!("{name}.{key}")).collect(),
                _ => (1..=count).map(|number| format!("{name}.{number}")).collect(),
            };
            return Ok(vec![Columns::new(labels, Quantity::Statistic(statistic))]);
        }
        Ok(match node.class() {
            "TreeHeightLogger" | "TreeStatLogger" => {
                let tree = self.tree(node.child("tree")?)?;
                let (height, name) =
                    (Statistic::Parameter(vec![Entry::Root(tree.id)]), format!("{}.height", tree.name));
                if node.class() == "TreeHeightLogger" {
                    return Ok(vec![column(node.id().map_or(name, str::to_owned), height)]);
                }
                let height = (node.or("logHeight", true)? & node.or("logHeigth", true)?).then(|| column(name, height));
                let length = column(format!("{}.treeLength", tree.name), Statistic::TreeLength(tree.id));
                height.into_iter().chain(node.or("logLength", true)?.then_some(length)).collect()
            }
            "RateStatistic" => self.rate_columns(node)?,
            "MRCAPrior" => self.ancestor_columns(node)?,
            class => {
                let own = Columns::new(vec![node.label()], Quantity::Density(self.density(node)?));
                let points = if class == "CalibratedYuleModel" { self.point_columns(node)? } else { Vec::new() };
                [own].into_iter().chain(points).collect()
            }
        })
    }

    fn rate_columns(&mut self, node: Node) -> Read<Vec<Columns>> {
        use RateSummary::{CoefficientOfVariation, Mean, Variance};
        let tree = self.tree(node.child("tree")?)?;
        let holder = node.maybe_child("treeLikelihood")?;
        let clock = holder.map_or_else(|| node.child("branchratemodel"), |it| it.child("branchRateModel"))?;
        let (clock, internal, external) =
            (self.clock_on(clock, &tree)?, node.or("internal", true)?, node.or("external", true)?);
        let summaries = [("mean", Mean), ("variance", Variance), ("coefficientOfVariation", CoefficientOfVariation)];
        let rates = |summary| Statistic::Rates { tree: tree.id, clock, summary, internal, external };
        Ok(summaries
            .map(|(name, summary)| column(format!("{}.{name}", node.id().unwrap_or_default()), rates(summary)))
            .into())
    }

    fn tree_log(&mut self, node: Node, destination: Option<Destination>, every: Option<NonZeroU64>) -> Read<()> {
        let tree = self.tree(if is_tree(node) { node } else { node.child("tree")? })?;
        let clock = node.maybe_child("branchratemodel")?.map(|clock| self.clock_on(clock, &tree)).transpose()?;
        let (places, in_substitutions) = (node.or("dp", -1.0)?, node.or("substitutions", false)?);
        node.skip("sort");
        self.analysis.tree_logs.push(TreeLog {
            destination,
            every,
            tree: tree.id,
            nexus: true,
            as_beast2: true,
            numbered: true,
            sorted: false,
            length_clock: clock.filter(|_| in_substitutions),
            length_format: match places >= 0.0 {
                true => NumberFormat::DecimalPlaces(MAX_DIGITS.min(places as usize)),
                false => NumberFormat::Exact,
            },
            rates: Vec::from_iter(clock.map(|clock| ("rate".into(), clock))),
            histories: Vec::new(),
            annotations: Vec::new(),
        });
        Ok(())
    }
}
