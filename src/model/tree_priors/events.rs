//! A tree's samples and coalescences in order of height, kept up over only the events that a moved node crosses.

use std::ops::RangeInclusive;

use crate::data::rollback::{Saved, Verdict};
use crate::data::tree::{Node, Tree};
use crate::model::TreeState;

/// A sample or a coalescence.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Event {
    pub height: f64,
    /// A rising function of the height, for the density that keeps one.
    pub intensity: f64,
    /// The number of lineages just above.
    pub lineages: f64,
    node: u32,
    pub merges: bool,
}

impl Event {
    pub fn new(node: Node, merges: bool) -> Self {
        Self { node: node as u32, merges, ..Self::default() }
    }

    /// What it adds to the number of lineages.
    #[inline]
    fn gain(&self) -> f64 {
        if self.merges { -1.0 } else { 1.0 }
    }

    /// The pairs of lineages just above.
    #[inline]
    pub fn pairs(&self) -> f64 {
        0.5 * self.lineages * (self.lineages - 1.0)
    }

    /// The number of coalescences up to it, if it stands at this place.
    #[inline]
    pub fn rank(&self, place: usize) -> usize {
        (place + 1 - self.lineages as usize) / 2
    }
}

/// A proposed event with its old and new place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shift {
    pub event: Event,
    pub from: usize,
    pub to: usize,
}

impl Shift {
    /// The places whose events it changes. They do not include the first.
    #[inline]
    pub fn places(&self) -> RangeInclusive<usize> {
        self.from.min(self.to)..=self.from.max(self.to)
    }

    /// What it makes of the event at one of those places.
    #[inline]
    fn apply(&self, events: &[Event], place: usize) -> Event {
        let (other, gain) = match place {
            _ if place == self.to => return self.event,
            _ if self.from < self.to => (events[place + 1], -self.event.gain()),
            _ => (events[place - 1], self.event.gain()),
        };
        Event { lineages: other.lineages + gain, ..other }
    }
}

/// The ordered events of one tree. A shift enters the list only on acceptance.
#[derive(Clone, Debug, Default)]
pub(super) struct Events {
    list: Saved<Vec<Event>>,
    shift: Option<Shift>,
}

impl Events {
    /// The list without any shift.
    #[inline]
    pub fn listed(&self) -> &[Event] {
        &self.list
    }

    /// The event at a place, after any shift.
    #[inline]
    pub fn get(&self, place: usize) -> Event {
        match &self.shift {
            Some(shift) if shift.places().contains(&place) => shift.apply(&self.list, place),
            _ => self.list[place],
        }
    }

    /// Orders the same nodes as before by their new heights, or at first all nodes.
    pub fn sort(&mut self, tree: &Tree) -> &mut [Event] {
        let mut events = std::mem::take(self.list.overwrite());
        events.clone_from(self.list.accepted());
        if events.is_empty() {
            events.extend(all_nodes(tree));
        }
        self.replace(tree, events)
    }

    /// Orders these events, in place of the present ones.
    pub fn replace(&mut self, tree: &Tree, mut events: Vec<Event>) -> &mut [Event] {
        sort(tree, &mut events);
        self.shift = None;
        let list = self.list.overwrite();
        *list = events;
        list
    }

    /// Follows a proposal that moves just one node, which is listed, unless that concerns the youngest event.
    ///
    /// `visit` sees each stretch that the node passes, from its old height on: the stretch's near end, its far end, and
    /// the pairs of lineages that are gained there on the way up, or lost on the way down.
    #[inline]
    pub fn shift(
        &mut self,
        tree: &TreeState,
        intensity: impl FnOnce(f64) -> f64,
        mut visit: impl FnMut(&Event, &Event, f64),
    ) -> Option<Shift> {
        let ([node], events) = (<[Node; 1]>::try_from(&tree.moved()[..]).ok()?, &self.list[..]);
        let (old, new) = (tree.accepted().height(node), tree.height(node));
        if old.min(new) <= events[0].height {
            return None;
        }
        let mut from = events.partition_point(|event| event.height < old);
        while events[from].node != node as u32 {
            from += 1;
        }
        let (mut event, mut to) = (Event { height: new, intensity: intensity(new), ..events[from] }, from);
        // A lineage more beside k adds k pairs. This takes the lineages that there are once the event is past.
        let (gain, merges) = (event.gain(), event.merges);
        let pairs = |past: f64| if merges { past } else { 1.0 - past };
        if new > old {
            while let Some(next) = events.get(to + 1).filter(|next| next.height <= new) {
                visit(&events[to], next, pairs(events[to].lineages));
                to += 1;
            }
            event.lineages = events[to].lineages;
        } else {
            while events[to - 1].height > new {
                visit(&events[to], &events[to - 1], pairs(events[to - 1].lineages + gain));
                to -= 1;
            }
            event.lineages = events[to - 1].lineages + gain;
        }
        visit(&events[to], &event, pairs(event.lineages));
        self.shift = Some(Shift { event, from, to });
        self.shift
    }

    #[inline]
    pub fn finish(&mut self, verdict: Verdict) {
        self.list.finish(verdict);
        if let (Some(shift), Verdict::Accept) = (self.shift.take(), verdict) {
            let events = self.list.accepted_mut();
            for place in (shift.from..shift.to).chain((shift.to + 1..shift.from + 1).rev()) {
                events[place] = shift.apply(events, place);
            }
            events[shift.to] = shift.event;
        }
    }
}

fn all_nodes(tree: &Tree) -> impl Iterator<Item = Event> {
    (0..tree.node_count()).map(|node| Event::new(node, !tree.is_tip(node)))
}

/// Sorts events by their nodes' heights, tips first among equals, and counts the lineages.
fn sort(tree: &Tree, events: &mut [Event]) {
    events.iter_mut().for_each(|event| event.height = tree.height(event.node as usize));
    reorder(events);
    let mut lineages = 0.0;
    for event in events {
        lineages += event.gain();
        event.lineages = lineages;
    }
}

fn reorder(events: &mut [Event]) {
    let order = |a: &Event, b: &Event| a.height.total_cmp(&b.height).then(a.node.cmp(&b.node));
    // The order before a proposal is nearly right, where insertion is quickest. It gives up if the order is not.
    let mut allowance = 16 * events.len();
    for next in 1..events.len() {
        let (event, mut place) = (events[next], next);
        while place > 0 && order(&events[place - 1], &event).is_gt() {
            events[place] = events[place - 1];
            place -= 1;
        }
        events[place] = event;
        match allowance.checked_sub(next - place) {
            Some(left) => allowance = left,
            None => return events.sort_unstable_by(order),
        }
    }
}

/// The times between a tree's coalescences. It keeps the latest order of the nodes, which only speeds the next sort.
#[derive(Clone, Debug, Default)]
pub(in crate::model) struct Intervals(Vec<Event>);

impl Intervals {
    /// Shows, for each coalescence, the time since the one before, weighted by the number of pairs of lineages.
    pub(in crate::model) fn for_each(&mut self, tree: &Tree, mut visit: impl FnMut(f64)) {
        if self.0.is_empty() {
            self.0.extend(all_nodes(tree));
        }
        sort(tree, &mut self.0);
        for_each_merge(self.0.iter().copied(), |_, exposure| visit(exposure));
    }
}

/// Shows, for each coalescence after the first event, the time since the one before or since that event: plain, and
/// summed over the pairs of lineages.
#[inline]
pub(super) fn for_each_merge(mut events: impl Iterator<Item = Event>, mut visit: impl FnMut(f64, f64)) {
    let Some(mut below) = events.next() else { return };
    let (mut since, mut exposure) = (below.height, 0.0);
    for event in events {
        exposure += below.pairs() * (event.height - below.height);
        if event.merges {
            visit(event.height - std::mem::replace(&mut since, event.height), std::mem::take(&mut exposure));
        }
        below = event;
    }
}
