//! Turning each clock of a file into a strict or a relaxed one. The rate keeps its id, its prior and its operators.

use quick_xml::escape::escape;

use super::editor::{Editor, Tag, id_of, is, reference, value};
use crate::input::{Problem, beast1::Dialect};

const STRICT: &str = "strictClockBranchRates";
const RELAXED: &str = "discretizedBranchRates";
const LIKELIHOODS: &str = "treeDataLikelihood treeLikelihood ancestralTreeLikelihood markovJumpsTreeLikelihood";

/// The starting coefficient of variation of an added clock.
const START_SPREAD: f64 = 0.3;

fn refusal(clock: Tag, cause: &str, own: &str) -> Problem {
    Problem::error(clock.span.clone(), format!("the other kind of clock cannot be derived, because {cause}"))
        .with_help(format!("`--clock {own}` compares the models under this kind alone"))
}

/// Puts a clock of the kind `tag` in another's place.
fn exchange<'d>(editor: &mut Editor<'d>, clock: Tag<'d>, tag: &str, content: &str) {
    let id = value(clock, "id");
    let attribute = id.map_or(String::new(), |id| format!(r#" id="{}""#, escape(id)));
    editor
        .replace(clock, &format!("<!-- `ferine bets` changed this clock -->\n<{tag}{attribute}>\n{content}\n</{tag}>"));
    for (old, id) in editor.references(clock).into_iter().zip(id.into_iter().cycle()) {
        editor.replace(old, &reference(tag, id));
    }
}

/// Writes out the clock of rate one that a likelihood without any has.
pub fn make_explicit(editor: &mut Editor) -> Result<(), Problem> {
    for tree in editor.all("treeModel") {
        let mut likelihoods = likelihoods_of(editor, tree);
        likelihoods.retain(|likelihood| editor.child(likelihood, &format!("{STRICT} {RELAXED}")).is_none());
        if !likelihoods.is_empty() {
            let id = editor.new_id("branchRates");
            let clock = format!(r#"<{STRICT} id="{id}"><rate><parameter value="1.0"/></rate></{STRICT}>"#);
            editor.insert_after(tree, &clock);
            likelihoods.into_iter().for_each(|likelihood| editor.append(likelihood, &reference(STRICT, &id)));
        }
    }
    Ok(())
}

/// The likelihoods of sequences that use a tree or a clock. A trait's clock stays as it is.
fn likelihoods_of<'d>(editor: &Editor<'d>, part: Tag<'d>) -> Vec<Tag<'d>> {
    let uses = editor.references(part).into_iter().chain([part]);
    let likelihoods = uses.filter_map(|used| editor.lineage(used).nth(1)).filter(|parent| is(parent, LIKELIHOODS));
    likelihoods.filter(|likelihood| editor.child(likelihood, "attributePatterns").is_none()).collect()
}

/// Makes every strict clock lognormal, and tells whether there was one.
///
/// No version of BEAST takes a real-space mean with a spread that has no unit. So the standard deviation is in real
/// space, and its prior's mean is the rate: their ratio is then exponential with mean 1 in any unit of time.
pub fn relax(editor: &mut Editor) -> Result<bool, Problem> {
    let mut is_changed = false;
    for clock in editor.all(STRICT) {
        let likelihoods = likelihoods_of(editor, clock);
        let mut trees: Vec<_> = likelihoods.iter().filter_map(|parent| editor.child(parent, "treeModel")).collect();
        trees.dedup_by_key(|tree| tree.extent.start);
        let tree = match trees[..] {
            [] => continue,
            [tree] if tree.extent.end <= clock.extent.start => id_of(tree)?,
            [_] => return Err(refusal(clock, "this one stands before its tree", "strict")),
            _ => return Err(refusal(clock, "several trees share this one", "strict")),
        };
        let rate = editor.child(clock, "rate").and_then(|part| part.children.first()).unwrap_or(clock);
        let start = value(editor.resolve(rate), "value").and_then(|text| text.trim().parse().ok()).unwrap_or(1.0);
        // A rate without an id cannot be moved, so a copy of it is as good.
        let same_rate = value(rate, "id").map_or(editor.markup(rate).into(), |id| reference("parameter", id));
        let (spread, categories) = (editor.new_id("ucld.stdev"), editor.new_id("branchRates.categories"));
        let content = format!(
            r#"	{}
	<distribution>
		<logNormalDistributionModel meanInRealSpace="true" stdevInRealSpace="true">
			<mean>{}</mean>
			<stdev><parameter id="{spread}" value="{:.2e}" lower="0.0"/></stdev>
		</logNormalDistributionModel>
	</distribution>
	<rateCategories><parameter id="{categories}"/></rateCategories>"#,
            reference("treeModel", tree),
            editor.markup(rate),
            START_SPREAD * start
        );
        exchange(editor, clock, RELAXED, &content);
        let [spread, categories] = [spread, categories].map(|id| reference("parameter", &id));
        editor.add_operators(&format!(
            r#"<scaleOperator scaleFactor="0.75" weight="3">{spread}</scaleOperator>
<swapOperator size="1" weight="10" autoOptimize="false">{categories}</swapOperator>
<uniformIntegerOperator weight="10">{categories}</uniformIntegerOperator>"#
        ))?;
        editor.add_prior(&format!(
            "<!-- The coefficient of variation of the branch rates is exponential with mean 1 -->
<distributionLikelihood>
	<distribution><exponentialDistributionModel><mean>{same_rate}</mean></exponentialDistributionModel></distribution>
	<data>{spread}</data>
</distributionLikelihood>"
        ))?;
        editor.add_columns(&spread);
        is_changed = true;
    }
    Ok(is_changed)
}

/// Makes every relaxed clock strict, and removes all that belongs to the variation of its rates.
pub fn tighten(editor: &mut Editor, dialect: Dialect) -> Result<(), Problem> {
    let mut obsolete = Vec::new();
    for clock in editor.all(RELAXED) {
        let lognormal = editor.child(clock, "distribution").and_then(|part| part.children.first());
        let lognormal = editor.resolve(lognormal.unwrap_or(clock));
        let is_real = value(lognormal, "meanInRealSpace").map(|text| text.trim().eq_ignore_ascii_case("true"));
        let mean = editor.child(lognormal, "mean").filter(|_| is_real.unwrap_or(dialect == Dialect::V1_10));
        let mean = mean.ok_or_else(|| refusal(clock, "this one's mean is on the log scale", "relaxed"))?;
        let is_inside = |part: Tag| clock.extent.contains(&part.extent.start);
        let rate = match mean.children.first() {
            Some(rate) if is_inside(rate) => editor.markup(rate).to_owned(),
            Some(rate) => reference("parameter", id_of(editor.resolve(rate))?),
            None => {
                let number: String = mean.text.iter().map(|run| run.content.trim()).collect();
                format!(r#"<parameter value="{}"/>"#, escape(number))
            }
        };
        exchange(editor, clock, STRICT, &format!("\t<rate>{rate}</rate>"));
        let parts = [editor.child(lognormal, "stdev"), editor.child(clock, "rateCategories")];
        obsolete.extend(parts.into_iter().flatten().filter(|part| is_inside(part)));
    }
    obsolete.into_iter().for_each(|part| editor.remove_uses(part));
    let is_spread = |statistic: &Tag| value(statistic, "mode").is_none_or(|mode| !mode.eq_ignore_ascii_case("mean"));
    let statistics = editor.all("rateStatistic rateCovarianceStatistic");
    statistics.into_iter().filter(is_spread).for_each(|statistic| editor.remove(statistic));
    Ok(())
}

/// Fixes a parameter at a value, by removing its operators and its priors.
pub fn fix(editor: &mut Editor, id: &str, fixed: f64) {
    let Some(parameter) = editor.definition(id) else { return };
    editor.replace(parameter, &format!(r#"<parameter id="{}" value="{fixed:?}" lower="0.0"/>"#, escape(id)));
    for used in editor.references(parameter) {
        if editor.lineage(used).any(|outer| is(outer, "operators data") || outer.name.ends_with("Prior")) {
            editor.remove(used);
        }
    }
}
