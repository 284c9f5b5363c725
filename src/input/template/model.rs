//! The tree, its prior and the clock, and the lists that every parameter joins.

use super::{Clock, ModelOptions, TreePrior};

/// The standard deviation of the log of a population size or a birth rate: 95% lies within a factor of 50.
const LOG_SPREAD: f64 = 2.0;

/// The prior's mean number of e-foldings of a population within the time scale.
const GROWTH: f64 = 5.0;

pub(super) const UNIFORM: &str = r#"uniformPrior lower="0.0" upper="1.0""#;

const SPREAD_PRIOR: &str = r#"<!-- ucld.stdev is a rate, like ucld.mean. Their ratio is exponential with mean 1. -->
        <distributionLikelihood id="ucld.stdev.prior">
          <distribution>
            <exponentialDistributionModel><mean><parameter idref="ucld.mean"/></mean></exponentialDistributionModel>
          </distribution>
          <data><parameter idref="ucld.stdev"/></data>
        </distributionLikelihood>"#;

/// The magnitudes that priors and starting values are set by.
pub(super) struct Scale {
    time: f64,
    rate: f64,
    fixed_rate: bool,
    dated: bool,
    pub(super) account: String,
}

impl Scale {
    /// From the span of the dates, the mean distance between sequences, and any rate that the user fixed.
    pub(super) fn new(span: f64, diversity: f64, rate: Option<f64>) -> Self {
        let dated = span > 0.0;
        let fixed = rate.or((!dated).then_some(1.0));
        let (time, source) = match fixed.map(|rate| diversity / rate) {
            Some(time) if rate.is_none() => (
                time,
                "the mean distance between sequences.\nWith no range of dates, the rate is 1 and times are substitutions per site",
            ),
            Some(time) if time > span => (time, "the mean distance between sequences over the fixed rate"),
            _ => (span, "the span of the dates"),
        };
        let time = rounded(time);
        let account = format!("The priors' time scale is T = {time:?}, {source}.");
        Self {
            time,
            rate: fixed.unwrap_or(rounded(diversity / time / 2.0)),
            fixed_rate: fixed.is_some(),
            dated,
            account,
        }
    }
}

/// To three significant figures.
fn rounded(number: f64) -> f64 {
    format!("{number:.2e}").parse().unwrap_or(number)
}

/// The values that a parameter can take, which decide its operator and its working prior.
#[derive(Clone, Copy)]
pub(super) enum Range {
    Positive,
    /// Any number, with a step that suits it.
    Real(f64),
    Unit,
    Frequencies,
    ExchangeRates,
}

/// The kinds of tree prior differ only in these names.
#[derive(Clone, Copy)]
pub(super) struct TreePriorNames {
    pub(super) element: &'static str,
    pub(super) id: &'static str,
    /// Each parameter's enclosing element, and its id after the model's.
    pub(super) parameters: &'static [(&'static str, &'static str)],
    /// `coalescent` or `speciation`.
    pub(super) density: &'static str,
}

impl TreePriorNames {
    fn of(prior: TreePrior) -> Self {
        const SIZE: (&str, &str) = ("populationSize", "popSize");
        let (element, id, parameters, density): (_, _, &[_], _) = match prior {
            TreePrior::Constant => ("constantSize", "constant", &[SIZE], "coalescent"),
            TreePrior::Exponential => {
                ("exponentialGrowth", "exponential", &[SIZE, ("growthRate", "growthRate")], "coalescent")
            }
            TreePrior::Yule => ("yuleModel", "yule", &[("birthRate", "birthRate")], "speciation"),
            TreePrior::BirthDeath => (
                "birthDeathModel",
                "birthDeath",
                &[("birthMinusDeathRate", "meanGrowthRate"), ("relativeDeathRate", "relativeDeathRate")],
                "speciation",
            ),
        };
        Self { element, id, parameters, density }
    }

    /// The model and the tree's density under it, with `suffix` on both ids, around the parameters' markup.
    pub(super) fn markup(self, suffix: &str, parameters: &[String]) -> String {
        let Self { element, id, density, .. } = self;
        let tree = if density == "coalescent" { "populationTree" } else { "speciesTree" };
        let parameters = self.parameters.iter().zip(parameters);
        let parameters: String =
            parameters.map(|((part, _), markup)| format!("    <{part}>{markup}</{part}>\n")).collect();
        format!(
            r#"  <{element} id="{id}{suffix}" units="years">
{parameters}  </{element}>
  <{density}Likelihood id="{density}{suffix}">
    <model><{element} idref="{id}{suffix}"/></model>
    <{tree}><treeModel idref="treeModel"/></{tree}>
  </{density}Likelihood>
"#
        )
    }
}

/// A model's markup, in the pieces that the chains need.
pub(super) struct Model {
    pub(super) elements: String,
    pub(super) operators: Vec<String>,
    pub(super) priors: Vec<String>,
    pub(super) columns: Vec<String>,
    /// Each sampled parameter's id and range.
    pub(super) sampled: Vec<(String, Range)>,
    pub(super) tree_prior: TreePriorNames,
    /// A reference to the clock.
    pub(super) clock: &'static str,
    /// The id of the clock's mean rate.
    pub(super) rate: &'static str,
}

pub(super) fn reference(element: &str, id: &str) -> String {
    format!(r#"<{element} idref="{id}"/>"#)
}

impl Model {
    pub(super) fn new(options: &ModelOptions, scale: &Scale, sites: usize) -> Self {
        let (clock, rate) = match options.clock {
            Clock::Strict => (r#"<strictClockBranchRates idref="branchRates"/>"#, "clock.rate"),
            Clock::Relaxed => (r#"<discretizedBranchRates idref="branchRates"/>"#, "ucld.mean"),
        };
        let mut model = Self {
            elements: String::new(),
            operators: Vec::new(),
            priors: Vec::new(),
            columns: Vec::new(),
            sampled: Vec::new(),
            tree_prior: TreePriorNames::of(options.tree_prior),
            clock,
            rate,
        };
        model.tree(scale);
        model.tree_prior(scale.time);
        model.clock(options.clock, scale);
        model.sites(options, sites);
        model
    }

    /// Gives a parameter an operator, a column and a prior (an element with its attributes), and returns its markup.
    pub(super) fn sample(&mut self, id: &str, start: f64, range: Range, prior: Option<&str>) -> String {
        let parameter = reference("parameter", id);
        let around = |tag: &str| format!("<{tag}>{parameter}</{}>", tag.split(' ').next().unwrap_or(tag));
        let (bounds, operator) = match range {
            Range::Positive => (r#" lower="0.0""#, r#"scaleOperator scaleFactor="0.75""#.to_owned()),
            Range::Real(step) => ("", format!(r#"randomWalkOperator windowSize="{step:?}""#)),
            Range::Unit => (
                r#" lower="0.0" upper="1.0""#,
                r#"randomWalkOperator windowSize="0.75" boundaryCondition="logit""#.into(),
            ),
            Range::Frequencies => (r#" dimension="4" lower="0.0" upper="1.0""#, r#"deltaExchange delta="0.01""#.into()),
            Range::ExchangeRates => (r#" dimension="6" lower="0.0""#, r#"deltaExchange delta="0.05""#.into()),
        };
        self.operators.push(around(&format!(r#"{operator} weight="3""#)));
        self.priors.extend(prior.map(around));
        self.columns.push(parameter);
        self.sampled.push((id.to_owned(), range));
        format!(r#"<parameter id="{id}" value="{start:?}"{bounds}/>"#)
    }

    fn tree(&mut self, &Scale { time, dated, .. }: &Scale) {
        self.elements += &format!(
            r#"
  <!-- The chain starts from a random tree. The parameters in the tree model let operators move its node heights. -->
  <constantSize id="initialDemo" units="years">
    <populationSize><parameter id="initialDemo.popSize" value="{time:?}"/></populationSize>
  </constantSize>
  <coalescentSimulator id="startingTree">
    <taxa idref="taxa"/>
    <constantSize idref="initialDemo"/>
  </coalescentSimulator>
  <treeModel id="treeModel">
    <coalescentTree idref="startingTree"/>
    <rootHeight><parameter id="treeModel.rootHeight"/></rootHeight>
    <nodeHeights internalNodes="true"><parameter id="treeModel.internalNodeHeights"/></nodeHeights>
    <nodeHeights internalNodes="true" rootNode="true"><parameter id="treeModel.allInternalNodeHeights"/></nodeHeights>
  </treeModel>
  <treeLengthStatistic id="treeLength"><treeModel idref="treeModel"/></treeLengthStatistic>
"#
        );
        self.columns.push(reference("parameter", "treeModel.rootHeight"));
        if dated {
            self.elements += "  <tmrcaStatistic id=\"age(root)\" absolute=\"true\"><treeModel idref=\"treeModel\"/></tmrcaStatistic>\n";
            self.columns.push(reference("tmrcaStatistic", "age(root)"));
        }
        self.columns.push(reference("treeLengthStatistic", "treeLength"));
        let (tree, step) = (reference("treeModel", "treeModel"), rounded(time / 10.0));
        self.operators.extend([
            format!(r#"<subtreeLeap size="{step:?}" weight="30">{tree}</subtreeLeap>"#),
            format!(r#"<narrowExchange weight="15">{tree}</narrowExchange>"#),
            format!(r#"<wideExchange weight="3">{tree}</wideExchange>"#),
            format!(r#"<wilsonBalding weight="3">{tree}</wilsonBalding>"#),
            r#"<scaleOperator scaleFactor="0.75" weight="3"><parameter idref="treeModel.rootHeight"/></scaleOperator>"#
                .into(),
            r#"<uniformOperator weight="30"><parameter idref="treeModel.internalNodeHeights"/></uniformOperator>"#
                .into(),
        ]);
    }

    fn tree_prior(&mut self, time: f64) {
        let names = self.tree_prior;
        let around =
            |median: f64| format!(r#"logNormalPrior mu="{:.3}" sigma="{LOG_SPREAD:?}" offset="0.0""#, median.ln());
        let (mut parameters, per_time) = (Vec::new(), rounded(1.0 / time));
        for (_, name) in names.parameters {
            let (start, range, prior, rule) = match *name {
                "popSize" => (
                    time,
                    Range::Positive,
                    around(time),
                    "Individuals times generation time: median T, 95% within a factor of 50".into(),
                ),
                "growthRate" => {
                    let prior = format!(r#"laplacePrior mean="0.0" scale="{:?}""#, rounded(GROWTH / time));
                    (
                        0.0,
                        Range::Real(per_time),
                        prior,
                        format!("Growth or decline, with a mean magnitude of {GROWTH} / T"),
                    )
                }
                "relativeDeathRate" => (0.5, Range::Unit, UNIFORM.into(), "Extinction over speciation".into()),
                _ => (
                    per_time,
                    Range::Positive,
                    around(1.0 / time),
                    "Net speciation: median 1 / T, 95% within a factor of 50".into(),
                ),
            };
            self.priors.push(format!("<!-- {rule}. -->"));
            parameters.push(self.sample(&format!("{}.{name}", names.id), start, range, Some(&prior)));
        }
        self.elements += &format!("\n  <!-- The prior on the tree. -->\n{}", names.markup("", &parameters));
        self.priors.push(reference(&format!("{}Likelihood", names.density), names.density));
    }

    fn clock(&mut self, clock: Clock, &Scale { rate, fixed_rate, dated, .. }: &Scale) {
        let (id, tree, rates) = (self.rate, reference("treeModel", "treeModel"), self.clock);
        let (parameter, heights) =
            (reference("parameter", id), reference("parameter", "treeModel.allInternalNodeHeights"));
        let mean = if fixed_rate {
            self.columns.push(parameter);
            // With dated tips, this operator lets BEAST put a node below its child.
            if !dated {
                self.operators.push(format!(r#"<scaleOperator scaleFactor="0.75" scaleAll="true" ignoreBounds="true" weight="3">{heights}</scaleOperator>"#));
            }
            format!(r#"<parameter id="{id}" value="{rate:?}"/>"#)
        } else {
            self.priors.extend([
                "<!-- Given the tree, rate times tree length is gamma(1/2, 1), whatever the unit of time. -->".into(),
                format!("<ctmcScalePrior><ctmcScale>{parameter}</ctmcScale>{tree}</ctmcScalePrior>"),
            ]);
            self.operators.push(format!(
                "<upDownOperator scaleFactor=\"0.75\" weight=\"3\">\n      <up>{heights}</up>\n      <down>{parameter}</down>\n    </upDownOperator>"
            ));
            self.sample(id, rate, Range::Positive, None)
        };
        let fixed = if fixed_rate { " No operator moves it, so it is fixed." } else { "" };
        let statistic = |name: &str, mode: &str| {
            format!(
                "  <rateStatistic id=\"{name}\" name=\"{name}\" mode=\"{mode}\" internal=\"true\" external=\"true\">\n    {tree}\n    {rates}\n  </rateStatistic>\n"
            )
        };
        self.elements += &format!("\n  <!-- {id} is in substitutions per site and unit of time.{fixed} -->\n");
        if clock == Clock::Strict {
            self.elements += &format!(
                "  <strictClockBranchRates id=\"branchRates\">\n    <rate>{mean}</rate>\n  </strictClockBranchRates>\n"
            );
        } else {
            let spread = self.sample("ucld.stdev", rounded(rate / 3.0), Range::Positive, None);
            self.elements += &format!(
                r#"  <!-- Each branch's category picks its rate among the quantiles of a lognormal distribution. -->
  <discretizedBranchRates id="branchRates">
    {tree}
    <distribution>
      <logNormalDistributionModel meanInRealSpace="true">
        <mean>{mean}</mean>
        <stdev>{spread}</stdev>
      </logNormalDistributionModel>
    </distribution>
    <rateCategories><parameter id="branchRates.categories"/></rateCategories>
  </discretizedBranchRates>
"#
            );
            self.elements += &statistic("coefficientOfVariation", "coefficientOfVariation");
            self.columns.push(reference("rateStatistic", "coefficientOfVariation"));
            self.priors.push(SPREAD_PRIOR.into());
            let categories = reference("parameter", "branchRates.categories");
            self.operators.extend([
                format!(r#"<swapOperator size="1" weight="10" autoOptimize="false">{categories}</swapOperator>"#),
                format!(r#"<uniformIntegerOperator weight="10">{categories}</uniformIntegerOperator>"#),
            ]);
        }
        self.elements += &statistic("meanRate", "mean");
        self.columns.push(reference("rateStatistic", "meanRate"));
        self.priors.push(rates.into());
    }
}
