//! The second pass: the heights, lengths and attributes that the chosen tree's clades have in the sample.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::attribute::Attribute;
use super::passes::Passes;
use super::shape::{self, Key, Shape};
use super::topology::Chosen;
use super::{Annotation, Heights, Settings, SummaryNode};
use crate::data::lines::FileError;
use crate::data::nexus::TreeText;
use crate::data::nexus::annotations::{self, Value};
use crate::summary::Sample;

/// Keys whose values come from the trees themselves, whatever their comments say.
const COMPUTED: [&str; 3] = ["height", "length", "posterior"];
/// Heights that span less than this share of the tallest tree differ only by the rounding of branch lengths.
const RELATIVE_ROUNDING: f64 = 1e-12;

/// The values at each node of the chosen tree.
pub struct Collection<'a> {
    chosen: &'a Chosen,
    nodes: Vec<Values>,
    trees: usize,
}

#[derive(Default)]
struct Values {
    heights: Vec<f64>,
    lengths: Vec<f64>,
    /// Each with the last tree that had it.
    attributes: BTreeMap<String, (Attribute, usize)>,
    own_height: Option<f64>,
    sum_of_ancestor_heights: f64,
}

/// What one tree says about the chosen tree's nodes.
struct Observation<'a> {
    heights_and_lengths: Vec<(usize, f64, f64)>,
    attributes: Vec<(usize, &'a str, Value<'a>)>,
    /// For every node, if wanted.
    ancestor_heights: Vec<f64>,
}

impl<'a> Observation<'a> {
    fn of(text: &'a TreeText, by_key: &FxHashMap<Key, usize>, ancestors_of: Option<&Shape>) -> Result<Self, FileError> {
        let (shape, tree) = Shape::parse(text)?;
        let heights = shape::heights(text, &tree)?;
        let matches: Vec<Option<usize>> = shape.keys().iter().map(|key| by_key.get(key).copied()).collect();
        let length = |index: usize| shape.parents[index].and(tree.nodes[index].length).unwrap_or(0.0);
        let measure = |(index, node): (usize, &Option<usize>)| Some(((*node)?, heights[index], length(index)));
        let mut attributes = Vec::with_capacity(tree.comments.len());
        for &(index, comment) in &tree.comments {
            if let Some(node) = matches[index] {
                let pairs = annotations::pairs(comment).filter(|(key, _)| !COMPUTED.contains(key));
                attributes.extend(pairs.map(|(key, value)| (node, key, value)));
            }
        }
        let ancestors = ancestors_of.map(|chosen| shape.common_ancestors(chosen)).unwrap_or_default();
        Ok(Self {
            heights_and_lengths: matches.iter().enumerate().filter_map(measure).collect(),
            attributes,
            ancestor_heights: ancestors.into_iter().map(|ancestor| heights[ancestor]).collect(),
        })
    }
}

impl<'a> Collection<'a> {
    pub fn gather(passes: &mut Passes, chosen: &'a Chosen, heights: Heights) -> Result<Self, FileError> {
        let values = |(node, &count): (usize, &usize)| Values {
            heights: Vec::with_capacity(count),
            lengths: Vec::with_capacity(count),
            own_height: chosen.given_heights.as_ref().map(|heights| heights[node]),
            ..Values::default()
        };
        let mut collection = Self { chosen, nodes: chosen.counts.iter().enumerate().map(values).collect(), trees: 0 };
        let by_key = chosen.shape.keys().into_iter().zip(0..).collect();
        let ancestors_of = (heights == Heights::CommonAncestor || chosen.counts.contains(&0)).then_some(&chosen.shape);
        passes.pass(|batch| {
            let trees: Vec<_> = batch.par_iter().map(|text| Observation::of(text, &by_key, ancestors_of)).collect();
            trees.into_iter().try_for_each(|tree| tree.map(|tree| collection.add(tree)))
        })?;
        let is_same_sample = collection.nodes.iter().map(|node| node.heights.len()).eq(chosen.counts.iter().copied());
        if is_same_sample { Ok(collection) } else { Err(passes.changed()) }
    }

    fn add(&mut self, tree: Observation) {
        for (node, height, length) in tree.heights_and_lengths {
            let values = &mut self.nodes[node];
            values.heights.push(height);
            values.lengths.push(length);
            if self.chosen.sampled_as == Some(self.trees) {
                values.own_height = Some(height);
            }
        }
        self.trees += 1;
        // Backwards, since of a key that a node has twice the later counts.
        for (node, key, value) in tree.attributes.into_iter().rev() {
            let attributes = &mut self.nodes[node].attributes;
            let (attribute, last_tree) = match attributes.get_mut(key) {
                Some(known) => known,
                None => attributes.entry(key.to_owned()).or_default(),
            };
            if std::mem::replace(last_tree, self.trees) != self.trees {
                attribute.add(value, self.chosen.counts[node]);
            }
        }
        for (values, height) in self.nodes.iter_mut().zip(tree.ancestor_heights) {
            values.sum_of_ancestor_heights += height;
        }
    }

    pub fn warnings(&self) -> BTreeSet<String> {
        let warning = |(key, (attribute, _)): (&String, &(Attribute, usize))| {
            if attribute.has_summary() {
                attribute.is_pair().then(|| format!("`{key}` gets an HPD interval on each axis, and no HPD contour"))
            } else {
                Some(format!("`{key}` is left out where its values are not all arrays of numbers of one length"))
            }
        };
        self.nodes.iter().flat_map(|node| &node.attributes).filter_map(warning).collect()
    }

    pub fn into_nodes(self, taxa: &[String], settings: &Settings) -> Vec<SummaryNode> {
        let rounding = RELATIVE_ROUNDING * self.nodes[0].heights.iter().copied().fold(0.0, f64::max);
        let Shape { parents, taxa: tips } = &self.chosen.shape;
        let summary = |(index, values): (usize, Values)| {
            let taxon = tips[index].map(|taxon| taxa[taxon].clone());
            values.summarise(parents[index], taxon, self.trees, rounding, settings)
        };
        self.nodes.into_par_iter().enumerate().map(summary).collect()
    }
}

impl Values {
    fn summarise(
        self,
        parent: Option<usize>,
        taxon: Option<String>,
        trees: usize,
        rounding: f64,
        settings: &Settings,
    ) -> SummaryNode {
        let count = self.heights.len();
        let posterior = count as f64 / trees as f64;
        let heights = (count > 0).then(|| Sample::new(self.heights));
        let mean = heights.as_ref().map(|heights| heights.mean);
        let height = match settings.heights {
            Heights::Keep => self.own_height.or(mean),
            Heights::Mean => mean.or(self.own_height),
            Heights::Median => heights.as_ref().map(Sample::median).or(self.own_height),
            Heights::CommonAncestor => None,
        };
        let height = height.unwrap_or(self.sum_of_ancestor_heights / trees as f64);
        let (mut attributes, mut height_hpd) = (Vec::new(), None);
        if taxon.is_none() {
            attributes.push(("posterior".to_owned(), Annotation::Number(posterior)));
        }
        let is_annotated = taxon.is_some() || (posterior >= settings.least_posterior && count >= settings.least_count);
        if let Some(heights) = heights.filter(|_| is_annotated) {
            if heights.annotate("height", rounding, &mut attributes) {
                height_hpd = Some(heights.hpd.into());
            } else {
                attributes.push(("height_median".to_owned(), Annotation::Number(heights.median())));
            }
            // Version 1.10 calls the mean `height`, and X calls it this.
            attributes.push(("height_mean".to_owned(), Annotation::Number(heights.mean)));
            Sample::new(self.lengths).annotate_with_signs("length", &mut attributes);
            for (key, (attribute, _)) in self.attributes {
                attribute.annotate(&annotations::key(&key), settings.integers_are_discrete, &mut attributes);
            }
        }
        SummaryNode { parent, taxon, height, height_hpd, posterior, attributes }
    }
}
