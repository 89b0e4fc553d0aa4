//! Finds a shadow or a light that a capture lacks, where the intervals are too wide to fail it for that.

use forge_case::error::Reason;
use forge_oracle::Fault;
use forge_oracle::scene::{Light, Scene};
use rayon::prelude::*;

use super::Chain;
use super::band::GROSS_ERROR;
use crate::capture::Capture;

/// A shadow or a highlight of fewer pixels may be filtered away.
const LEAST_PIXELS: usize = 16;

/// For a capture in which no pixel is wrong. It accepts nothing; it only withholds a pass.
pub(super) fn find(scene: &Scene, chain: &Chain, capture: &Capture) -> Option<Reason> {
    let has_shadows = scene.lights.iter().any(|light| light.shadow().is_some());
    let shadows = has_shadows.then(|| {
        let hint = "to make its shadows certain, keep casters and receivers inside the map, close each caster or make it \
                    doubleSided, and use biases that are well below the gap between the two";
        (Fault::ShadowMissing, "its shadows".to_owned(), hint)
    });
    let rects = scene.lights.iter().enumerate().filter(|(_, light)| matches!(light, Light::Rect { .. }));
    let rects = rects.map(|(index, _)| {
        let hint = "a rectangle's highlight is judged loosely, so let it light a diffuse surface too";
        (Fault::LightMissing(index), format!("lights[{index}]"), hint)
    });
    shadows.into_iter().chain(rects).find_map(|(fault, what, hint)| {
        let pixels = pixels_without(fault, chain, capture).filter(|&pixels| pixels >= LEAST_PIXELS)?;
        let detail =
            format!("it is also a correct picture of the scene without {what}, which should change {pixels} pixels");
        Some(Reason::new("capture-in-doubt", detail, "a capture that shows every shadow and light", hint))
    })
}

/// None unless the capture fits the scene with `fault`. Otherwise, the pixels whose exact values that changes grossly.
fn pixels_without(fault: Fault, chain: &Chain, capture: &Capture) -> Option<usize> {
    let oracle = chain.oracle.with_faults(&[fault]);
    let faulty = Chain { oracle: &oracle, ..*chain };
    let fits = |y: u32| {
        let mut fits = true;
        oracle.scan(y, 0..capture.width, |x, candidates| {
            let observed = capture.pixels[(y * capture.width + x) as usize].map(f64::from);
            fits = fits && candidates.iter().any(|candidate| faulty.carry(candidate).holds(observed));
        });
        fits
    };
    let changed = |y: u32| {
        let [with, without] = [chain, &faulty].map(|chain| {
            let mut row = Vec::new();
            chain.oracle.scan(y, 0..capture.width, |_, candidates| row.push(chain.carry(&candidates[0]).value));
            row
        });
        let is_gross = |one: f64, other: f64| (one - other).abs() > GROSS_ERROR * one.max(other);
        with.iter().zip(without).filter(|(with, without)| (0..3).any(|at| is_gross(with[at], without[at]))).count()
    };
    let rows = || (0..capture.height).into_par_iter();
    rows().all(fits).then(|| rows().map(changed).sum())
}
