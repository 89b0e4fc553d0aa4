//! The faults that are planted again in a large image, where a wrong pixel is one in a million.

use forge_case::case::Case;
use forge_judge::faults::Plant;

use super::{Outcome, Role};

pub const SIDE: u32 = 1024;

/// One of each area. Several touch only a thin band, or a single pixel.
const SAMPLE: [&str; 12] = [
    "gain",
    "light-missing",
    "near-clamp-missing",
    "attenuation-cutoff",
    "cone-linear",
    "fresnel-schlick",
    "fog-view-depth",
    "gamma-2.2",
    "texture-srgb-as-linear",
    "non-finite",
    "stray-pixel",
    "unchanged",
];

/// Each plant of the sample that was found rightly, with a large form of the quickest case that found it so.
pub fn sample<'a>(plants: &'a [(Role, Plant)], outcomes: &[Outcome], cases: &[Case]) -> Vec<(&'a (Role, Plant), Case)> {
    let enlarge = |(cast @ (role, plant), outcome): (&'a (Role, Plant), &Outcome)| {
        let found_it = |case: &&Case| {
            let catch = outcome.caught_by.iter().find(|catch| catch.case_id == case.case_id);
            match role {
                // By itself, a black picture cannot tell one loss of light from another.
                Role::Fault => catch
                    .is_some_and(|catch| catch.naming(plant.cause).is_some() && catch.naming("black-frame").is_none()),
                Role::Stranger => catch.is_some(),
                Role::Control => true,
            }
        };
        // The image keeps its shape, and so all that it showed, wherever a square case will do.
        let cost =
            |case: &&Case| (case.scene.width != case.scene.height, case.scene.lights.len() + case.scene.objects.len());
        let mut case = cases.iter().filter(found_it).min_by_key(cost)?.clone();
        let longest = case.scene.width.max(case.scene.height);
        case.scene.width = (case.scene.width * SIDE).div_ceil(longest);
        case.scene.height = (case.scene.height * SIDE).div_ceil(longest);
        Some((cast, case))
    };
    let sampled =
        plants.iter().zip(outcomes).filter(|((_, plant), outcome)| SAMPLE.contains(&plant.id) && outcome.is_sound());
    sampled.filter_map(enlarge).collect()
}

#[test]
fn each_of_the_sample_is_a_plant() {
    let plants = super::roles::all();
    assert_eq!(SAMPLE.iter().find(|&&id| plants.iter().all(|(_, plant)| plant.id != id)), None);
}
