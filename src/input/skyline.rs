//! The first groups of a Bayesian skyline.

use crate::{
    data::rollback::Verdict,
    model::{Slot, State, TreeId},
};

/// Deals a tree's coalescences out evenly, unless the groups hold them already, and keeps each group from being empty.
pub fn deal_groups(state: &mut State, tree: TreeId, groups: &[Slot], is_linear: bool) -> Result<(), String> {
    let (count, merges) = (groups.len(), state[tree].tip_count() - 1);
    if count + usize::from(is_linear) > merges {
        return Err(format!("the tree's {merges} coalescences are too few for {count} groups"));
    }
    let total: f64 = groups.iter().map(|&slot| state[slot]).sum();
    if total == 0.0 || total == count as f64 {
        for (group, &slot) in groups.iter().enumerate() {
            state.set_value(slot, (merges / count + usize::from(group < merges % count)) as f64);
        }
        state.finish(Verdict::Accept);
    } else if total != merges as f64 {
        return Err(format!("the groups add up to {total}, and the tree has {merges} coalescences"));
    }
    for (group, &slot) in groups.iter().enumerate() {
        let (value, least) = (state[slot], if is_linear && group == 0 { 2.0 } else { 1.0 });
        if value < least || value.fract() != 0.0 {
            return Err(format!("group {} must be a whole number from {least} up, and is {value}", group + 1));
        }
        state.restrict(slot, least, f64::INFINITY);
    }
    Ok(())
}
