//! Finds the convention that a renderer follows, from its pictures of cases that each isolate one term.

mod precision;
mod terms;

use std::collections::BTreeMap;
use std::sync::Arc;

use forge_case::case::{self, Case, Feature, Features};
use forge_case::error::{Reason, Result};
use forge_evidence::adapter::AdapterRecord;
use forge_judge::capture::{Capture, Format, Store};
use forge_judge::judge::run::{self, Exhibit};
use forge_judge::judge::{Cause, Chain, Channels, Judge, Picture, oracle_with};
use forge_judge::wording::explanations;
use forge_oracle::{Convention, Oracle, Sampling};
use rayon::prelude::*;
use serde::Serialize;

pub use terms::{TERMS, Term};

/// A case, as the producer drew it.
pub struct Drawn {
    case: Case,
    capture: Capture,
    stores: Vec<Store>,
    sampling: Sampling,
    oracle: Arc<Oracle>,
}

/// All that a producer drew, by case id.
pub struct Drawings {
    pub adapter: AdapterRecord,
    pub drawn: BTreeMap<String, Drawn>,
    /// Why each of the rest has no picture.
    pub missing: BTreeMap<String, Reason>,
}

pub struct Identity {
    /// The preset that fits most of the pictures.
    pub preset: &'static str,
    pub convention: Convention,
    pub subpixel_bits: Option<u32>,
    pub subtexel_bits: Option<u32>,
    /// One for each of [`TERMS`].
    pub terms: Vec<Standing>,
    /// Those whose probe was drawn, and whether correctly.
    pub features: BTreeMap<Feature, bool>,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub enum Standing {
    Fits,
    /// The producer lacks what its cases need.
    NotTried,
    /// No legitimate choice fits these cases.
    Fault {
        cases: Vec<String>,
        causes: Vec<Cause>,
    },
    /// The producer should have drawn its cases, and did not.
    Blocked {
        reason: Reason,
    },
}

/// Every case that may be drawn, and the features for which each stands.
pub fn probes(declared: &Features) -> Result<Vec<(Case, Vec<Feature>)>> {
    let mut probes = BTreeMap::<String, (Case, Vec<Feature>)>::new();
    let of_terms = TERMS.iter().flat_map(|term| term.cases).map(|id| Case::bundled(id));
    for case in of_terms.chain([precision::subpixel_probe(), precision::subtexel_probe()]) {
        probes.insert(case.case_id.clone(), (case, Vec::new()));
    }
    let plain =
        case::bundled()?.iter().map(|entry| &entry.case).filter(|case| !case.is_sequence() && case.laws.is_empty());
    let plain = Vec::from_iter(plain.map(|case| (case, case.needs(), case.traits().len())));
    for &feature in Feature::ALL {
        let having = plain.iter().filter(|(_, needs, _)| needs.contains(&feature));
        let simplest =
            having.min_by_key(|(_, needs, traits)| (needs.difference(declared).count(), needs.len(), *traits));
        if let Some(&(case, ..)) = simplest {
            probes.entry(case.case_id.clone()).or_insert_with(|| (case.clone(), Vec::new())).1.push(feature);
        }
    }
    Ok(probes.into_values().collect())
}

impl Drawn {
    /// `format` is that in which the producer was asked to hold colour.
    pub fn new(case: Case, capture: Capture, format: Option<Format>, adapter: &AdapterRecord) -> Self {
        let stores = Store::behind(case.color_domain, capture.format, format.or(adapter.precision));
        let oracle = oracle_with(&case, Convention::THREE_WEBGPU, adapter.sampling()).into();
        Self { case, capture, stores, sampling: adapter.sampling(), oracle }
    }

    fn fits(&self, convention: Convention) -> bool {
        self.fits_by(&self.oracle, convention)
    }

    fn fits_at(&self, sampling: Sampling, convention: Convention) -> bool {
        self.fits_by(&oracle_with(&self.case, convention, sampling), convention)
    }

    fn fits_by(&self, oracle: &Oracle, convention: Convention) -> bool {
        let Self { case, capture, stores, .. } = self;
        Channels::readings(capture).iter().any(|&channels| {
            let chain = Chain { oracle, domain: case.color_domain, stores, channels };
            Picture { case, convention, chain, capture }.fits(convention)
        })
    }
}

impl Drawings {
    /// `declared` are the features that the producer is said to have. It is not blamed for any other.
    pub fn identify(&self, probes: &[(Case, Vec<Feature>)], declared: &Features) -> Identity {
        let of_terms = Vec::from_iter(TERMS.iter().flat_map(|term| self.of(term)));
        let fitted = |preset: Convention| of_terms.par_iter().filter(|drawn| drawn.fits(preset)).count();
        let &(preset, mut convention) =
            Convention::ALL.iter().rev().max_by_key(|&&(_, own)| fitted(own)).expect("there are presets");

        let measured = Sampling::declared(
            self.read(precision::subpixel_probe(), precision::subpixel_bits),
            self.adapter.subtexel_bits,
        );
        let (mut settled, mut unfit) = (Vec::<&Drawn>::new(), Vec::new());
        for term in TERMS {
            let (owed, extra): (Vec<_>, Vec<_>) =
                self.of(term).partition(|drawn| drawn.case.lacks(declared).is_empty());
            let choose = |from: Convention, own: &[&Drawn], settled: &[&Drawn]| {
                let fits = |variant: Convention| {
                    own.iter().all(|drawn| drawn.fits(variant))
                        && (variant == from || settled.iter().all(|drawn| drawn.fits(variant)))
                };
                // A coarse rasteriser would hide the difference between some choices, which a finer one shows.
                let fits_finely = |variant: Convention| own.iter().all(|drawn| drawn.fits_at(measured, variant));
                let mut fitting = term.variants(from).into_iter().filter(|&variant| fits(variant)).peekable();
                let first = fitting.peek().copied();
                fitting.find(|&variant| fits_finely(variant)).or(first)
            };
            match choose(convention, &owed, &settled) {
                Some(chosen) => {
                    convention = chosen;
                    settled.extend(owed);
                }
                None => unfit.extend(owed),
            }
            for drawn in extra {
                if let Some(chosen) = choose(convention, &[drawn], &settled) {
                    convention = chosen;
                    settled.push(drawn);
                }
            }
        }

        let mut faults = diagnose(convention, &settled, &unfit);
        let standing = |term: &Term| {
            let is_owed = |id: &&&str| Case::bundled(id).lacks(declared).is_empty();
            let own = Vec::from_iter(term.cases.iter().filter_map(|id| faults.remove_entry(*id)));
            let mut missing = term.cases.iter().filter(is_owed).filter_map(|id| self.missing.get(*id));
            match (&own[..], missing.find(|reason| reason.code != "case-unsupported")) {
                ([_, ..], _) => Standing::Fault {
                    causes: own.iter().find_map(|(_, causes)| explanations(causes).next()).unwrap_or_default().into(),
                    cases: own.into_iter().map(|(id, _)| id).collect(),
                },
                (_, Some(reason)) => Standing::Blocked { reason: reason.clone() },
                _ if settled.iter().any(|drawn| term.cases.contains(&&*drawn.case.case_id)) => Standing::Fits,
                _ => Standing::NotTried,
            }
        };
        let features = probes.iter().filter(|(_, features)| !features.is_empty()).filter_map(|(case, features)| {
            let is_right = self.drawn.get(&case.case_id)?.fits(convention);
            Some(features.iter().map(move |&feature| (feature, is_right)))
        });
        let (terms, features) = (TERMS.iter().map(standing).collect(), features.flatten().collect());
        let [subpixel_bits, subtexel_bits] = self.bits(convention);
        Identity { preset, convention, subpixel_bits, subtexel_bits, terms, features }
    }

    fn of<'s>(&'s self, term: &'s Term) -> impl Iterator<Item = &'s Drawn> {
        term.cases.iter().filter_map(|id| self.drawn.get(*id))
    }

    fn read(&self, probe: Case, bits_in: fn(&Capture) -> Option<u32>) -> Option<u32> {
        bits_in(&self.drawn.get(&probe.case_id)?.capture)
    }

    /// What the two probes show, or as many fewer bits as keep every picture that fits `convention` fitting.
    fn bits(&self, convention: Convention) -> [Option<u32>; 2] {
        let right = Vec::from_iter(self.drawn.values().filter(|drawn| drawn.fits(convention)));
        let holds = |subpixel, subtexel| {
            let sampling = Sampling::declared(subpixel, subtexel);
            right.par_iter().all(|drawn| drawn.fits_at(sampling, convention))
        };
        let down_from = |most: u32| (*precision::BITS.start()..=most).rev().map(Some);
        let [of_pixel, of_texel] = [
            self.read(precision::subpixel_probe(), precision::subpixel_bits),
            self.read(precision::subtexel_probe(), precision::subtexel_bits),
        ];
        let of_pixel =
            of_pixel.and_then(|most| down_from(most).find(|&bits| holds(bits, self.adapter.subtexel_bits))?);
        [of_pixel, of_texel.and_then(|most| down_from(most).find(|&bits| holds(of_pixel, bits))?)]
    }
}

/// The causes of each of `unfit` that is wrong, by its case id. They agree with the `settled` pictures too.
fn diagnose(convention: Convention, settled: &[&Drawn], unfit: &[&Drawn]) -> BTreeMap<String, Vec<Cause>> {
    let all = if unfit.is_empty() { Vec::new() } else { [settled, unfit].concat() };
    let judged = Vec::from_iter(
        all.iter().map(|own| Judge::new(&own.case).diagnose(convention, &own.capture, &own.stores, own.sampling)),
    );
    let exhibits = Vec::from_iter(all.iter().zip(&judged).map(|(Drawn { case, stores, .. }, judgement)| Exhibit {
        case,
        stores,
        figures: &judgement.figures,
        diagnosis: judgement.diagnosis.as_ref(),
    }));
    let open =
        |at: usize| Some((oracle_with(&all[at].case, convention, all[at].sampling).into(), all[at].capture.clone()));
    let diagnoses = run::weigh(convention, &exhibits, &open);
    all.iter()
        .zip(diagnoses)
        .filter_map(|(drawn, diagnosis)| Some((drawn.case.case_id.clone(), diagnosis?.causes)))
        .collect()
}
