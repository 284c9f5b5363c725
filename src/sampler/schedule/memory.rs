//! All that the default sampler carries from one cycle to the next. The names are part of the checkpoints' format.

use super::Schedule;
use crate::data::memory::Keeper;

impl Schedule {
    pub fn remember(&mut self, keeper: &mut Keeper) {
        let mut is_warm = self.start.is_none();
        keeper.keep("is warm", &mut is_warm);
        self.start.take_if(|_| is_warm);
        keeper.keep("states per cycle", &mut self.states_per_cycle);
        keeper.keep("cycles", &mut self.cycles);
        keeper.keep("window", &mut self.window);
        keeper.keep("sharpness", &mut self.sharpness);
        keeper.keep("draw tally", &mut self.draw_tally);
        keeper.keep("ridge tally", &mut self.ridge_tally);
        keeper.keep("rates tally", &mut self.rates_tally);
        keeper.within("budget", |keeper| {
            keeper.keep("sweeps", &mut self.budgets.sweeps);
            keeper.keep("regrafts", &mut self.budgets.regrafts);
            keeper.keep("routes", &mut self.budgets.routes);
            keeper.keep("marginal", &mut self.budgets.marginal);
            keeper.keep("covered", &mut self.budgets.covered);
            keeper.keep("kept", &mut self.budgets.kept);
        });
        self.groups.remember(keeper);
        self.dating.iter_mut().for_each(|dating| keeper.within("dating", |keeper| dating.remember(keeper)));
        keeper.each("sizes", &mut self.sizes, |sizes, keeper| sizes.remember(keeper));
        keeper.each("routes", &mut self.routes, |routes, keeper| routes.remember(keeper));
        keeper.each("regrafts", &mut self.regrafts, |regrafts, keeper| regrafts.remember(keeper));
        keeper.each("rates", &mut self.rates, |rates, keeper| {
            keeper.keep("changes", &mut rates.changes);
            keeper.keep("sharpness", &mut rates.sharpness);
        });
        keeper.each("local changes", &mut self.local_changes, |changes, keeper| changes.remember(keeper));
        keeper.each("heights", &mut self.heights, |(heights, polytomies), keeper| {
            keeper.keep("inner tally", &mut heights.inner_tally);
            keeper.keep("root tally", &mut heights.root_tally);
            keeper.keep("root tuning", &mut heights.root_tuning);
            keeper.keep("date tally", &mut heights.date_tally);
            keeper.each("date", &mut heights.dates, |date, keeper| keeper.keep("tunings", &mut date.tunings));
            polytomies.iter_mut().for_each(|polytomies| keeper.keep("polytomy tally", &mut polytomies.tally));
        });
    }
}
