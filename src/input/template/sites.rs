//! Partitions, their substitution and site models, and the likelihood.

use super::{
    Codons, ModelOptions, Substitution,
    model::{Model, Range, UNIFORM, reference},
};

const KAPPA_PRIOR: &str = r#"logNormalPrior mu="1.0" sigma="1.25" offset="0.0""#;
const SHAPE_PRIOR: &str = r#"exponentialPrior mean="0.5" offset="0.0""#;
const SHARES_PRIOR: &str = r#"dirichletPrior alpha="1.0" sumsTo="1.0""#;
const EXCHANGE_PRIOR: &str = r#"dirichletPrior alpha="1.0" sumsTo="6.0""#;

impl Model {
    pub(super) fn sites(&mut self, options: &ModelOptions, sites: usize) {
        // The start of each partition's ids, and its codon positions.
        let partitions: &[(&str, &[usize])] = match options.codons {
            None => &[("", &[])],
            Some(Codons::Two) => &[("CP1+2.", &[1, 2]), ("CP3.", &[3])],
            Some(Codons::Three) => &[("CP1.", &[1]), ("CP2.", &[2]), ("CP3.", &[3])],
        };
        let mut likelihood = String::new();
        for &(prefix, positions) in partitions {
            self.patterns(prefix, positions);
            let substitution = self.substitution(prefix, options.substitution);
            let share =
                positions.iter().map(|position| (sites + 3 - position) / 3).sum::<usize>() as f64 / sites as f64;
            self.site_model(prefix, &substitution, options, options.codons.map(|_| share));
            likelihood += &format!(
                "    <partition><patterns idref=\"{prefix}patterns\"/><siteModel idref=\"{prefix}siteModel\"/></partition>\n"
            );
        }
        if options.codons.is_some() {
            let shares = partitions.iter().map(|(prefix, _)| format!("    <parameter idref=\"{prefix}nu\"/>\n"));
            self.elements += &format!(
                "\n  <!-- The partitions' shares of all substitutions. A share times its weight is the relative rate, mu. -->\n  <compoundParameter id=\"allNus\">\n{}  </compoundParameter>\n",
                shares.collect::<String>()
            );
            let all = reference("parameter", "allNus");
            self.operators.push(format!(r#"<deltaExchange delta="0.01" weight="3">{all}</deltaExchange>"#));
            self.priors.push(format!("<{SHARES_PRIOR}>{all}</dirichletPrior>"));
        }
        self.elements += &format!(
            r#"
  <treeDataLikelihood id="treeLikelihood" useAmbiguities="false">
{likelihood}    <treeModel idref="treeModel"/>
    {}
  </treeDataLikelihood>
"#,
            self.clock
        );
    }

    fn patterns(&mut self, prefix: &str, positions: &[usize]) {
        let patterns = |id: &str, sites: &str| {
            format!("<patterns{id} {sites} strip=\"false\"><alignment idref=\"alignment\"/></patterns>\n")
        };
        let (id, every_third) = (format!(r#" id="{prefix}patterns""#), |from| format!(r#"from="{from}" every="3""#));
        self.elements += "\n  <!-- The sites, and how they change. -->\n  ";
        self.elements += &match positions {
            [] => patterns(&id, r#"from="1""#),
            [position] => patterns(&id, &every_third(position)),
            _ => {
                let parts: String =
                    positions.iter().map(|at| format!("    {}", patterns("", &every_third(at)))).collect();
                format!("<mergePatterns{id}>\n{parts}  </mergePatterns>\n")
            }
        };
    }

    /// Returns a reference to the substitution model.
    fn substitution(&mut self, prefix: &str, kind: Substitution) -> String {
        let mut kappa = |name: &str| {
            format!(
                "<{name}>{}</{name}>",
                self.sample(&format!("{prefix}{name}"), 2.0, Range::Positive, Some(KAPPA_PRIOR))
            )
        };
        let (element, id, rates) = match kind {
            Substitution::Jc => ("HKYModel", "jc", r#"<kappa><parameter value="1.0"/></kappa>"#.into()),
            Substitution::Hky => ("HKYModel", "hky", kappa("kappa")),
            Substitution::Tn93 => ("TN93Model", "tn93", format!("{}\n    {}", kappa("kappa1"), kappa("kappa2"))),
            Substitution::Gtr => {
                let rates = self.sample(&format!("{prefix}gtr.rates"), 1.0, Range::ExchangeRates, Some(EXCHANGE_PRIOR));
                ("gtrModel", "gtr", format!("<rates>{rates}</rates>"))
            }
        };
        let frequencies = match kind {
            Substitution::Jc => r#"<parameter value="0.25 0.25 0.25 0.25"/>"#.into(),
            _ => self.sample(&format!("{prefix}frequencies"), 0.25, Range::Frequencies, Some(SHARES_PRIOR)),
        };
        self.elements += &format!(
            r#"  <{element} id="{prefix}{id}">
    <frequencies>
      <frequencyModel dataType="nucleotide">
        <frequencies>{frequencies}</frequencies>
      </frequencyModel>
    </frequencies>
    {rates}
  </{element}>
"#
        );
        reference(element, &format!("{prefix}{id}"))
    }

    /// `share` is the partition's share of the sites, if it has a rate of its own.
    fn site_model(&mut self, prefix: &str, substitution: &str, options: &ModelOptions, share: Option<f64>) {
        let mut parts = vec![format!("<substitutionModel>{substitution}</substitutionModel>")];
        if let Some(share) = share {
            let (id, weight) = (format!("{prefix}nu"), 1.0 / share);
            parts.push(format!(r#"<relativeRate weight="{weight:?}"><parameter id="{id}" value="{share:?}" lower="0.0" upper="1.0"/></relativeRate>"#));
            self.columns.extend([reference("parameter", &id), reference("statistic", &format!("{prefix}mu"))]);
            self.sampled.push((id, Range::Unit));
        }
        if let categories @ 2.. = options.gamma {
            let shape = self.sample(&format!("{prefix}alpha"), 0.5, Range::Positive, Some(SHAPE_PRIOR));
            parts.push(format!(r#"<gammaShape gammaCategories="{categories}">{shape}</gammaShape>"#));
        }
        if options.invariant {
            let share = self.sample(&format!("{prefix}pInv"), 0.5, Range::Unit, Some(UNIFORM));
            parts.push(format!("<proportionInvariant>{share}</proportionInvariant>"));
        }
        self.elements +=
            &format!("  <siteModel id=\"{prefix}siteModel\">\n    {}\n  </siteModel>\n", parts.join("\n    "));
        if share.is_some() {
            self.elements += &format!(
                "  <statistic id=\"{prefix}mu\" name=\"mu\"><siteModel idref=\"{prefix}siteModel\"/></statistic>\n"
            );
        }
    }
}
