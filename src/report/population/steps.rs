//! Populations whose size changes at the points of a grid, or at some of each tree's coalescences.

use std::{collections::HashMap, path::PathBuf};

use super::{Sizes, Value};
use crate::{
    data::{lines::FileError, nexus},
    summary::convergence::Chains,
};

/// Where each size but the last gives way to the next.
#[derive(Clone, Debug, PartialEq)]
pub enum Ends {
    /// At even distances up to a cut-off.
    Even(Value),
    /// At these heights.
    Points(Vec<Value>),
    /// After groups of so many coalescences. With one size more than groups, the sizes slope between their ends.
    Groups(Vec<Value>),
}

/// A skygrid, a skyride or a skyline.
#[derive(Clone, Debug, PartialEq)]
pub struct Steps {
    pub name: &'static str,
    pub sizes: Vec<Value>,
    pub are_logarithms: bool,
    pub ends: Ends,
}

/// For each chain, the rising heights of the coalescences in the tree of each state, over its youngest tip.
pub type Merges = Vec<HashMap<u64, Vec<f64>>>;

impl Steps {
    /// A skyride, whose groups hold one coalescence each.
    pub fn skyride(sizes: Vec<Value>) -> Self {
        Self {
            name: "a skyride",
            ends: Ends::Groups(vec![Value::Fixed(1.0); sizes.len()]),
            sizes,
            are_logarithms: true,
        }
    }

    pub fn skygrid(sizes: Vec<Value>, ends: Ends) -> Self {
        Self { name: "a skygrid", sizes, are_logarithms: true, ends }
    }

    pub fn skyline(sizes: Vec<Value>, groups: Vec<Value>) -> Self {
        Self { name: "a Bayesian skyline", sizes, are_logarithms: false, ends: Ends::Groups(groups) }
    }

    /// The model whose first size has this label, with the stem of its labels, if they have BEAUti's names.
    pub fn named<'l>(label: &'l str, log: &Chains) -> Option<(&'l str, Self)> {
        let stem = label.strip_suffix(".logPopSize1").or(label.strip_suffix(".popSize1"))?;
        let places = log.places();
        let column = |ending: &str| Some(format!("{stem}.{ending}")).filter(|name| places.contains_key(name.as_str()));
        let numbered = |name: &str| -> Vec<_> {
            (1..).map_while(|number| column(&format!("{name}{number}"))).map(Value::Logged).collect()
        };
        let steps = match stem.rsplit('.').next()? {
            "skygrid" => Self::skygrid(numbered("logPopSize"), Ends::Even(Value::Logged(column("cutOff")?))),
            "skyride" => Self::skyride(numbered("logPopSize")),
            "skyline" => Self::skyline(numbered("popSize"), numbered("groupSize")),
            _ => return None,
        };
        let groups = if let Ends::Groups(groups) = &steps.ends { groups.len() } else { steps.sizes.len() };
        (groups > 0 && (groups..=groups + 1).contains(&steps.sizes.len())).then_some((stem, steps))
    }

    /// The number of coalescences that its trees have, if it needs them and the log has its groups.
    pub fn merge_count(&self, log: &Chains) -> Option<usize> {
        let Ends::Groups(groups) = &self.ends else { return None };
        Some(Value::columns(groups, log)?.iter().map(|counts| counts.first()).sum::<Option<f64>>()? as usize)
    }

    /// The sizes, unless the log lacks a column. The youngest tip has the height `start`.
    pub(super) fn sizes(&self, log: &Chains, merges: &Merges, start: f64) -> Option<Sizes> {
        let mut sizes = Value::columns(&self.sizes, log)?;
        if self.are_logarithms {
            sizes.iter_mut().flatten().for_each(|size| *size = size.exp());
        }
        let (last, rows) = (sizes.len() - 1, 0..log.samples());
        let ends: Vec<(usize, Vec<f64>)> = match &self.ends {
            Ends::Even(cut_off) => {
                let points = |cut_off: f64| (1..=last).map(|step| cut_off * step as f64 / last as f64).collect();
                cut_off.samples(log)?.into_iter().map(points).enumerate().collect()
            }
            Ends::Points(points) => {
                let points = Value::columns(points, log)?;
                rows.map(|row| (row, points.iter().map(|column| column[row]).collect())).collect()
            }
            Ends::Groups(groups) => {
                let groups = Value::columns(groups, log)?;
                let trees =
                    log.chains.iter().zip(merges).flat_map(|(chain, merges)| {
                        chain.states[chain.discarded..].iter().map(|state| merges.get(state))
                    });
                let of_row = |(row, heights): (usize, Option<&Vec<f64>>)| {
                    let ranks = groups.iter().scan(0, |rank: &mut usize, counts| {
                        *rank = rank.saturating_add(counts[row] as usize);
                        Some(rank.wrapping_sub(1))
                    });
                    Some((row, ranks.map(|rank| Some(start + heights?.get(rank)?)).collect::<Option<_>>()?))
                };
                rows.zip(trees).filter_map(of_row).collect()
            }
        };
        let slopes = matches!(&self.ends, Ends::Groups(groups) if groups.len() == last);
        let count = ends.len();
        let at = move |sample: usize, height: f64| {
            let (row, ends) = &ends[sample];
            let step = ends.partition_point(|&end| end < height).min(last);
            if !slopes || step == last {
                return sizes[step][*row];
            }
            let begins = step.checked_sub(1).map_or(start, |before| ends[before]);
            let along = (height - begins) / (ends[step] - begins);
            (1.0 - along) * sizes[step][*row] + along * sizes[step + 1][*row]
        };
        Some(Sizes { count, at: Box::new(at) })
    }
}

/// The trees of the only log of trees whose taxa pass a test, if there is just one. Each log has a file for each chain.
pub fn read_merges(logs: &[Vec<PathBuf>], fits: impl Fn(&[String]) -> bool) -> Result<Option<Merges>, FileError> {
    let mut fitting = Vec::new();
    for files in logs {
        let mut reader = nexus::Reader::open(&files[0])?;
        reader.next_text()?;
        fitting.extend(fits(reader.taxa()).then_some(files));
    }
    let [files] = fitting[..] else { return Ok(None) };
    let read = |path: &PathBuf| {
        let (mut reader, mut merges) = (nexus::Reader::open(path)?, HashMap::new());
        while let Some(text) = reader.next_text()? {
            let (nodes, mut depths) = (text.parse()?.0.nodes, Vec::new());
            for node in &nodes {
                depths.push(node.parent.map_or(0.0, |parent| depths[parent] + node.length.unwrap_or(0.0)));
            }
            let root = depths.iter().copied().fold(0.0, f64::max);
            let inner = nodes.iter().zip(depths).filter(|(node, _)| !node.is_tip);
            let mut heights: Vec<f64> = inner.map(|(_, depth)| root - depth).collect();
            heights.sort_unstable_by(f64::total_cmp);
            merges.extend(text.state().map(|state| (state, heights)));
        }
        Ok(merges)
    };
    files.iter().map(read).collect::<Result<_, _>>().map(Some)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::summary::convergence::Chain;

    /// The sizes at some heights in the only row that has a tree, whose coalescences are at 1, 2 and 4.
    fn sizes(labels: &str, row: &[f64]) -> (usize, [f64; 4]) {
        let columns = row.iter().map(|&value| vec![9.0, 9.0, value]).collect();
        let chains = vec![Chain { states: vec![0, 10, 20], columns, discarded: 1 }];
        let log = Chains { labels: labels.split(' ').map(str::to_owned).collect(), chains };
        let merges = vec![HashMap::from([(0, vec![0.1; 3]), (20, vec![1.0, 2.0, 4.0])])];
        let Sizes { count, at } = Steps::named(&log.labels[0], &log).unwrap().1.sizes(&log, &merges, 0.0).unwrap();
        (count, [0.5, 1.5, 3.0, 5.0].map(|height| at(count - 1, height)))
    }

    #[test]
    fn sizes_follow_the_grid_or_the_tree_of_the_same_state() {
        let [one, two, three] = [1.0, 2.0, 3.0].map(f64::exp);
        let grid = "a.skygrid.logPopSize1 a.skygrid.logPopSize2 a.skygrid.logPopSize3 a.skygrid.cutOff";
        assert_eq!(sizes(grid, &[1.0, 2.0, 3.0, 4.0]), (2, [one, one, two, three]));
        let ride = "skyride.logPopSize1 skyride.logPopSize2 skyride.logPopSize3";
        assert_eq!(sizes(ride, &[1.0, 2.0, 3.0]), (1, [one, two, three, three]));
        let line = "skyline.popSize1 skyline.popSize2 skyline.groupSize1 skyline.groupSize2 skyline.popSize3";
        assert_eq!(sizes(&line[..line.len() - 17], &[4.0, 8.0, 2.0, 1.0]), (1, [4.0, 4.0, 8.0, 8.0]));
        assert_eq!(sizes(line, &[4.0, 8.0, 2.0, 1.0, 2.0]), (1, [5.0, 7.0, 5.0, 2.0]));
    }
}
