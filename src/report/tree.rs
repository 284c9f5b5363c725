//! The summary tree on a time axis. A large one is drawn whole without names, and then in sheets with them.

use maud::{Markup, html};

use super::{
    colouring::Colouring,
    columns::basis,
    number::{counted, grouped},
    plot::{Frame, WIDTH, figure, svg},
    scale::{Scale, tenths},
    time::Time,
};
use crate::data::{species::Species, tree::Step};
use crate::summary::ages::Ages;
use crate::summary::annotate::{SummaryNode, SummaryTree};

/// As many named tips as fit on a printed page.
const SHEET: usize = 80;
/// The height of a named tip's row in a full sheet, and in a small tree.
const ROWS: (f64, f64) = (13.0, 20.0);
/// The height of a tree that is too large for names.
const OVERVIEW: f64 = 720.0;
/// There, the nodes with intervals are those whose children are this far apart.
const ROOMY: f64 = 12.0;
const TOP: f64 = 6.0;
const MARGIN: f64 = 20.0;
/// The width of a letter, generously.
const LETTER: f64 = 7.0;
/// A longer name loses its middle, except in its tooltip.
const LONGEST_NAME: usize = 56;
const SURE: f64 = 0.95;
const LIKELY: f64 = 0.5;

/// A node's place from the top, where each tip takes one row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Place {
    row: f64,
    /// The rows of its first and last child.
    span: (f64, f64),
    tips: usize,
}

/// Places nodes that follow their parents, with the smaller clades first.
fn ladderise(nodes: &[SummaryNode]) -> Vec<Place> {
    let (mut places, mut children) = (vec![Place::default(); nodes.len()], vec![Vec::new(); nodes.len()]);
    for (index, node) in nodes.iter().enumerate().rev() {
        places[index].tips = places[index].tips.max(1);
        if let Some(parent) = node.parent {
            places[parent].tips += places[index].tips;
            children[parent].push(index);
        }
    }
    let mut first_rows = vec![0; nodes.len()];
    for (index, children) in children.iter_mut().enumerate() {
        children.sort_by_key(|&child| (places[child].tips, child));
        let mut next = first_rows[index];
        for &child in children.iter() {
            first_rows[child] = next;
            next += places[child].tips;
        }
    }
    for (index, children) in children.iter().enumerate().rev() {
        let row = |child: Option<&usize>| child.map_or(first_rows[index] as f64 + 0.5, |&child| places[child].row);
        let span = (row(children.first()), row(children.last()));
        places[index] = Place { row: span.0.midpoint(span.1), span, ..places[index] };
    }
    places
}

fn shortened(name: &str) -> String {
    let letters: Vec<_> = name.chars().collect();
    match letters.len() {
        0..=LONGEST_NAME => name.to_owned(),
        all => letters[..LONGEST_NAME / 2].iter().chain(&['…']).chain(&letters[all - LONGEST_NAME / 2 + 1..]).collect(),
    }
}

struct Drawing<'a> {
    nodes: &'a [SummaryNode],
    places: Vec<Place>,
    time: Time,
    colouring: Option<&'a Colouring<'a>>,
}

impl Drawing<'_> {
    /// The time axis, which ends at `right`.
    fn axis(&self, right: f64) -> Scale {
        let heights = |node: &SummaryNode| node.height_hpd.into_iter().flat_map(<[f64; 2]>::from).chain([node.height]);
        self.time.scale(self.nodes.iter().flat_map(heights), 0.01, (MARGIN, right))
    }

    /// The longest axis that leaves room for every name.
    fn axis_with_names(&self) -> Scale {
        let (widest, length) = (self.axis(WIDTH - MARGIN), WIDTH - 2.0 * MARGIN);
        let fitting = |node: &SummaryNode| {
            let letters = node.taxon.as_ref()?.chars().count().min(LONGEST_NAME);
            Some((length - LETTER * letters as f64) / (widest.at(self.time.of(node.height)) - MARGIN))
        };
        self.axis(tenths(MARGIN + length * self.nodes.iter().filter_map(fitting).fold(1.0, f64::min)))
    }

    /// Draws the `shown` nodes within `count` rows from `first`.
    fn sheet(&self, shown: &[usize], (first, count): (usize, usize), x: Scale, row_height: f64) -> Markup {
        let (rows, has_names) = (first as f64..(first + count) as f64, count <= SHEET);
        let bottom = tenths(TOP + row_height * count as f64);
        let frame = Frame { x, y: Scale::over([rows.start, rows.end], 0.0, (TOP, bottom)) };
        let across = |height: f64| x.at(self.time.of(height));
        let all = || shown.iter().map(|&index| (&self.nodes[index], self.places[index]));
        let inside = || all().filter(|(_, place)| rows.contains(&place.row));
        let marked = || inside().filter(|(_, place)| has_names || (place.span.1 - place.span.0) * row_height >= ROOMY);
        let start = |node: &SummaryNode| across(node.parent.map_or(node.height, |parent| self.nodes[parent].height));
        // A node's branch, and the line that joins its children.
        let lines = |node: &SummaryNode, Place { row, span, .. }| {
            html! {
                @if rows.contains(&row) { "M" (start(node)) "," (frame.y.at(row)) "H" (across(node.height)) }
                @if node.taxon.is_none() { "M" (across(node.height)) "," (frame.y.at(span.0)) "V" (frame.y.at(span.1)) }
            }
        };
        let states = |node| html! { @if let Some(colouring) = self.colouring { "\n" (colouring.in_words(node)) } };
        let drawing = html! {
            (self.time.axis(&frame))
            g.crowded[!has_names] {
                @for (node, place) in marked() { @if let Some((lower, upper)) = node.height_hpd {
                    path.interval d={ "M" (across(upper)) "," (frame.y.at(place.row)) "H" (across(lower)) } {}
                } }
                @if let Some(colouring) = self.colouring {
                    g.coloured { @for (node, place) in all() {
                        path stroke=(colouring.colour(node)) d=(lines(node, place)) { title { (colouring.in_words(node)) } }
                    } }
                } @else {
                    path.branches d={ @for (node, place) in all() { (lines(node, place)) } } {}
                }
            }
            @for (node, place) in marked() {
                @let (x, y) = (across(node.height), frame.y.at(place.row));
                @let when = self.time.in_words(node.height, node.height_hpd.map(Into::into));
                @if let Some(name) = &node.taxon {
                    text.name x=(x) y=(y) dx="5" dy="3.8" { (shortened(name)) title { (name) "\n" (when) (states(node)) } }
                } @else {
                    @let support = format!("{:.2}", node.posterior);
                    @let class = match node.posterior { SURE.. => "sure", LIKELY.. => "likely", _ => "doubtful" };
                    circle class=(class) cx=(x) cy=(y) r="2.8" {
                        title { (when) "\nPosterior probability " (support) "\n" (counted(place.tips, "tip")) (states(node)) }
                    }
                    @if has_names && x - start(node) > 26.0 { text.support x=(x) y=(y) dx="-4" dy="-4.5" { (support) } }
                }
            }
        };
        svg("The summary tree", (WIDTH, bottom + 42.0), drawing)
    }
}

/// The figures of a tree that summarises `chains` files, each without its `burn_in`: one for each discrete trait, or a
/// plain one.
pub fn tree(tree: &SummaryTree, name: &str, chains: usize, burn_in: f64, time: Time) -> Markup {
    let (colourings, basis) = (Colouring::all_of(&tree.nodes), basis(counted(tree.trees, "tree"), chains, burn_in));
    let tips = tree.nodes.iter().filter(|node| node.taxon.is_some()).count();
    let description = html! {
        "The summary tree of " code { (name) } ", with " (counted(tips, "tip")) ": the HIPSTR topology (Baele et al. \
        2025) with common-ancestor heights, from " (basis) ". Bars are \
        95% HPD intervals of a clade's age in the trees that have it. A node is black at a posterior probability of "
        (SURE) " or more, grey from " (LIKELY) " and white below. "
        @if tips > SHEET { "Only nodes with room for them have these marks. " }
        @else { "Longer branches show that probability. " }
    };
    html! {
        @for warning in &tree.warnings { p.note { "Warning: " (warning) "." } }
        @if colourings.is_empty() { (drawn(&tree.nodes, description.clone(), time, None)) }
        @for colouring in &colourings { (drawn(&tree.nodes, description.clone(), time, Some(colouring))) }
    }
}

/// The figure of a tree of fixed shape.
pub fn of_species(species: &Species, ages: &Ages) -> Markup {
    let (tree, mut nodes, mut places) = (&species.tree, Vec::new(), vec![0; species.tree.node_count()]);
    for step in tree.walk() {
        let Step::Open(node) = step else { continue };
        let (parent, age) =
            (tree.parent(node).map(|parent| places[parent]), (!tree.is_tip(node)).then(|| ages.of(node)));
        let (height, height_hpd) = (age.map_or(0.0, |age| age.mean), age.map(|age| age.hpd.into()));
        places[node] = nodes.len();
        nodes.push(SummaryNode {
            parent,
            taxon: tree.taxa().get(node).cloned(),
            height,
            height_hpd,
            posterior: 1.0,
            attributes: Vec::new(),
        });
    }
    drawn(
        &nodes,
        html! { "The species tree with its mean ages. Bars are 95% HPD intervals. " },
        Time { last_date: None },
        None,
    )
}

fn drawn(nodes: &[SummaryNode], description: Markup, time: Time, colouring: Option<&Colouring>) -> Markup {
    let drawing = Drawing { nodes, places: ladderise(nodes), time, colouring };
    let (root, tips) = (&nodes[0], drawing.places[0].tips);
    let mut sheets = vec![Vec::new(); tips.div_ceil(SHEET)];
    for (index, Place { span, .. }) in drawing.places.iter().enumerate() {
        sheets[span.0 as usize / SHEET..=span.1 as usize / SHEET].iter_mut().for_each(|sheet| sheet.push(index));
    }
    let axis = drawing.axis_with_names();
    let row_height = (OVERVIEW / tips as f64).clamp(ROWS.0, ROWS.1);
    let named = sheets.iter().zip((0..).step_by(SHEET));
    let mut named =
        named.map(|(shown, first)| drawing.sheet(shown, (first, SHEET.min(tips - first)), axis, row_height));
    let whole = match tips {
        0..=SHEET => named.next().unwrap_or_default(),
        _ => drawing.sheet(
            &Vec::from_iter(0..nodes.len()),
            (0, tips),
            drawing.axis(WIDTH - MARGIN),
            OVERVIEW / tips as f64,
        ),
    };
    let caption = html! {
        (description)
        @if let Some(colouring) = colouring {
            "A branch has the colour of the most probable " code { (colouring.name) } " at its younger end; point at \
            it for the probabilities. "
        }
        "The root's " @if time.last_date.is_some() { "date" } @else { "age" } " is "
        (time.in_words(root.height, root.height_hpd.map(Into::into))) "."
    };
    html! {
        @if let Some(colouring) = colouring { (colouring.legend()) }
        (figure(whole, caption))
        @if tips > SHEET { details {
            summary { "All " (grouped(tips)) " tips by name, in " (counted(sheets.len(), "sheet")) }
            @for sheet in named { div.sheet { (sheet) } }
        } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_ladder_has_a_row_for_each_tip_and_the_deep_end_last() {
        let node = |parent| SummaryNode {
            parent,
            taxon: None,
            height: 0.0,
            height_hpd: None,
            posterior: 1.0,
            attributes: Vec::new(),
        };
        let rungs: usize = 100_000;
        let spine = (0..=rungs).map(|index| index.checked_sub(1));
        let places = ladderise(&spine.chain((0..rungs).rev().map(Some)).map(node).collect::<Vec<_>>());
        assert_eq!((places[0].tips, places[0].span.0, places[0].row), (rungs + 1, 0.5, 1.5));
        let rows = places[rungs + 2..].iter().rev().map(|place| place.row);
        assert!(rows.eq((0..rungs - 1).map(|row| row as f64 + 0.5)));
    }
}
