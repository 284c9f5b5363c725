//! Base frequencies, substitution models and site models.

use std::sync::Arc;

use super::{
    Reader,
    data_types::{check_same, data_type},
    node::{Node, Read},
    object::Object,
    parameters::{NOT_NEGATIVE, NamedParameter, UNIT},
    priors::Density,
    sequences::Sites,
    taxa::Taxa,
};
use crate::{
    data::alphabet::Alphabet,
    input::{Positive, Problem, limits::MAX_GAMMA_CATEGORIES},
    model::{
        AMINO_ACID_TABLES, AminoAcidModel, Connected, Exchanges, GeneralModel, SiteModel, Slot, Substitution,
        SubstitutionModel, Term,
    },
};

const RATE_NAMES: [&str; 6] = ["rateAC", "rateAG", "rateAT", "rateCG", "rateCT", "rateGT"];

/// The frequency of each state of an alphabet.
#[derive(Clone)]
pub struct Frequencies {
    pub alphabet: Arc<Alphabet>,
    pub slots: Vec<Slot>,
}

/// A substitution model, with the kind of data that it is for.
#[derive(Clone)]
pub struct NamedSubstitution {
    pub name: &'static str,
    pub alphabet: Arc<Alphabet>,
    pub model: Arc<dyn SubstitutionModel>,
    /// For a model with a rate for each pair of states, the demand that they connect all states.
    pub connected: Option<Density>,
}

/// A site model, with the kind of data that it is for.
#[derive(Clone)]
pub struct NamedSiteModel {
    pub alphabet: Arc<Alphabet>,
    pub model: SiteModel,
}

pub fn frequency_model(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (named, sites) = (data_type(node)?, node.first::<Sites>());
    // An unsupported data type would explain another number of frequencies.
    node.intact()?;
    let observed = sites.as_ref().map(|sites| sites.patterns.alphabet().clone());
    let alphabet = named.or(observed.clone()).unwrap_or_else(Alphabet::nucleotides);
    observed.map_or(Ok(()), |observed| check_same(node, &alphabet, &observed))?;
    let part = node.required_part("frequencies")?;
    let slots = reader.vector(part, alphabet.states().len(), NOT_NEGATIVE)?;
    let empirical = sites.map(|sites| sites.patterns.empirical_frequencies());
    for (further, _) in node.each::<Taxa>() {
        let message = "only the first alignment gives frequencies, as in BEAST 1.10";
        reader.problems.push(Problem::warning(further.span(), message).with_help("<mergePatterns> pools them"));
    }
    let state = reader.state();
    let normalize = node.or("normalize", false)?;
    let mut values = empirical.unwrap_or_else(|| slots.iter().map(|&slot| state[slot]).collect());
    if normalize && values.iter().all(|&value| value == 0.0) {
        values.fill(1.0);
    }
    let sum: f64 = values.iter().sum();
    let divisor = if normalize { sum } else { 1.0 };
    if (sum / divisor - 1.0).abs() > 1e-8 {
        return Err(part.error(format!("the frequencies add up to {sum}, not 1")));
    }
    for (&slot, value) in slots.iter().zip(values) {
        state.set_value(slot, value / divisor);
        state.restrict(slot, UNIT.0, UNIT.1);
    }
    Ok(Object::Frequencies(Frequencies { alphabet, slots }))
}

/// The frequencies in a model's wrapper, which must be for its kind of data.
fn frequencies(node: &Node, alphabet: &Alphabet) -> Read<Vec<Slot>> {
    let frequencies: Frequencies = node.inside("frequencies")?;
    check_same(node, alphabet, &frequencies.alphabet).map(|()| frequencies.slots)
}

fn named(name: &'static str, alphabet: Arc<Alphabet>, model: impl SubstitutionModel + 'static) -> NamedSubstitution {
    NamedSubstitution { name, alphabet, model: Arc::new(model), connected: None }
}

fn substitution(node: &Node, exchanges: Exchanges) -> Read<Object> {
    let name = match exchanges {
        Exchanges::Hky(_) => "HKY",
        Exchanges::F84(_) => "F84",
        Exchanges::Tn93(_) => "TN93",
        Exchanges::Gtr(_) => "GTR",
    };
    let slots = frequencies(node, &Alphabet::nucleotides())?;
    let model = Substitution { exchanges, frequencies: std::array::from_fn(|state| slots[state]) };
    Ok(Object::Substitution(named(name, Alphabet::nucleotides(), model)))
}

/// Gives the entries of the parameter in `part` labels of their own.
fn label_entries(reader: &mut Reader, part: &Node, suffixes: &[impl AsRef<str>]) {
    for child in &part.children {
        if let Some(mut parameter) = child.take::<NamedParameter>() {
            parameter.labels =
                suffixes.iter().map(|suffix| format!("{}.{}", parameter.name, suffix.as_ref())).collect();
            reader.redefine(child, Object::Parameter(parameter));
        }
    }
}

pub fn hky(reader: &mut Reader, node: &Node) -> Read<Object> {
    substitution(node, Exchanges::Hky(reader.number(node, "kappa", NOT_NEGATIVE)?))
}

pub fn f84(reader: &mut Reader, node: &Node) -> Read<Object> {
    substitution(node, Exchanges::F84(reader.number(node, "kappa", NOT_NEGATIVE)?))
}

pub fn tn93(reader: &mut Reader, node: &Node) -> Read<Object> {
    let kappas = [reader.number(node, "kappa1", NOT_NEGATIVE)?, reader.number(node, "kappa2", NOT_NEGATIVE)?];
    substitution(node, Exchanges::Tn93(kappas))
}

pub fn gtr(reader: &mut Reader, node: &Node) -> Read<Object> {
    if let Some(part) = node.part("rates") {
        let rates = reader.numbers(part, NOT_NEGATIVE)?;
        label_entries(reader, part, &RATE_NAMES);
        return substitution(node, Exchanges::Gtr(rates));
    }
    let one = reader.state().add_value(1.0);
    let mut rates = [one; 6];
    for (rate, name) in rates.iter_mut().zip(RATE_NAMES) {
        *rate = reader.maybe_number(node, name, NOT_NEGATIVE)?.unwrap_or(one);
    }
    if rates.iter().filter(|&&rate| rate == one).count() != 1 {
        return Err(node.missing("<rates> with six values, or exactly five of <rateAC> to <rateGT>"));
    }
    substitution(node, Exchanges::Gtr(rates))
}

pub fn amino_acids(reader: &mut Reader, node: &Node) -> Read<Object> {
    let tables = AMINO_ACID_TABLES.map(|table| (table.0, table));
    let (name, table) = node.choice("type", &tables)?.ok_or_else(|| node.missing("the attribute `type`"))?;
    let own = node.part("frequencies").map(|part| {
        let message = "these frequencies are used, where BEAST ignores them and takes the matrix's own";
        reader.problems.push(Problem::warning(part.span(), message));
        frequencies(node, &Alphabet::amino_acids())
    });
    Ok(Object::Substitution(named(name, Alphabet::amino_acids(), AminoAcidModel::new(table, own.transpose()?))))
}

pub fn binary(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (rates, frequencies) = (vec![reader.state().add_value(1.0)], frequencies(node, &Alphabet::binary())?);
    let model = GeneralModel { rates, indicators: Vec::new(), frequencies, symmetric: true, normalised: true };
    Ok(Object::Substitution(named("two states", Alphabet::binary(), model)))
}

pub fn general(reader: &mut Reader, node: &Node) -> Read<Object> {
    node.only("computeStationary", false)?;
    let own = data_type(node)?;
    let holder = node.part("rootFrequencies").map_or_else(|| node.required_part("frequencies"), Ok)?;
    let Frequencies { alphabet, slots: frequencies } = holder.one()?;
    own.map_or(Ok(()), |own| check_same(node, &own, &alphabet))?;
    let (part, pairs) = (node.required_part("rates")?, frequencies.len() * (frequencies.len() - 1) / 2);
    let given = part.children.iter().find_map(|child| child.peek::<NamedParameter>()).map_or(0, |it| it.entries.len());
    let is_complex = node.name().to_ascii_lowercase().contains("complex");
    let (symmetric, fixed) = (!is_complex && given != 2 * pairs, part.count("relativeTo", 1..=pairs)?);
    let count = if symmetric { pairs } else { 2 * pairs };
    let mut rates = reader.vector(part, count - usize::from(fixed.is_some()), NOT_NEGATIVE)?;
    fixed.into_iter().for_each(|number| rates.insert(number - 1, reader.state().add_value(1.0)));
    let switches = node.part("rateIndicator");
    let indicators = switches.map_or(Ok(Vec::new()), |switches| reader.vector(switches, count, UNIT))?;
    let model = GeneralModel { rates, indicators, frequencies, symmetric, normalised: node.or("normalized", true)? };

    let states = alphabet.states();
    let mut routes: Vec<_> = model.routes().map(|(from, to)| format!("{}.{}", states[from], states[to])).collect();
    switches.into_iter().for_each(|switches| label_entries(reader, switches, &routes));
    fixed.into_iter().for_each(|number| _ = routes.remove(number - 1));
    label_entries(reader, part, &routes);
    let name = match (symmetric, switches.is_some()) {
        (true, false) => "symmetric rates",
        (true, true) => "symmetric rates with indicators",
        (false, false) => "asymmetric rates",
        (false, true) => "asymmetric rates with indicators",
    };
    if !symmetric && switches.is_some() {
        let message = "as a prior, this model allows only routes that lead from every state to every other";
        let help = "BEAST means to, but rounding lets other routes pass, so it switches on somewhat fewer rates";
        reader.problems.push(Problem::warning(node.span(), message).with_help(help));
    }
    let demand = format!("the demand that {} connect all states", node.label());
    let connected = Some(reader.add_term(node, demand, Term::density(Connected(model.clone()))));
    Ok(Object::Substitution(NamedSubstitution { connected, ..named(name, alphabet, model) }))
}

pub fn site_model(reader: &mut Reader, node: &Node) -> Read<Object> {
    let NamedSubstitution { name, alphabet, model, .. } = node.part("substitutionModel").unwrap_or(node).one()?;
    let mut model = SiteModel { substitution: model, rate: None, gamma: None, by_means: false, invariant: None };
    if let Some(part) =
        ["relativeRate", "mutationRate", "substitutionRate"].into_iter().find_map(|name| node.part(name))
    {
        let [rate] = reader.numbers(part, NOT_NEGATIVE)?;
        model.rate = Some((rate, part.or("weight", Positive(1.0))?.0));
    }
    if let Some(part) = node.part("gammaShape") {
        model.by_means = part.choice("discretization", &[("equal", false), ("mean", true)])? == Some(true);
        let count = part.count("gammaCategories", 1..=MAX_GAMMA_CATEGORIES)?;
        let count = count.ok_or_else(|| part.missing("the attribute `gammaCategories`"))?;
        model.gamma = Some((reader.numbers::<1>(part, NOT_NEGATIVE)?[0], count));
    }
    model.invariant = reader.maybe_number(node, "proportionInvariant", UNIT)?;
    let gamma = model.gamma.map_or(String::new(), |(_, count)| format!(", {count} gamma categories"));
    reader.describe(node, format_args!("{name}{gamma}{}", model.invariant.map_or("", |_| ", invariant sites")));
    Ok(Object::SiteModel(NamedSiteModel { alphabet, model }))
}
