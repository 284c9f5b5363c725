//! An analysis of five taxa for each kind of clock, for sampled dates, and for the operators on numbers.

use crate::support::replaced;

/// What takes the places in `five-taxa.xml`, and the means of some columns under the prior.
#[derive(Clone, Default)]
pub struct Case {
    pub leaves: String,
    pub model: String,
    pub operators: String,
    pub priors: String,
    pub means: Vec<(&'static str, f64)>,
}

fn named(id: &str) -> String {
    format!(r#"<parameter idref="{id}"/>"#)
}

/// An element around a parameter. `opening` is its name and its attributes.
pub fn on(opening: &str, id: &str) -> String {
    format!("<{opening}>{}</{}>", named(id), opening.split(' ').next().unwrap())
}

const SCALE: &str = r#"scaleOperator scaleFactor="0.5" weight="2""#;

impl Case {
    pub fn xml(&self) -> String {
        let columns: String = self.means.iter().filter(|mean| mean.0 != "tipRate").map(|mean| named(mean.0)).collect();
        let places = [
            ("LEAVES", &self.leaves[..]),
            ("MODEL", &self.model),
            ("OPERATORS", &self.operators),
            ("PRIORS", &self.priors),
            ("COLUMNS", &columns),
        ];
        replaced(include_str!("five-taxa.xml"), &places)
    }

    /// Frees a number, under a gamma prior of shape 4 with this mean.
    fn with_number(mut self, id: &'static str, mean: f64) -> Self {
        self.operators += &on(SCALE, id);
        self.priors += &on(&format!(r#"gammaPrior shape="4" scale="{}""#, mean / 4.0), id);
        self.means.push((id, mean));
        self
    }

    /// Samples the dates of `b`, which zero cuts short; `c`; `d`, by a prior alone; and `e`, which zero pins.
    pub fn with_dates(mut self) -> Self {
        for tip in ["b", "c", "d", "e"] {
            self.leaves += &format!(r#"<leafHeight taxon="{tip}"><parameter id="age.{tip}"/></leafHeight>"#);
        }
        self.operators += &on(r#"uniformOperator weight="1""#, "age.b");
        self.operators += &on(r#"randomWalkOperator windowSize="1" weight="1""#, "age.c");
        self.operators += &on(r#"uniformOperator weight="3""#, "age.d");
        self.operators += &on(r#"uniformOperator weight="1""#, "age.e");
        self.priors += &on(r#"exponentialPrior mean="0.6""#, "age.d");
        self.means.extend([("age.b", 0.1), ("age.c", 0.6), ("age.d", 0.6)]);
        self
    }
}

pub fn strict() -> Case {
    Case {
        model: format!(r#"<strictClockBranchRates id="clock">{}</strictClockBranchRates>"#, on("rate", "rate")),
        ..Case::default()
    }
}

/// An uncorrelated clock. `spread` names the family's second argument, if it has one.
pub fn uncorrelated(family: &str, spread: Option<(&str, f64)>, is_continuous: bool) -> Case {
    let (element, part, operator) = match is_continuous {
        true => ("continuousBranchRates", "rateQuantiles", r#"uniformOperator weight="8""#),
        false => ("discretizedBranchRates", "rateCategories", r#"uniformIntegerOperator weight="8""#),
    };
    let second = spread.map(|(name, mean)| format!(r#"<{name}><parameter id="spread" value="{mean}"/></{name}>"#));
    let model = format!(
        r#"<{element} id="clock"><treeModel idref="tree"/>
        <distribution><{family}DistributionModel>{}{}</{family}DistributionModel></distribution>
        <{part}><parameter id="branches"/></{part}></{element}>"#,
        on("mean", "rate"),
        second.unwrap_or_default(),
    );
    let means = if is_continuous { vec![("tipRate", 0.12)] } else { vec![] };
    let case = Case { model, operators: on(operator, "branches"), means, ..Case::default() };
    spread.into_iter().fold(case, |case, (_, mean)| case.with_number("spread", mean))
}

pub fn random_local(by_sum: bool) -> Case {
    let model = format!(
        r#"<randomLocalClockModel id="clock" ratesAreMultipliers="{by_sum}"><treeModel idref="tree"/>
        <rates><parameter id="relative"/></rates><rateIndicator><parameter id="changes"/></rateIndicator>{}
        </randomLocalClockModel>
        <sumStatistic id="count">{}</sumStatistic><sumStatistic id="total">{}</sumStatistic>"#,
        on("clockRate", "rate"),
        named("changes"),
        named("relative"),
    );
    // The number of changes is Poisson beyond one, times the ways to choose that many of eight unless `by_sum`.
    let factorial = |count: u32| (1..=count).map(f64::from).product::<f64>();
    let weight = |on: u32| {
        let ways = if by_sum { 1.0 } else { 1.0 / (factorial(on) * factorial(8 - on)) };
        0.7f64.powi(on as i32) / factorial(on - 1) * ways
    };
    let count = (1..=8).map(|on| f64::from(on) * weight(on)).sum::<f64>() / (1..=8).map(weight).sum::<f64>();
    Case {
        model,
        operators: on(&format!(r#"bitFlipOperator weight="8" usesPriorOnSum="{by_sum}""#), "changes")
            + &on(r#"randomWalkOperator windowSize="1" weight="8""#, "relative"),
        priors: on(r#"poissonPrior mean="0.7" offset="1""#, "count")
            + &on(r#"gammaPrior shape="2" scale="0.5""#, "relative"),
        means: vec![("count", count), ("total", 8.0)],
        ..Case::default()
    }
}

/// With these parts, of which one has the rate `local`.
pub fn fixed_local(parts: &str) -> Case {
    let model = format!(
        r#"<parameter id="local" value="0.3"/>
        <localClockModel id="clock"><treeModel idref="tree"/>{}{parts}</localClockModel>"#,
        on("rate", "rate")
    );
    Case { model, ..Case::default() }.with_number("local", 0.3)
}

/// A clade's clock under the reference prior on its branches, and a tip's under a gamma prior.
pub fn clade_clock() -> Case {
    let mut case = fixed_local(
        r#"<clade includeStem="true"><parameter id="inner" value="0.2"/><taxa idref="ab"/></clade>
        <externalBranches><parameter idref="local"/><taxon idref="c"/></externalBranches>"#,
    );
    case.operators += &on(SCALE, "inner");
    case.priors += &format!(
        r#"<ctmcScalePrior>{}<taxa idref="abc"/><treeModel idref="tree"/></ctmcScalePrior>"#,
        on("ctmcScale", "inner")
    );
    case
}

/// Numbers that only their priors read, under whole exchanges and the two kinds of block.
pub fn blocks() -> Case {
    let mut case = strict();
    case.model += r#"<parameter id="negative" value="-1"/><parameter id="share" value="0.5"/>
        <parameter id="first" value="1"/><parameter id="second" value="2"/>
        <compoundParameter id="pair"><parameter idref="first"/><parameter idref="second"/></compoundParameter>
        <parameter id="some" value="1" lower="1"/><parameter id="others" value="5" lower="1"/>
        <compoundParameter id="groups"><parameter idref="some"/><parameter idref="others"/></compoundParameter>
        <parameter id="open" value="1"/><parameter id="shut" value="0.25"/>
        <compoundParameter id="masked"><parameter idref="open"/><parameter idref="shut"/></compoundParameter>
        <normalPrior id="normal" mean="0" stdev="1"><parameter idref="masked"/></normalPrior>"#;
    case.operators += &format!(
        r#"<adaptableVarianceMultivariateNormalOperator weight="12" scaleFactor="1" initial="9" beta="0.05" coefficient="1">
        {}{}{}</adaptableVarianceMultivariateNormalOperator>{}
        <hamiltonianMonteCarloOperator weight="3" stepSize="0.1"><gradient><prior idref="normal"/></gradient>
        {}<mask><parameter value="1 0"/></mask></hamiltonianMonteCarloOperator>"#,
        on(r#"transform type="log""#, "negative"),
        on(r#"transform type="logit""#, "share"),
        on(r#"transform type="logConstrainedSum" sum="6""#, "pair"),
        on(r#"deltaExchange delta="2" integer="true" weight="3""#, "groups"),
        on(r#"signTransform start="1" end="1""#, "masked"),
    );
    case.priors += &(on(r#"normalPrior mean="0" stdev="1""#, "negative")
        + &on(r#"dirichletPrior alpha="1 2" sumsTo="6""#, "pair")
        + r#"<prior idref="normal"/>"#);
    let half_normal = (2.0 / std::f64::consts::PI).sqrt();
    case.means = vec![
        ("negative", -half_normal),
        ("share", 0.5),
        ("first", 2.0),
        ("some", 3.0),
        ("open", half_normal),
        ("shut", 0.25),
    ];
    case
}

pub fn all() -> Vec<Case> {
    vec![
        strict().with_dates(),
        uncorrelated("gamma", Some(("shape", 2.0)), false).with_dates(),
        uncorrelated("exponential", None, false),
        uncorrelated("logNormal", Some(("stdev", 0.1)), true).with_dates(),
        uncorrelated("gamma", Some(("shape", 2.0)), true),
        random_local(true).with_dates(),
        random_local(false),
        clade_clock(),
        blocks(),
    ]
}
