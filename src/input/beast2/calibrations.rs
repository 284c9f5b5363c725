//! Priors on the dates of ancestors and of tips, and the calibrated Yule model.

use super::{Node, Read, Reader, logs::column, trees::TimeTree};
use crate::{
    input::value::NOT_NEGATIVE,
    model::{BirthDeath, BirthDeathScaling, CladeId, Entry, Marginal, Statistic, Term, TermId, YuleCorrection},
    run::{Columns, Quantity},
};

fn age((clade, is_stem): (CladeId, bool)) -> Statistic {
    if is_stem { Statistic::Stem(clade) } else { Statistic::Tmrca(clade) }
}

impl Reader {
    /// An object's clade, and whether its parent is meant.
    fn point(&mut self, tree: &TimeTree, node: Node) -> Read<(CladeId, bool)> {
        let tips = self.tips(tree, node)?;
        let is_stem = node.or(if node.class() == "MRCAPrior" { "useOriginate" } else { "parentOf" }, false)?;
        Ok((self.analysis.model.add_clade(tree.id, tips), is_stem))
    }

    fn monophyly(&mut self, node: Node, clade: CladeId) -> TermId {
        let name = format!("monophyly of {}", node.label());
        self.add_term(node, name, Term::Constraint(vec![Statistic::Monophyly(clade)]))
    }

    fn is_on_tips(&mut self, tree: &TimeTree, node: Node) -> Read<bool> {
        Ok(node.or("tipsonly", false)? | (!node.or("useOriginate", false)? && self.tips(tree, node)?.len() == 1))
    }

    fn tip_dates(&mut self, tree: &TimeTree, node: Node) -> Read<Vec<(usize, Statistic)>> {
        let tips = self.tips(tree, node)?;
        let mut height = |tip| Statistic::Parameter(vec![Entry::Value(self.tip_height(tree.id, tip))]);
        Ok(tips.into_iter().map(|tip| (tip, tree.calendar.date(height(tip)))).collect())
    }

    pub(super) fn ancestor_prior(&mut self, node: Node) -> Read<Vec<TermId>> {
        let (tree, is_clade) = (self.tree(node.child("tree")?)?, node.or("monophyletic", false)?);
        let (mut terms, mut dates) = (Vec::new(), Vec::new());
        if self.is_on_tips(&tree, node)? {
            node.only("useOriginate", "false")?;
            dates.extend(self.tip_dates(&tree, node)?.into_iter().map(|(_, date)| date));
        } else {
            let point = self.point(&tree, node)?;
            terms.extend(is_clade.then(|| self.monophyly(node, point.0)));
            dates.push(tree.calendar.date(age(point)));
        }
        if let Some(law) = node.maybe_child("distr")? {
            let law = self.distribution(law)?;
            for date in dates {
                terms.push(self.add_term(node, node.label(), Term::Prior(law, vec![date])));
            }
        }
        Ok(terms)
    }

    pub(super) fn ancestor_columns(&mut self, node: Node) -> Read<Vec<Columns>> {
        let (terms, tree) = (self.density(node)?, self.tree(node.child("tree")?)?);
        let density = |name: &str| {
            node.has("distr").then(|| Columns::new(vec![format!("logP(mrca({name}))")], Quantity::Density(terms)))
        };
        if self.is_on_tips(&tree, node)? {
            let (dates, taxa) = (self.tip_dates(&tree, node)?, self.state()[tree.id].taxa());
            let dates = dates.into_iter().map(|(tip, date)| column(format!("height({})", taxa[tip]), date));
            return Ok(density(&node.label()).into_iter().chain(dates).collect());
        }
        let (point, set) = (self.point(&tree, node)?, node.peek("taxonset").next().unwrap_or(node).label());
        let monophyly = column(format!("monophyletic({set})"), Statistic::Monophyly(point.0));
        let label = format!("mrca.{}({set}{})", tree.calendar.name, if point.1 { ".originate" } else { "" });
        let first = (!node.or("monophyletic", false)?).then_some(monophyly);
        Ok(first.into_iter().chain(density(&set)).chain([column(label, tree.calendar.date(age(point)))]).collect())
    }

    /// Without points of its own, the model corrects for the calibrations that stand beside it in the prior.
    pub(super) fn calibrated_yule(&mut self, node: Node) -> Read<Vec<TermId>> {
        let (tree, rate) = (self.tree(node.child("tree")?)?, self.number(node, "birthRate", NOT_NEGATIVE)?);
        let yule = Term::density(BirthDeath::new(tree.id, rate, None, None, BirthDeathScaling::Unscaled));
        let (mut terms, mut points) = (vec![self.add_term(node, node.label(), yule)], Vec::new());
        for own in node.children("calibrations")? {
            let point = self.point(&tree, own.of_class("CalibrationPoint")?)?;
            let prior = Term::Prior(self.distribution(own.child("distr")?)?, vec![age(point)]);
            terms.extend([self.monophyly(own, point.0), self.add_term(own, own.label(), prior)]);
            points.push(point);
        }
        let priors = node
            .users("distribution")
            .filter(|user| user.class() == "CompoundDistribution" && !node.has("calibrations"));
        let siblings = priors.flat_map(|prior| prior.peek("distribution"));
        for sibling in siblings.filter(|it| it.class() == "MRCAPrior" && it.has("distr")) {
            if !sibling.or("monophyletic", false)? || self.tree(sibling.child("tree")?)?.id != tree.id {
                return Err(sibling.missing("to be monophyletic, on the tree of the calibrated Yule model beside it"));
            }
            points.push(self.point(&tree, sibling)?);
        }
        let marginals = [("full", Some(Marginal::Exact)), ("restricted", Some(Marginal::Ranked)), ("none", None)];
        if let Some(marginal) = node.choice("type", &marginals)?.filter(|_| !points.is_empty()) {
            let inputs = self.analysis.model.inputs();
            if points.iter().any(|&(clade, is_stem)| !is_stem && inputs[clade].tips().len() == 1) {
                return Err(node.error("a single taxon can only calibrate its parent"));
            }
            let correction = YuleCorrection::new(inputs, rate, marginal, points);
            let correction = Term::density(correction.map_err(|error| node.error(error.to_string()))?);
            terms.push(self.add_term(node, "the calibrations' correction".into(), correction));
        }
        self.describe(node, format_args!("calibrated Yule prior on {}", tree.name));
        Ok(terms)
    }

    /// The ages of a calibrated Yule model's own points.
    pub(super) fn point_columns(&mut self, node: Node) -> Read<Vec<Columns>> {
        let tree = self.tree(node.child("tree")?)?;
        node.peek("calibrations").map(|own| Ok(column(own.label(), age(self.point(&tree, own)?)))).collect()
    }
}
