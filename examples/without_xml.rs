//! Dates four sequences under HKY, a fixed clock and a coalescent: `cargo run --example without_xml`.

use ferine::{
    data::{
        alignment::{Alignment, nucleotide},
        patterns::Patterns,
        tree::{Tip, Tree},
    },
    model::{
        Clock, Coalescent, Demography, Entry, Exchanges, Family, Model, SiteModel, Statistic, Substitution, Term,
        TreeLikelihood,
    },
    sampler::{
        Chain, Operator, Rng, Start, Tuning,
        operators::{Kind, ScaleMode},
        start::{self, StartingTree},
    },
};
use rand::SeedableRng;

const SEQUENCES: [(&str, &str); 4] = [
    ("a", "ACGTACGTACGTACGTACGTACGT"),
    ("b", "ACGTACGTACGTACGTACGTACGC"),
    ("c", "ACGTATGTACGTACATACGTACGT"),
    ("d", "ACGTATGTACGCACATACGTACGT"),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let tips = SEQUENCES.map(|(name, _)| Tip { name: name.into(), height: 0.0 });
    let rows = SEQUENCES.map(|(_, letters)| letters.bytes().filter_map(nucleotide).collect());
    let alignment = Alignment { taxa: SEQUENCES.map(|(name, _)| name.into()).into(), rows: rows.into() };

    // The state: a tree, and numbers. A number that no operator names is a constant.
    let mut model = Model::default();
    let state = model.state_mut();
    let tree = state.add_tree(Tree::ladder(&tips));
    let [size, mean_size, rate, kappa, quarter] = [5.0, 10.0, 0.01, 4.0, 0.25].map(|value| state.add_value(value));
    state.restrict(size, 0.0, f64::INFINITY);

    // The target: a product of terms.
    let clock = model.add_clock(Clock::Strict(rate));
    let sites = SiteModel::new(Substitution { exchanges: Exchanges::Hky(kappa), frequencies: [quarter; 4] });
    let mut likelihood = TreeLikelihood::new(model.state(), tree, clock);
    likelihood.add_partition(model.state(), &Patterns::new(&alignment, 0..alignment.site_count()), sites)?;
    let demography = Demography { size, growth: None, half_time: None };
    let sampled = vec![Entry::Value(size)];
    let terms = [
        ("likelihood", Term::TreeLikelihood(likelihood)),
        ("coalescent", Term::density(Coalescent::new(tree, demography))),
        ("size", Term::Prior(Family::Exponential(mean_size).into(), vec![Statistic::Parameter(sampled.clone())])),
    ]
    .map(|(name, term)| model.add_term(name, term));
    model.set_target(&terms);

    // Operators say what can move, and the default sampler chooses how.
    let kinds = [("size", Kind::Scale(sampled, ScaleMode::One)), ("tree", Kind::SubtreeLeap(tree))];
    let operators = kinds.map(|(name, kind)| Operator::new(name, 1.0, kind, Some(Tuning::new(1.0, None))));
    let (recipe, mut rng) =
        (StartingTree::Coalescent { subtrees: Vec::new(), tips: tips.into(), demography }, Rng::seed_from_u64(1));
    start::initialise(&mut model, &[(tree, recipe)], &operators, &mut rng)?;
    let mut chain = Chain::new(model, operators.into(), rng).with_own_moves(Start::Drawn);

    let heights = (0..1000).map(|_| {
        chain.advance(100);
        chain.model().state().get(Entry::Root(tree))
    });
    println!("The root's mean height is {:.1}.", heights.skip(100).sum::<f64>() / 900.0);
    Ok(())
}
