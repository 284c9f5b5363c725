//! Distributions of one number, with BEAST 2's defaults.

use super::{Node, Read, Reader};
use crate::{
    input::{
        Finite,
        value::{ANY, NOT_NEGATIVE},
    },
    model::{Distribution, Family, GammaForm, LogNormal, LogNormalForm},
};

impl Reader {
    pub(super) fn distribution(&mut self, node: Node) -> Read<Distribution> {
        Ok(Distribution { family: self.family(node)?, offset: node.or("offset", Finite(0.0))?.0, truncation: None })
    }

    fn family(&mut self, node: Node) -> Read<Family> {
        let mut real = |name, range, default| self.number_or(node, name, range, default);
        Ok(match node.class() {
            "Uniform" => match (node.or("lower", 0.0)?, node.or("upper", 1.0)?) {
                (lower, upper) if lower < upper => Family::Uniform(lower, upper),
                _ => return Err(node.missing("`lower` to be below `upper`")),
            },
            "OneOnX" => Family::OneOnX,
            "Normal" if node.has("tau") => {
                let (mean, precision) = (real("mean", ANY, 0.0)?, self.constants(node, "tau", NOT_NEGATIVE)?[0]);
                Family::Normal(mean, self.state().add_value(precision.sqrt().recip()))
            }
            "Normal" => Family::Normal(real("mean", ANY, 0.0)?, real("sigma", NOT_NEGATIVE, 1.0)?),
            "LogNormalDistributionModel" => {
                let is_mean = node.or("meanInRealSpace", false)?;
                let (range, form) =
                    if is_mean { (NOT_NEGATIVE, LogNormalForm::MeanSigma) } else { (ANY, LogNormalForm::MuSigma) };
                let location = real("M", range, 0.0)?;
                Family::LogNormal(LogNormal { location, spread: real("S", NOT_NEGATIVE, 1.0)?, form })
            }
            "Exponential" => Family::Exponential(real("mean", NOT_NEGATIVE, 1.0)?),
            "Gamma" => {
                let forms = [GammaForm::Scale, GammaForm::Rate, GammaForm::Mean].map(Some);
                let modes = [
                    ("ShapeScale", forms[0]),
                    ("ShapeRate", forms[1]),
                    ("ShapeMean", forms[2]),
                    ("OneParameter", None),
                ];
                let (shape, size) = (real("alpha", NOT_NEGATIVE, 2.0)?, real("beta", NOT_NEGATIVE, 2.0)?);
                match node.choice("mode", &modes)? {
                    Some(GammaForm::Scale) => Family::Gamma(shape, size),
                    Some(form) => Family::GammaIn(shape, size, form),
                    None => Family::GammaIn(shape, self.state().add_value(1.0), GammaForm::Mean),
                }
            }
            "InverseGamma" => Family::InverseGamma(real("alpha", NOT_NEGATIVE, 2.0)?, real("beta", NOT_NEGATIVE, 2.0)?),
            "LaplaceDistribution" => Family::Laplace(real("mu", ANY, 0.0)?, real("scale", NOT_NEGATIVE, 1.0)?),
            "Beta" => Family::Beta(real("alpha", NOT_NEGATIVE, 1.0)?, real("beta", NOT_NEGATIVE, 1.0)?),
            "Poisson" => Family::Poisson(real("lambda", NOT_NEGATIVE, 1.0)?),
            "ChiSquare" => {
                let freedom = if node.has("df") { self.constants(node, "df", NOT_NEGATIVE)?[0] } else { 1.0 };
                Family::Gamma(self.state().add_value(0.5 * freedom), self.state().add_value(2.0))
            }
            _ => return Err(node.is_not("a distribution of one number")),
        })
    }
}
