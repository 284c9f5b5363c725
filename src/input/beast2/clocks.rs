//! Strict, relaxed and random local clocks.

use super::{
    Node, Read, Reader,
    parameters::{bounds, first_values},
    trees::TimeTree,
};
use crate::{
    input::{
        limits::MAX_DIMENSION,
        value::{NOT_NEGATIVE, UNIT},
    },
    model::{
        BranchRule, BranchValues, Clock, ClockId, Distribution, Family, GammaForm, ListedClock, LogNormal,
        LogNormalForm, RandomLocal, RateLaw, RelaxedClock, Slot, Statistic, TreeId,
    },
    run::Numbering,
};

/// A lower bound on relative rates that only keeps them from zero.
const NEGLIGIBLE_RATE: f64 = 1e-20;

pub fn has_branch_values(node: Node) -> bool {
    matches!(node.class(), "UCRelaxedClockModel" | "RandomLocalClockModel")
}

impl Reader {
    pub(super) fn clock_on(&mut self, node: Node, tree: &TimeTree) -> Read<ClockId> {
        let clock = self.clock(node)?;
        match self.analysis.model.inputs()[clock].tree() {
            Some(own) if own != tree.id => Err(node.error(format!("this clock is not on the tree `{}`", tree.name))),
            _ => Ok(clock),
        }
    }

    pub(super) fn clock(&mut self, node: Node) -> Read<ClockId> {
        if let Some(&clock) = self.clocks.get(&node.index) {
            return Ok(clock);
        }
        let rate = self.number_or(node, "clock.rate", NOT_NEGATIVE, 1.0)?;
        let (clock, name) = match node.class() {
            "StrictClockModel" => (Clock::Strict(rate), "strict clock"),
            "UCRelaxedClockModel" => (self.relaxed(node, rate)?, "uncorrelated relaxed clock"),
            "RandomLocalClockModel" => (self.random_local(node, rate)?, "random local clock"),
            _ => return Err(node.is_not("a clock")),
        };
        let (tree, id) = (clock.tree(), self.analysis.model.add_clock(clock));
        if let Some((rates, tree)) = node.peek("rates").next().zip(tree).filter(|_| !node.has("indicators")) {
            self.rates.insert(rates.index, Statistic::RelativeRates(tree, id, rate));
        }
        self.describe(node, name);
        self.clocks.insert(node.index, id);
        Ok(id)
    }

    /// Makes a parameter the name of the values on a clock's branches, whose number the tree decides.
    fn adopt(&mut self, parameter: Node, values: BranchValues, numbering: Numbering) -> Read<(f64, f64)> {
        parameter.skip("value dimension");
        self.spend(parameter, 0)?;
        if self.parameters.insert(parameter.index, values.parameter()).is_some() {
            return Err(parameter.error("the values on a clock's branches cannot have a second use"));
        }
        self.analysis.names.branches.push((parameter.label(), values, numbering));
        bounds(parameter)
    }

    /// The law of a clock's rate times a number from the distribution `of`.
    fn law(&mut self, clock: Node, rate: Slot, of: Node) -> Read<RateLaw> {
        let refusal = || clock.error("a relaxed clock needs a lognormal, a gamma or an exponential without offset");
        let Distribution { family, offset: 0.0, .. } = self.distribution(of)? else { return Err(refusal()) };
        let (mut law, size) = match family {
            Family::LogNormal(law) => (law.into(), "M"),
            Family::Gamma(shape, scale) => (RateLaw::Gamma(shape, scale, GammaForm::Scale), "beta"),
            Family::GammaIn(shape, size, form) => (RateLaw::Gamma(shape, size, form), "beta"),
            Family::Exponential(mean) => (RateLaw::Gamma(self.state().add_value(1.0), mean, GammaForm::Mean), "mean"),
            _ => return Err(refusal()),
        };
        let mut is_one = |node, name, slot| self.is_fixed(node, name) && self.state()[slot] == 1.0;
        match &mut law {
            _ if is_one(clock, "clock.rate", rate) => {}
            RateLaw::LogNormal(LogNormal { location: slot, form: LogNormalForm::MeanSigma, .. })
            | RateLaw::Gamma(_, slot, GammaForm::Scale | GammaForm::Mean)
                if is_one(of, size, *slot) =>
            {
                *slot = rate
            }
            _ => return Err(of.error("beside a `clock.rate`, this distribution's mean or scale must be fixed at 1")),
        }
        Ok(law)
    }

    fn relaxed(&mut self, node: Node, rate: Slot) -> Read<Clock> {
        node.only("normalize", "false")?;
        let tree = self.tree(node.child("tree")?)?.id;
        let asked = node.or("numberOfDiscreteRates", -1.0)?;
        if let Some(categories) = node.maybe_child("rateCategories")? {
            let (law, branches) = (self.law(node, rate, node.child("distr")?)?, self.state()[tree].node_count() - 1);
            let count = if asked > 0.0 { node.count("numberOfDiscreteRates", 1..=MAX_DIMENSION, 1)? } else { branches };
            self.spend(node, count)?;
            let clock = RelaxedClock::with_categories(self.state(), tree, law, count);
            self.adopt(categories, clock.categories, Numbering::LastForRoot)?;
            return Ok(Clock::Relaxed(clock));
        } else if asked > 1.0 {
            return Err(node.error_at("numberOfDiscreteRates", "interpolated quantiles are not supported"));
        }
        let quantiles = self.state().add_branch_reals(tree, 0.5, UNIT);
        let law = match node.maybe_child("rateQuantiles")? {
            Some(parameter) => {
                self.adopt(parameter, quantiles, Numbering::LastForRoot)?;
                node.child("distr")?
            }
            None => self.rates_prior(node, quantiles)?,
        };
        let law = self.law(node, rate, law)?;
        Ok(listed(self, tree, BranchRule::Quantiles(law, quantiles)))
    }

    /// The distribution of rates that are parameters themselves, which is that of their one prior.
    fn rates_prior<'g>(&mut self, node: Node<'g>, quantiles: BranchValues) -> Read<Node<'g>> {
        node.skip("distr");
        let rates = node.child("rates")?;
        let [prior] = Vec::from_iter(rates.users("x"))[..] else { return Err(rates.missing("exactly one prior")) };
        let law = prior.child("distr")?;
        let numbering = Numbering::Rates(self.distribution(law)?);
        match self.adopt(rates, quantiles, numbering)? {
            (lower, upper) if lower > NEGLIGIBLE_RATE || upper < NEGLIGIBLE_RATE.recip() => {
                Err(rates.error("bounds on a relaxed clock's rates are not supported"))
            }
            _ => Ok(law),
        }
    }

    fn random_local(&mut self, node: Node, rate: Slot) -> Read<Clock> {
        node.only("scaling", "true")?;
        node.only("includeRoot", "false")?;
        let tree = self.tree(node.child("tree")?)?.id;
        let clock = RandomLocal::new(self.state(), tree, rate, node.or("ratesAreMultipliers", false)?);
        for (name, values) in [("indicators", clock.indicators), ("rates", clock.rates)] {
            let parameter = node.child(name)?;
            let (lower, upper) = self.adopt(parameter, values, Numbering::WithoutRoot)?;
            for (slot, value) in values.slots().zip(first_values(parameter)?.into_iter().cycle()) {
                self.state().restrict(slot, lower, upper);
                self.state().set_value(slot, value);
            }
        }
        Ok(listed(self, tree, BranchRule::RandomLocal(clock)))
    }
}

fn listed(reader: &mut Reader, tree: TreeId, rule: BranchRule) -> Clock {
    Clock::Listed(ListedClock::new(reader.state(), tree, rule))
}
