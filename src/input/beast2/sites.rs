//! Substitution models, site models and the likelihood of sequences.

use std::sync::Arc;

use super::{Node, Read, Reader};
use crate::{
    data::alphabet::Alphabet,
    input::{
        limits::MAX_GAMMA_CATEGORIES,
        value::{NOT_NEGATIVE, UNIT},
    },
    model::{
        AMINO_ACID_TABLES, AminoAcidModel, Clock, Exchanges, GeneralModel, SiteModel, Slot, Substitution,
        SubstitutionModel, Term, TreeLikelihood,
    },
};

/// BEAST 2 keeps a gamma shape within these.
const SHAPES: (f64, f64) = (1e-3, 1e3);

/// The input behind each of AC, AG, AT, CG, CT and GT.
fn rate_names(class: &str) -> [&'static str; 6] {
    let (first, second, transitions) = ("rateTransversions1", "rateTransversions2", "rateTransitions");
    match class {
        "TIM" => [first, "rateAG", second, second, "rateCT", first],
        "TVM" => ["rateAC", transitions, "rateAT", "rateCG", transitions, "rateGT"],
        _ => ["rateAC", "rateAG", "rateAT", "rateCG", "rateCT", "rateGT"],
    }
}

impl Reader {
    /// A model's frequencies: given, counted or equal.
    fn frequencies(&mut self, model: Node, states: usize) -> Read<Vec<Slot>> {
        let mut values = vec![1.0 / states as f64; states];
        if let Some(node) = model.maybe_child("frequencies")? {
            let is_counted = node.of_class("Frequencies")?.or("estimate", true)?;
            if node.has("frequencies") {
                node.skip("data");
                let (slots, state) = (self.sized(node, "frequencies", states, UNIT)?, self.state());
                let sum: f64 = slots.iter().map(|&slot| state[slot]).sum();
                let fault = || node.error(format!("the frequencies add up to {sum}, not 1"));
                return ((sum - 1.0).abs() <= 1e-6).then_some(slots).ok_or_else(fault);
            }
            let sites = self.sites(node.child("data")?)?;
            if sites.alphabet.states().len() != states {
                return Err(node.missing(&format!("data of {states} states")));
            } else if is_counted {
                values = sites.patterns().empirical_frequencies();
            }
        }
        Ok(values.into_iter().map(|value| self.state().add_value(value)).collect())
    }

    fn substitution(&mut self, node: Node, alphabet: &Alphabet) -> Read<Arc<dyn SubstitutionModel>> {
        let (class, states) = (node.class(), alphabet.states().len());
        let table = AMINO_ACID_TABLES.iter().find(|(name, _)| name.eq_ignore_ascii_case(class));
        if let Some((_, table)) = table.filter(|_| states == 20) {
            let frequencies = node.has("frequencies").then(|| self.frequencies(node, states)).transpose()?;
            return Ok(Arc::new(AminoAcidModel::new(table, frequencies)));
        }
        let frequencies = self.frequencies(node, states)?;
        if class == "GeneralSubstitutionModel" {
            let by_rows = self.sized(node, "rates", states * (states - 1), NOT_NEGATIVE)?;
            let (rates, indicators) = (Vec::new(), Vec::new());
            let model = GeneralModel { rates, indicators, frequencies, symmetric: false, normalised: true };
            let rates = model.routes().map(|(from, to)| by_rows[from * (states - 1) + to - usize::from(to > from)]);
            return Ok(Arc::new(GeneralModel { rates: rates.collect(), ..model }));
        }
        let mut rate = |name| self.number(node, name, NOT_NEGATIVE);
        let exchanges = match (class, states) {
            ("JukesCantor", 4) => Exchanges::Hky(self.state().add_value(1.0)),
            ("HKY", 4) => Exchanges::Hky(rate("kappa")?),
            ("TN93", 4) => Exchanges::Tn93([rate("kappa1")?, rate("kappa2")?]),
            ("GTR" | "SYM" | "TIM" | "TVM", 4) => {
                let rates = rate_names(class).into_iter().map(|name| self.number_or(node, name, NOT_NEGATIVE, 1.0));
                Exchanges::Gtr(rates.collect::<Read<Vec<_>>>()?.try_into().expect("there are six"))
            }
            _ => return Err(node.is_not(&format!("a substitution model for {} data", alphabet.name()))),
        };
        Ok(Arc::new(Substitution { exchanges, frequencies: std::array::from_fn(|state| frequencies[state]) }))
    }

    fn site_model(&mut self, node: Node, alphabet: &Alphabet) -> Read<SiteModel> {
        let substitution = self.substitution(node.of_class("SiteModel")?.child("substModel")?, alphabet)?;
        let count = node.count("gammaCategoryCount", 0..=MAX_GAMMA_CATEGORIES, 0)?;
        let shape =
            self.maybe_number(node, "shape", if self.is_fixed(node, "shape") { NOT_NEGATIVE } else { SHAPES })?;
        let invariant = self.maybe_number(node, "proportionInvariant", UNIT)?;
        Ok(SiteModel {
            substitution,
            rate: self.maybe_number(node, "mutationRate", NOT_NEGATIVE)?.map(|rate| (rate, 1.0)),
            gamma: shape.zip(Some(count).filter(|&count| count > 1)),
            by_means: false,
            invariant: invariant
                .filter(|&slot| self.state()[slot] > 0.0 || !self.is_fixed(node, "proportionInvariant")),
        })
    }

    pub(super) fn likelihood(&mut self, node: Node) -> Read<Term> {
        node.skip("scaling threads proportions implementation");
        node.only("useTipLikelihoods", "false")?;
        let (tree, sites) = (self.tree(node.child("tree")?)?, self.sites(node.child("data")?)?);
        let clock = match node.maybe_child("branchRateModel")? {
            Some(clock) => self.clock_on(clock, &tree)?,
            None => {
                let one = self.state().add_value(1.0);
                self.analysis.model.add_clock(Clock::Strict(one))
            }
        };
        let (model, patterns) = (self.site_model(node.child("siteModel")?, &sites.alphabet)?, sites.patterns());
        let patterns = if node.or("useAmbiguities", false)? { patterns } else { patterns.without_ambiguities() };
        let mut likelihood = TreeLikelihood::new(self.state(), tree.id, clock);
        let added = likelihood.add_partition(self.state(), &patterns, model);
        added.map_err(|name| node.error(format!("`{name}` is in the tree, and has no sequence here")))?;
        if patterns.taxa().len() > self.state()[tree.id].tip_count() {
            return Err(node.error(format!("the tree `{}` lacks some taxa of these sequences", tree.name)));
        }
        self.describe(node, format_args!("{} patterns on {}", patterns.weights().len(), tree.name));
        Ok(Term::TreeLikelihood(likelihood))
    }
}
