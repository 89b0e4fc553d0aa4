//! Where a fault lives, whether or not it has a name: in which kind of case, which channels, and which term.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use forge_case::case::Case;
use forge_case::case::traits::{Traits, phrase};
use forge_case::text::{counted, word};
use forge_judge::judge::{Diagnosis, Term};
use forge_judge::outcome::Verdict;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CaseResult, Manifest};

const MAX_SHARED: usize = 4;
/// Unexplained failures that share nothing are split into at most this many groups that do.
const MAX_GROUPS: usize = 3;
/// The share of a finding's pictures that must show a term.
const MOST: f64 = 0.75;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Place {
    /// What every one of its results has, and passing ones lack: features, finer traits, or a way of drawing.
    pub shared: Vec<String>,
    /// Those of `rgba` that are wrong anywhere.
    pub channels: String,
    /// Terms of the shading whose colour the error has, the closest first.
    pub terms: Vec<Term>,
    /// The same in words.
    pub sentences: Vec<String>,
}

/// The traits of every result of a run.
pub(super) struct Survey<'a> {
    results: &'a [CaseResult],
    cases: Vec<Option<&'a Case>>,
    traits: Vec<Traits>,
}

impl<'a> Survey<'a> {
    pub fn new(manifest: &'a Manifest, results: &'a [CaseResult]) -> Self {
        let by_id: HashMap<_, _> =
            manifest.cases.iter().map(|own| (&*own.case_id, (&own.case, own.case.traits()))).collect();
        let traits = |CaseResult { key, .. }: &CaseResult| {
            let way = [word(&key.pipeline), key.adapter_label.clone(), word(&key.backend), word(&key.format)];
            let way =
                ["pipeline", "adapter", "backend", "format"].into_iter().zip(way).filter(|(_, name)| !name.is_empty());
            let own = by_id.get(&*key.case_id).into_iter().flat_map(|(_, traits)| traits.clone());
            own.chain(way.map(|(kind, name)| format!("the {kind} {name}"))).collect()
        };
        let cases = results.iter().map(|result| Some(by_id.get(&*result.key.case_id)?.0)).collect();
        Self { results, cases, traits: results.iter().map(traits).collect() }
    }

    pub fn case_of(&self, result: usize) -> &'a Case {
        self.cases[result].expect("a result that breaks a law has a case")
    }

    pub fn place(&self, failures: &[usize]) -> Place {
        let diagnoses =
            Vec::from_iter(failures.iter().filter_map(|&index| self.results[index].outcome.diagnosis.as_ref()));
        let wrong =
            String::from_iter(diagnoses.iter().filter_map(|own| Some(own.residual.as_ref()?.channels.as_str())));
        let channels = String::from_iter("rgba".chars().filter(|&name| wrong.contains(name)));
        let (passes, terms) = (self.passes_like(failures), terms(&diagnoses));
        let (shared, also_passing) = self.shared(failures, &passes);
        let sentences =
            [sharing(&shared, failures.len(), [also_passing, passes.len()]), of_channels(&channels), of_terms(&terms)];
        Place { shared, channels, terms, sentences: sentences.into_iter().flatten().collect() }
    }

    /// `failures` as one group, unless they share little and some of them have a trait that always fails.
    pub fn groups(&self, mut failures: Vec<usize>) -> Vec<Vec<usize>> {
        let (mut groups, passes) = (Vec::new(), self.passes_like(&failures));
        while groups.len() < MAX_GROUPS && !failures.is_empty() && 2 * self.shared(&failures, &passes).1 > passes.len()
        {
            let count = |indices: &[usize], name: &String| {
                indices.iter().filter(|&&index| self.traits[index].contains(name)).count()
            };
            let names = BTreeSet::from_iter(failures.iter().flat_map(|&index| &self.traits[index]));
            let telling = names.into_iter().filter(|name| count(&passes, name) == 0 && count(&failures, name) > 1);
            let Some(name) = telling.max_by_key(|name| count(&failures, name)) else { break };
            groups.push(Vec::from_iter(failures.extract_if(.., |&mut index| self.traits[index].contains(name))));
        }
        groups.extend((!failures.is_empty()).then_some(failures));
        groups.sort_by_key(|group| Reverse(group.len()));
        groups
    }

    /// A law passes whatever the BRDF, so it is compared only with other laws.
    fn passes_like(&self, failures: &[usize]) -> Vec<usize> {
        let has_laws = |index: usize| self.cases[index].is_some_and(|case| !case.laws.is_empty());
        let are_laws = failures.iter().all(|&index| has_laws(index));
        (0..self.results.len())
            .filter(|&index| self.results[index].outcome.verdict == Verdict::Pass && has_laws(index) == are_laws)
            .collect()
    }

    /// The few traits of every failure that leave fewest of `passes` with them all, and how many that is.
    fn shared(&self, failures: &[usize], passes: &[usize]) -> (Vec<String>, usize) {
        let mut common =
            failures.iter().map(|&index| self.traits[index].clone()).reduce(|all, own| &all & &own).unwrap_or_default();
        let (mut shared, mut left) = (Vec::new(), passes.to_vec());
        while shared.len() < MAX_SHARED {
            let having =
                |name: &String| Vec::from_iter(left.iter().copied().filter(|&index| self.traits[index].contains(name)));
            // A trait that rules out only a few passes is a coincidence.
            let Some(fewest) =
                common.iter().map(having).min_by_key(Vec::len).filter(|own| 3 * own.len() < 2 * left.len())
            else {
                break;
            };
            // The run cannot choose among traits that always go together.
            let tied = Vec::from_iter(
                common.iter().filter(|name| having(name) == fewest).take(MAX_SHARED - shared.len()).cloned(),
            );
            common.retain(|name| !tied.contains(name));
            shared.extend(tied);
            left = fewest;
        }
        (shared, left.len())
    }
}

fn terms(diagnoses: &[&Diagnosis]) -> Vec<Term> {
    let lists = Vec::from_iter(diagnoses.iter().map(|own| &own.terms).filter(|terms| !terms.is_empty()));
    let count = |term: &Term| lists.iter().filter(|list| list.contains(term)).count();
    let mut terms = Vec::from_iter(BTreeSet::from_iter(lists.iter().copied().flatten().copied()));
    terms.retain(|term| count(term) as f64 >= MOST * lists.len() as f64 && 2 * count(term) >= diagnoses.len());
    terms.sort_by_key(|term| {
        (Reverse(count(term)), lists.iter().filter_map(|list| list.iter().position(|own| own == term)).sum::<usize>())
    });
    terms
}

fn listed(words: Vec<String>, joint: &str) -> String {
    match &words[..] {
        [rest @ .., last] if !rest.is_empty() => format!("{} {joint} {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// Of `passes` in all, `also_passing` have the `shared` traits too.
fn sharing(shared: &[String], failures: usize, [also_passing, passes]: [usize; 2]) -> Option<String> {
    let phrases = shared.iter().map(|name| if name.contains(' ') { name.clone() } else { phrase(name) });
    let traits = listed(phrases.collect(), "and");
    let subject =
        if failures == 1 { "The one that fails has".into() } else { format!("All {failures} that fail have") };
    Some(match also_passing {
        _ if passes == 0 && failures == 1 => return None,
        _ if passes == 0 => "No such result passes, so no kind of case is ruled out.".into(),
        _ if shared.is_empty() => "The cases that fail share nothing that those which pass lack.".into(),
        0 => format!("{subject} {traits}, unlike the {} that passed.", counted(passes, "result")),
        _ => format!("{subject} {traits}, which only {also_passing} of the {passes} that passed had."),
    })
}

fn of_channels(channels: &str) -> Option<String> {
    let names = [('r', "red"), ('g', "green"), ('b', "blue"), ('a', "alpha")];
    let wrong =
        Vec::from_iter(names.iter().filter(|(code, _)| channels.contains(*code)).map(|(_, name)| name.to_string()));
    match channels {
        "" | "rgb" => None,
        "rgba" => Some("Alpha is wrong, as well as colour.".into()),
        _ => Some(format!("Only {} {} wrong.", listed(wrong, "and"), if channels.len() == 1 { "is" } else { "are" })),
    }
}

fn of_terms(terms: &[Term]) -> Option<String> {
    let name = |term: &Term| match term {
        Term::DirectLight => "the lamps' light as a whole",
        Term::Diffuse => "the diffuse term",
        Term::Specular => "the specular term",
        Term::Sheen => "sheen",
        Term::Clearcoat => "the clear coat",
        Term::Shadow => "light that a shadow should hide",
        Term::AmbientOrEnvironment => "the ambient light or the environment",
        Term::AreaLight => "the area light",
        Term::Emission => "emission",
        Term::UnlitColor => "the unlit surface",
        Term::Fog => "the fog",
        Term::Blending => "a blended layer",
        Term::Background => "the background",
    };
    let names = Vec::from_iter(terms.iter().map(|term| name(term).into()));
    (!terms.is_empty()).then(|| format!("The error has the colour of {}.", listed(names, "or")))
}
