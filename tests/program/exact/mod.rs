//! Analyses of three or four taxa whose marginal likelihoods are found by integration, with no code of the program's.

mod integral;

use self::integral::{Genealogy, Point, log_marginal_likelihood};

/// A number that a chain moves.
#[derive(Clone, Copy, PartialEq)]
pub enum Free {
    Positive(&'static str),
    Signed(&'static str),
    Frequencies,
}

/// An analysis under F81.
pub struct Case {
    /// The tips' heights.
    pub heights: &'static [f64],
    /// Columns of the alignment, each with its count.
    pub columns: &'static [(&'static str, usize)],
    pub free: &'static [Free],
    /// The elements of the prior, which may name `coalescent`, `growing`, `yule`, `tmrca` and `monophyly`.
    pub prior: &'static str,
    pub is_relaxed: bool,
    /// Sets the free numbers of a point from a source of positive ones, and returns the prior's density there.
    density: fn(&mut Point, &Genealogy, &mut dyn FnMut() -> f64) -> f64,
    /// The integral of that density, where it reaches too far to be found in the same way.
    mass: Option<f64>,
}

const THREE: &[(&str, usize)] = &[("AAA", 7), ("CCC", 3), ("GGG", 2), ("AAG", 2), ("TTC", 1), ("CAC", 1), ("ACG", 1)];
const FOUR: &[(&str, usize)] = &[("AAAA", 5), ("CCCC", 4), ("GGTT", 1), ("AAAG", 2), ("TCTT", 1), ("CACA", 1)];

/// So many sites that saturation stays negligible under a prior that puts all but 1e-99 of its mass there.
const LONG: &[(&str, usize)] = &[("AAA", 70), ("CCC", 70), ("AAG", 12), ("CAC", 5), ("GTT", 4)];

pub const FREQUENCIES: Case = Case {
    heights: &[0.0, 0.5, 0.2],
    columns: THREE,
    free: &[Free::Frequencies],
    prior: r#"<dirichletPrior alpha="2.0" sumsTo="1.0"><parameter idref="frequencies"/></dirichletPrior>
        <coalescentLikelihood idref="coalescent"/>"#,
    is_relaxed: false,
    density: |point, tree, next| {
        let gammas = [next(), next(), next(), next()];
        point.frequencies = gammas.map(|gamma| gamma / gammas.iter().sum::<f64>());
        gammas.iter().map(|gamma| gamma * (-gamma).exp()).product::<f64>() * tree.coalescent(1.0, 0.0)
    },
    mass: Some(1.0),
};

pub const YULE: Case = Case {
    heights: &[0.0; 4],
    columns: FOUR,
    free: &[Free::Positive("birth")],
    prior: r#"<gammaPrior shape="3.0" scale="0.5"><parameter idref="birth"/></gammaPrior>
        <speciationLikelihood idref="yule"/>"#,
    density: |_, tree, next| {
        let birth = next();
        birth * birth * (-2.0 * birth).exp() * tree.yule(birth)
    },
    mass: None,
    ..FREQUENCIES
};

/// With a monophyly constraint, and a rate whose bound cuts its prior.
pub const CALIBRATION: Case = Case {
    free: &[Free::Positive("birth"), Free::Positive("rate")],
    prior: r#"<gammaPrior shape="3.0" scale="0.5"><parameter idref="birth"/></gammaPrior>
        <exponentialPrior mean="0.5"><parameter idref="rate"/></exponentialPrior>
        <uniformPrior lower="0.0" upper="0.4"><parameter idref="rate"/></uniformPrior>
        <booleanLikelihood><monophylyStatistic idref="monophyly"/></booleanLikelihood>
        <gammaPrior shape="2.0" scale="0.3" offset="0.7"><statistic idref="tmrca"/></gammaPrior>
        <speciationLikelihood idref="yule"/>"#,
    density: |point, tree, next| {
        let (odds, excess) = (next(), tree.first_pair().map_or(0.0, |height| (height - 0.7).max(0.0)));
        point.rate = 0.4 * odds / (1.0 + odds);
        let rate = (-2.0 * point.rate).exp() / (1.0 + odds).powi(2);
        rate * excess * (-excess / 0.3).exp() * (YULE.density)(point, tree, next)
    },
    ..YULE
};

/// A growth rate of either sign. Lineages never meet under about a fifth of its prior.
pub const GROWTH: Case = Case {
    free: &[Free::Signed("growth")],
    prior: r#"<laplacePrior mean="0.0" scale="1.0"><parameter idref="growth"/></laplacePrior>
        <coalescentLikelihood idref="growing"/>"#,
    density: |_, tree, next| {
        let odds = next();
        0.5 * odds.min(1.0 / odds) / odds * tree.coalescent(1.0, odds.ln())
    },
    mass: None,
    ..FREQUENCIES
};

pub const VAST_UNIFORM: Case = Case {
    columns: LONG,
    free: &[Free::Positive("size")],
    prior: r#"<uniformPrior lower="0.0" upper="1e100"><parameter idref="size"/></uniformPrior>
        <coalescentLikelihood idref="coalescent"/>"#,
    density: |_, tree, next| tree.coalescent(next(), 0.0),
    mass: Some(1e100),
    ..FREQUENCIES
};

pub const VAGUE_GAMMA: Case = Case {
    heights: &[0.0; 3],
    free: &[Free::Positive("size")],
    prior: r#"<gammaPrior shape="0.001" scale="1000"><parameter idref="size"/></gammaPrior>
        <coalescentLikelihood idref="coalescent"/>"#,
    density: |_, tree, next| {
        let size = next();
        (size / 1e3).powf(0.001) / size * (-size / 1e3).exp() * tree.coalescent(size, 0.0)
    },
    // Γ(0.001)
    mass: Some(999.423_772_484_595),
    ..FREQUENCIES
};

/// No data, under a relaxed clock.
pub const MISSING: Case = Case {
    heights: &[0.0, 0.5, 0.2, 0.0],
    columns: &[("????", 3), ("-N?-", 2)],
    free: &[Free::Positive("size"), Free::Positive("rate"), Free::Positive("spread")],
    prior: r#"<logNormalPrior mu="0.0" sigma="0.5"><parameter idref="size"/></logNormalPrior>
        <ctmcScalePrior><ctmcScale><parameter idref="rate"/></ctmcScale><treeModel idref="tree"/></ctmcScalePrior>
        <exponentialPrior mean="0.3"><parameter idref="spread"/></exponentialPrior>
        <coalescentLikelihood idref="coalescent"/>"#,
    is_relaxed: true,
    ..FREQUENCIES
};

/// Too few sites to outweigh the prior, which leaves the sequences independent.
pub const SATURATED: Case = Case { columns: THREE, ..VAST_UNIFORM };

impl Case {
    /// The log marginal likelihood, to about 0.005.
    pub fn exact(&self) -> f64 {
        let letters: usize = self.columns.iter().map(|(column, count)| column.len() * count).sum();
        match self.mass {
            _ if self.is_relaxed => 0.0,
            Some(1e100) if self.columns == THREE => letters as f64 * f64::ln(0.25),
            _ => log_marginal_likelihood(self),
        }
    }

    /// The file, with a chain that logs to `out.log`, and with some further blocks after it.
    pub fn xml(&self, chain_length: u64, blocks: &str) -> String {
        let names = || "abcd".chars().zip(self.heights).enumerate();
        let taxon = |(_, (name, height))| {
            format!(r#"<taxon id="{name}"><date value="{height}" direction="backwards" units="years"/></taxon>"#)
        };
        let sequence = |(row, (name, _)): (usize, (char, _))| {
            let letters: String = self.columns.iter().map(|(column, count)| column[row..=row].repeat(*count)).collect();
            format!(r#"<sequence><taxon idref="{name}"/>{letters}</sequence>"#)
        };
        let operator = |free: &Free| match free {
            Free::Positive(id) => {
                format!(r#"<scaleOperator scaleFactor="0.5" weight="1"><parameter idref="{id}"/></scaleOperator>"#)
            }
            Free::Signed(id) => format!(
                r#"<randomWalkOperator windowSize="1" weight="1"><parameter idref="{id}"/></randomWalkOperator>"#
            ),
            Free::Frequencies => {
                r#"<deltaExchange delta="0.1" weight="1"><parameter idref="frequencies"/></deltaExchange>"#.into()
            }
        };
        let categories =
            r#"<uniformIntegerOperator weight="2"><parameter idref="categories"/></uniformIntegerOperator>"#;
        let operators = self.free.iter().map(operator).chain(self.is_relaxed.then(|| categories.into()));
        [
            ("TAXA", &*names().map(taxon).collect::<String>()),
            ("SEQUENCES", &names().map(sequence).collect::<String>()),
            ("CLOCK", self.clock()),
            ("OPERATORS", &operators.collect::<String>()),
            ("LENGTH", &chain_length.to_string()),
            ("PRIOR", self.prior),
            ("BLOCKS", blocks),
        ]
        .iter()
        .fold(include_str!("template.xml").to_owned(), |xml, (mark, text)| xml.replace(&format!("@{mark}@"), text))
    }

    /// A reference to the clock.
    pub fn clock(&self) -> &'static str {
        if self.is_relaxed {
            r#"<discretizedBranchRates idref="relaxed"/>"#
        } else {
            r#"<strictClockBranchRates idref="strict"/>"#
        }
    }
}
