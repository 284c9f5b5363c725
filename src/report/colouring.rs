//! The colours that show a discrete trait on the summary tree.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};

use crate::summary::{
    LONGEST_TEXT,
    annotate::{Annotation, SummaryNode},
};

/// Okabe and Ito's colours, which the colour-blind can tell apart, with brown for their yellow.
const FIRST_COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c6d31"];
/// The colour of a clade that is too rare to have a state.
const UNKNOWN: &str = "#9aa4b0";
/// Nobody could tell more colours apart.
const MOST_STATES: usize = 60;
/// Steps of this many degrees keep each hue far from the last few.
const GOLDEN_ANGLE: usize = 137;
const STATES_IN_TOOLTIP: usize = 5;

/// A trait, with a colour for each state that is the most probable one at some node.
pub struct Colouring<'a> {
    pub name: &'a str,
    colours: BTreeMap<&'a str, String>,
}

/// A trait's states at a node with their probabilities, the most probable first.
fn states_at<'a>(node: &'a SummaryNode, name: &str) -> Option<(&'a [String], &'a [f64])> {
    let find = |ending| node.attributes.iter().find(|(key, _)| key.strip_prefix(name) == Some(ending));
    match (&find(".set")?.1, &find(".set.prob")?.1) {
        (Annotation::Texts(states), Annotation::Numbers(probabilities)) => Some((states, probabilities)),
        _ => None,
    }
}

fn likeliest<'a>(node: &'a SummaryNode, name: &str) -> Option<&'a str> {
    Some(states_at(node, name)?.0.first()?)
}

fn colour(index: usize) -> String {
    let further = || format!("hsl({},65%,{}%)", index * GOLDEN_ANGLE % 360, 30 + 12 * (index % 3));
    FIRST_COLOURS.get(index).map_or_else(further, |&colour| colour.into())
}

impl<'a> Colouring<'a> {
    /// The annotations of a tree that take a few short states. Ancestral sequences are not among them.
    pub fn all_of(nodes: &'a [SummaryNode]) -> Vec<Self> {
        let keys = nodes.iter().flat_map(|node| &node.attributes).filter_map(|(key, _)| key.strip_suffix(".set"));
        let colouring = |name| {
            let states: BTreeSet<_> = nodes.iter().filter_map(|node| likeliest(node, name)).collect();
            let fits = states.iter().all(|state| state.len() <= LONGEST_TEXT);
            let colours: BTreeMap<_, _> = states.into_iter().zip((0..).map(colour)).collect();
            (fits && (1..=MOST_STATES).contains(&colours.len())).then_some(Self { name, colours })
        };
        keys.collect::<BTreeSet<_>>().into_iter().filter_map(colouring).collect()
    }

    pub fn colour(&self, node: &SummaryNode) -> &str {
        likeliest(node, self.name).and_then(|state| self.colours.get(state)).map_or(UNKNOWN, String::as_str)
    }

    /// A node's likeliest states with their probabilities.
    pub fn in_words(&self, node: &SummaryNode) -> String {
        let Some((states, probabilities)) = states_at(node, self.name) else {
            return format!("{}: unknown", self.name);
        };
        let shown = states.iter().zip(probabilities).take(STATES_IN_TOOLTIP);
        let shown: Vec<_> = shown.map(|(state, probability)| format!("{state} {probability:.2}")).collect();
        format!("{}: {}", self.name, shown.join(", "))
    }

    pub fn legend(&self) -> Markup {
        html! { p.legend { @for (state, colour) in &self.colours {
            span { span.swatch style={ "color:" (colour) } {} (state) }
        } } }
    }
}
