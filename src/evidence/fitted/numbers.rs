//! A multivariate t distribution over the free numbers and the roots' heights, in unbounded coordinates.

use std::collections::HashMap;

use nalgebra::DVector;

use crate::data::rollback::{Saved, Verdict};
use crate::evidence::chart::{Chart, Line};
use crate::evidence::student::Student;
use crate::model::{Density, Entry, Inputs, Model, Slot, Source, State, TreeId};
use crate::sampler::{Dimensions, Rng};

const FREEDOM: f64 = 12.0;

/// The coordinates of a state.
#[derive(Clone, Debug)]
pub(super) struct Atlas {
    /// Each tree with the height of its oldest tip.
    roots: Vec<(TreeId, f64)>,
    /// Each with a power of time. A growth rate varies far less in units of the first root's height.
    charts: Vec<(Chart, f64)>,
}

impl Atlas {
    pub fn new(model: &Model, dimensions: &Dimensions) -> Self {
        let oldest_tip =
            |id: TreeId| model.state()[id].tips().iter().fold(f64::MIN, |oldest, tip| tip.height.max(oldest));
        let powers: HashMap<_, _> = model.time_powers().collect();
        let number = |line: Line| {
            (Chart::Number(line), powers.get(&line.slot).filter(|_| line.is_plain()).map_or(0.0, |&power| power))
        };
        let sums = dimensions.sums.iter().map(|sum| (Chart::Sum(sum.clone()), 0.0));
        Self {
            roots: dimensions.trees.iter().map(|&(id, _)| (id, oldest_tip(id))).collect(),
            charts: dimensions.numbers.iter().copied().map(Line::new).map(number).chain(sums).collect(),
        }
    }

    fn slots(&self) -> impl Iterator<Item = Slot> {
        self.charts.iter().flat_map(|(chart, _)| chart.slots())
    }

    /// The coordinates, and the logarithm of their volume in a unit of states.
    pub fn locate(&self, state: &State) -> (Vec<f64>, f64) {
        let mut point: Vec<_> = self.roots.iter().map(|&(id, tip)| (state.get(Entry::Root(id)) - tip).ln()).collect();
        let mut jacobian = -point.iter().sum::<f64>();
        let log_unit = self.roots.first().map_or(0.0, |&(id, _)| state.get(Entry::Root(id)).ln());
        for (chart, power) in &self.charts {
            let log_scale = if *power == 0.0 { 0.0 } else { -power * log_unit };
            point.extend(chart.place(state).map(|coordinate| coordinate * log_scale.exp()));
            jacobian += log_scale - chart.log_jacobian(state);
        }
        (point, jacobian)
    }

    /// The inverse of [`Self::locate`]: writes the numbers at a point, and returns the roots' heights.
    fn place(&self, point: &[f64], state: &mut State) -> Vec<(TreeId, f64)> {
        let mut point = point.iter().copied();
        let roots: Vec<_> =
            self.roots.iter().zip(point.by_ref()).map(|(&(id, tip), log)| (id, tip + log.exp())).collect();
        for (chart, power) in &self.charts {
            let unit = roots.first().map_or(1.0, |root| root.1.powf(*power));
            chart.set(state, &mut point.by_ref().map(|coordinate| coordinate * unit));
        }
        roots
    }
}

#[derive(Clone, Debug)]
pub(super) struct Numbers {
    atlas: Atlas,
    fit: Student,
    value: Saved<f64>,
}

impl Numbers {
    pub fn fit(model: &Model, dimensions: &Dimensions, states: &[State]) -> Self {
        let atlas = Atlas::new(model, dimensions);
        let located = states.iter().map(|state| atlas.locate(state)).filter(|(_, jacobian)| jacobian.is_finite());
        let points: Vec<_> = located.map(|(point, _)| (DVector::from_vec(point), 1.0)).collect();
        let fit = Student::fit(FREEDOM, atlas.locate(model.state()).0.len(), &points, None);
        Self { atlas, fit, value: Saved::default() }
    }

    /// Draws the numbers into a state, where some may pass their bounds, and returns the roots' heights.
    pub fn draw(&self, state: &mut State, rng: &mut Rng) -> Vec<(TreeId, f64)> {
        self.atlas.place(self.fit.draw(rng).as_slice(), state)
    }
}

impl Density for Numbers {
    fn sources(&self) -> Vec<Source> {
        self.atlas.slots().map(Source::Slot).chain(self.atlas.roots.iter().map(|root| Source::Tree(root.0))).collect()
    }

    fn evaluate(&mut self, Inputs { state, .. }: &Inputs, afresh: bool) -> f64 {
        let has_moved = |&(id, _): &(TreeId, f64)| {
            state.get(Entry::Root(id)) != state[id].accepted().height(state[id].accepted().root())
        };
        if afresh || self.atlas.roots.iter().any(has_moved) || self.atlas.slots().any(|slot| state.is_changed(slot)) {
            let (point, jacobian) = self.atlas.locate(state);
            *self.value.overwrite() = self.fit.log_density(&DVector::from_vec(point)) + jacobian;
        }
        *self.value
    }

    fn finish(&mut self, verdict: Verdict) {
        self.value.finish(verdict);
    }
}
