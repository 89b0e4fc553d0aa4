//! Runs of frames that the oracle drew with faults of its own.

use std::f64::consts::PI;

use forge_oracle::scene::{Light, Material, Scene};
use forge_oracle::{Fault, Sampling};

use super::*;
use crate::capture::Format;
use crate::judge::tests::WEBGPU;
use crate::judge::{Judge, Term, oracle};
use crate::wording::title;

fn drawn(id: &str, misread: impl Fn(&mut Scene), faults: &[Fault]) -> (Case, Capture) {
    let (case, mut scene) = (Case::bundled(id), Case::bundled(id).scene);
    misread(&mut scene);
    let oracle = Oracle::new(&scene, WEBGPU).unwrap().with_faults(faults);
    let pixel = |at: u32| oracle.radiance(at % scene.width, at / scene.width).map(|channel| channel as f32);
    let pixels = (0..scene.width * scene.height).map(pixel).collect();
    (case, Capture::new([scene.width, scene.height], Format::F32, true, pixels))
}

fn right(id: &str) -> (Case, Capture) {
    drawn(id, |_| (), &[])
}

fn weighed(frames: &[(Case, Capture)]) -> Vec<Diagnosis> {
    let stores = Store::throughout(Default::default(), Format::F32);
    let alone = Vec::from_iter(
        frames.iter().map(|(case, frame)| Judge::new(case).diagnose(WEBGPU, frame, &stores, Sampling::default())),
    );
    let exhibits = Vec::from_iter(frames.iter().zip(&alone).map(|((case, _), own)| Exhibit {
        case,
        stores: &stores,
        figures: &own.figures,
        diagnosis: own.diagnosis.as_ref(),
    }));
    let open = |at: usize| Some((oracle(&frames[at].0, WEBGPU).into(), frames[at].1.clone()));
    weigh(WEBGPU, &exhibits, &open).into_iter().map(Option::unwrap_or_default).collect()
}

/// Each frame's first explanation, with its faults in order of their names.
fn named(frames: &[(Case, Capture)]) -> Vec<String> {
    let first = |diagnosis: &Diagnosis| {
        let mut causes = explanations(&diagnosis.causes).next().unwrap_or_default().to_vec();
        causes.sort_by(|one, other| one.id.cmp(&other.id));
        title(&causes)
    };
    weighed(frames).iter().map(first).collect()
}

#[test]
fn a_gain_that_a_passing_picture_would_have_shown_is_dropped() {
    let dim = || drawn("point-alone", |_| (), &[Fault::LightGain([0.97; 3])]);
    assert_eq!(named(&[dim()]), ["gain (k 0.97, scope lights)"]);

    let diagnosis = weighed(&[dim(), right("point-lambert-range")]).remove(0);
    assert_eq!((diagnosis.causes, diagnosis.contradicted_by.as_deref()), (Vec::new(), Some("point-lambert-range")));
    assert_eq!(diagnosis.causes_alone.unwrap()[0].id, "gain");
}

#[test]
fn gains_that_disagree_are_not_one_cause() {
    let gains = [("point-alone", 0.078), ("point-lambert-range", 0.946), ("point-near-field", 0.412)];
    let frames = gains.map(|(id, gain)| drawn(id, |_| (), &[Fault::LightGain([gain; 3])]));
    assert_eq!(named(&frames), [""; 3]);
}

#[test]
fn a_gain_in_one_kind_of_light_is_a_fault_of_that_field() {
    let in_lumens = |scene: &mut Scene| {
        for light in &mut scene.lights {
            if let Light::Point { intensity, .. } = light {
                *intensity *= 4.0 * PI;
            }
        }
    };
    let frames = ["point-alone", "many-lights", "spot-alone", "directional-alone"].map(|id| drawn(id, in_lumens, &[]));
    let cause = "field-scaled (k 12.5664, field lights[].intensity, of point)";
    assert_eq!(named(&frames), [cause, cause, "", ""]);
}

#[test]
fn faults_from_simple_cases_are_carried_into_one_that_has_them_all() {
    let faults = [Fault::Decay(1.0), Fault::ConeAngle(0.5), Fault::RoughnessUnsquared];
    let ids = ["point-alone", "spot-alone", "directional-standard-grid", "spot-standard-oblique-range"];
    assert_eq!(
        named(&ids.map(|id| drawn(id, |_| (), &faults))),
        [
            "decay (exponent 1)",
            "cone-angle (factor 0.5) with decay (exponent 1)",
            "roughness-unsquared",
            "cone-angle (factor 0.5) with decay (exponent 1) with roughness-unsquared",
        ]
    );
}

#[test]
fn a_gain_pairs_with_a_fault_that_has_a_fitted_number() {
    let frame = drawn("point-alone", |_| (), &[Fault::Decay(1.0), Fault::LightGain([4.0 * PI; 3])]);
    assert_eq!(named(&[frame]), ["decay (exponent 1) with gain (k 12.5664, scope lights)"]);
}

#[test]
fn any_field_may_be_ignored_or_scaled() {
    let thick = |scene: &mut Scene| scene.fog.iter_mut().for_each(|fog| fog.density *= 2.2);
    assert_eq!(named(&[drawn("fog-uniform", thick, &[])]), ["field-scaled (k 2.2, field fog.density)"]);

    let never_metal = |scene: &mut Scene| {
        for material in scene.objects.iter_mut().flat_map(|object| &mut object.material) {
            if let Material::Standard { metalness, .. } = material {
                *metalness = 0.0;
            }
        }
    };
    let frame = drawn("point-standard-half-metal", never_metal, &[]);
    assert_eq!(named(&[frame]), ["field-ignored (field objects[].material.metalness)"]);
}

#[test]
fn one_flat_colour_is_placed_in_its_term_and_not_named_by_a_fitted_number() {
    let frame =
        drawn("standard-orthographic-flat", |_| (), &[Fault::LobeGain(forge_oracle::Reflection::Specular, 0.93)]);
    let diagnosis = weighed(&[frame]).remove(0);
    assert_eq!((diagnosis.causes, diagnosis.terms), (Vec::new(), vec![Term::Specular]));
}
