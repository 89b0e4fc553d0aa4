//! The catalogue of faults. Each is one [`Record`]: its id, its hint, how the oracle draws it, and how it is planted.
//!
//! The ids are part of the report format.

mod blending;
mod color;
mod fields;
mod fog;
mod frame;
mod geometry;
mod indirect;
mod layers;
mod lights;
mod media;
mod mipmaps;
mod model;
mod output;
mod patch;
mod plant;
mod record;
mod reflectance;
mod shadows;
mod step;
mod surfaces;
mod textures;
mod vertices;

use std::sync::LazyLock;

use forge_oracle::scene::{Light, Material};

pub use model::{Model, Sign};
pub use patch::Patch;
pub use plant::Plant;
use record::Record;
pub use record::{Context, Suspect};
pub use step::{Layout, Recolor, Step};

/// Whether a group of faults could touch a capture, and the group.
type Area = (fn(&Context) -> bool, fn() -> Vec<Record>);

/// Where several causes fit, they are given in this order.
const AREAS: [Area; 19] = [
    (|context| !context.is_black(), frame::records),
    (|context| context.is_black(), frame::black),
    (|context| context.is_lit_by(|_| true), lights::all_kinds),
    (|context| context.is_lit_by(|light| matches!(light, Light::Point { .. } | Light::Spot { .. })), lights::falloff),
    (|context| context.is_lit_by(|light| matches!(light, Light::Spot { .. })), lights::cones),
    (
        |context| context.is_lit_by(|_| true) && context.has(|material| matches!(material, Material::Standard { .. })),
        reflectance::records,
    ),
    (|context| !context.case.scene.textures.is_empty(), media::textures),
    (|context| mipmaps::has_mipmaps(context.case), mipmaps::records),
    (|context| surfaces::has_any(context.case), surfaces::records),
    (|context| layers::has_any(context.case), layers::records),
    (|context| geometry::has_any(context.case), geometry::records),
    (|context| shadows::has_shadows(context.case), shadows::records),
    (|context| indirect::has_any(context.case), indirect::records),
    (|context| context.case.scene.fog.is_some(), fog::records),
    (|context| context.case.scene.fog.is_some(), media::fog_by_medium),
    (|context| context.is_tone_mapped(), output::tone),
    (|_| true, output::encoding),
    (|_| true, reflectance::conventions),
    (|_| true, color::records),
];

/// These are many, or costly to draw. They are tried on a few pictures of a run, and only if no other fault explains it.
const FURTHER_AREAS: [Area; 7] = [
    (|context| context.is_lit_by(Light::is_punctual), reflectance::lobes),
    (|_| true, blending::records),
    (|_| true, vertices::records),
    (|context| !context.case.scene.textures.is_empty(), textures::records),
    (|context| context.is_tone_mapped(), output::variants),
    (|_| true, color::ranges),
    (|_| true, fields::records),
];

fn records_in<'a>(areas: &'a [Area], context: &'a Context) -> impl Iterator<Item = Record> + 'a {
    areas.iter().filter(|(applies, _)| applies(context)).flat_map(|(_, records)| records())
}

fn all_records() -> impl Iterator<Item = Record> {
    AREAS.iter().chain(&FURTHER_AREAS).flat_map(|(_, records)| records())
}

/// Each form of each usual fault that could touch a capture. Of one fault's forms, the likeliest comes first.
pub fn suspects(context: &Context) -> Vec<Suspect> {
    records_in(&AREAS, context).flat_map(|record| record.suspects(context)).collect()
}

/// The same of every fault that `is_wanted` and is not local, the usual ones first.
pub fn suspects_among(context: &Context, is_wanted: impl Fn(&str) -> bool) -> Vec<Suspect> {
    let records = records_in(&AREAS, context).chain(records_in(&FURTHER_AREAS, context));
    records
        .filter(|record| !record.is_local && is_wanted(record.id))
        .flat_map(|record| record.suspects(context))
        .collect()
}

/// Whether what the fault says of one picture says nothing of another.
pub fn is_local(id: &str) -> bool {
    static LOCAL: LazyLock<Vec<&str>> =
        LazyLock::new(|| all_records().filter(|record| record.is_local).map(|record| record.id).collect());
    LOCAL.contains(&id)
}

/// Every fault, as a change to our engine.
pub fn plants() -> Vec<Plant> {
    all_records().flat_map(Record::plants).collect()
}

#[test]
fn every_fault_that_the_engine_can_have_is_planted_and_no_two_plants_share_an_id() {
    let plants = plants();
    let unplanted = all_records().map(|record| record.id).filter(|id| plants.iter().all(|plant| plant.cause != *id));
    assert_eq!(Vec::from_iter(unplanted), ["fog-other-kind", "alpha-squared"]);
    let ids: std::collections::HashSet<_> = plants.iter().map(|plant| plant.id).collect();
    assert_eq!(ids.len(), plants.len());
}
