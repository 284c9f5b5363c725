//! The tips' sampling dates: what they span, and giving them out anew.

use std::collections::HashMap;

use quick_xml::escape::escape;
use rand::seq::SliceRandom;

use super::editor::{Editor, Tag, is, value};
use crate::{input::Problem, model::State, sampler::Rng};

/// When the tips of all trees were sampled.
pub struct Sampling {
    /// Each taxon's name and height, once.
    tips: Vec<(String, f64)>,
    /// The markup of each one's date. A taxon that has none is among the youngest, and takes their date.
    dates: Vec<String>,
    /// Which tip is the youngest.
    youngest: usize,
    /// Its date on an axis that runs forwards, or zero if that is not written as a number.
    pub last_date: f64,
    /// The time from the first sample to the last.
    pub window: f64,
}

/// A copy of a date that can stand beside it.
fn copy(date: Tag) -> String {
    let attributes = date.attributes.iter().filter(|attribute| attribute.name != "id");
    let pairs: String = attributes.map(|pair| format!(r#" {}="{}""#, pair.name, escape(&pair.value))).collect();
    format!("<date{pairs}/>")
}

impl Sampling {
    pub fn new(editor: &Editor, state: &State) -> Result<Self, Problem> {
        let takes_heights =
            |tree: &Tag| value(tree, "usingHeights").is_some_and(|text| text.eq_ignore_ascii_case("true"));
        if let Some(tree) = editor.all("newick").into_iter().find(takes_heights) {
            return Err(Problem::error(
                tree.span.clone(),
                "this tree sets the tips' heights, so no date can change them",
            )
            .with_help(r#"give each taxon a <date>, and write usingDates="true" instead of `usingHeights`"#));
        }
        let heights: HashMap<_, _> =
            state.trees().flat_map(|tree| state[tree].tips()).map(|tip| (tip.name, tip.height)).collect();
        let (mut tips, mut dates) = (Vec::new(), Vec::new());
        for taxon in editor.all("taxon") {
            if let Some((name, &height)) = value(taxon, "id").and_then(|id| heights.get_key_value(id)) {
                tips.push((name.clone(), height));
                dates.push(editor.child(taxon, "date"));
            }
        }
        let dated = (0..tips.len()).filter_map(|tip| Some((tip, dates[tip]?)));
        let youngest = dated.min_by(|(first, _), (second, _)| tips[*first].1.total_cmp(&tips[*second].1));
        let oldest = heights.values().copied().fold(0.0, f64::max);
        let Some((youngest, last)) = youngest.filter(|&(tip, _)| tips[tip].1 < oldest) else {
            let place = editor.all("treeModel").first().unwrap_or(&editor.root).span.clone();
            return Err(Problem::error(place, "all tips are of one age, so there are no dates to test")
                .with_help("give the file that has the sampling dates; the undated models are derived from it"));
        };
        let is_age = value(last, "direction").is_some_and(|text| text.eq_ignore_ascii_case("backwards"));
        let number = value(last, "value").and_then(|text| text.trim().parse().ok()).unwrap_or(0.0);
        Ok(Self {
            dates: dates.into_iter().map(|date| copy(date.unwrap_or(last))).collect(),
            last_date: if is_age { 0.0 - number } else { number },
            window: oldest - tips[youngest].1,
            youngest,
            tips,
        })
    }

    /// The height of the youngest tip, which is zero unless a younger taxon is in no tree.
    pub fn last_height(&self) -> f64 {
        self.tips[self.youngest].1
    }

    /// Gives each tip the date of the one that `donors` names for it.
    fn assign(&self, editor: &mut Editor, donors: impl IntoIterator<Item = usize>) {
        for ((name, _), donor) in self.tips.iter().zip(donors) {
            let Some(taxon) = editor.definition(name) else { continue };
            match taxon.children.iter().find(|child| is(editor.resolve(child), "date")) {
                Some(date) => editor.replace(date, &self.dates[donor]),
                None => editor.append(taxon, &self.dates[donor]),
            }
        }
    }

    /// Gives every tip the last date. Statistics and priors that speak of dates then keep their meaning.
    pub fn level(&self, editor: &mut Editor) {
        self.assign(editor, std::iter::repeat(self.youngest));
    }

    /// Shuffles the dates, so that at least one tip's is not its own.
    pub fn permute(&self, editor: &mut Editor, rng: &mut Rng) {
        let mut donors: Vec<_> = (0..self.tips.len()).collect();
        while donors.iter().zip(&self.tips).all(|(&donor, (_, height))| self.tips[donor].1 == *height) {
            donors.shuffle(rng);
        }
        self.assign(editor, donors);
    }
}
