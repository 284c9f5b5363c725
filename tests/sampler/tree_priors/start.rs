//! A start that the tree prior allows.

use ferine::model::*;
use ferine::sampler::operators::{Kind, ScaleMode};
use ferine::sampler::start::initialise;

use super::*;
use crate::support::*;

#[test]
fn a_sampled_origin_starts_above_the_root() {
    let mut model = Model::default();
    let tree = model.state_mut().add_tree(Tree::ladder(&tips([0.0, 40.0, 90.0])));
    let [birth, death, sampling, origin] = positive(&mut model, &[1.0; 4])[..] else { unreachable!() };
    let process = SerialProcess { rates: SerialRates::Plain([birth, death, sampling]), origin, final_sample: None };
    model.factor("", Term::density(SerialBirthDeath::new(tree, process)));
    model.prior("", Family::Uniform(0.0, 95.0), Statistic::Parameter(entries(&[origin])));
    assert!(initialise(&mut model.clone(), &[], &[], &mut rng(1)).is_err());
    initialise(&mut model, &[], &[adaptive(1.0, Kind::Scale(entries(&[origin]), ScaleMode::One))], &mut rng(1))
        .unwrap();
    assert_eq!(model.state()[origin], 93.0);
}
