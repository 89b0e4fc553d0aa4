//! What a result that did not fail leaves unproven.

use crate::judge::{Coverage, Figures};

/// Of an image. Edges of textures and of light leave less than this loose.
const NOTABLY_LOOSE: f64 = 0.1;
const LOW_COVERAGE: f64 = 0.5;
/// From the true integral. Less is within what a constant environment is allowed.
const NOTABLY_FAR: f64 = 0.01;
/// Fewer are where two surfaces cross.
const NOTABLY_COPLANAR: u64 = 16;

/// Rounded down, so that it never claims too much.
pub fn percent(share: f64) -> String {
    format!("{}%", (share * 100.0 + 1e-9).floor())
}

pub fn caveats(figures: &Figures) -> Vec<String> {
    let looseness = (figures.loose_share > NOTABLY_LOOSE).then(|| {
        format!("{} of the image is judged only to within a factor of two or worse", percent(figures.loose_share))
    });
    let coplanar = figures.coplanar_pixels.filter(|&pixels| pixels >= NOTABLY_COPLANAR).map(|pixels| {
        format!(
            "{pixels} pixels show the earlier of two coplanar surfaces. Either is right, so the later may be missing"
        )
    });
    let distance = figures.integral_distance.filter(|&distance| distance >= NOTABLY_FAR).map(|distance| {
        format!(
            "its subject is {:.1}% from the environment's true integral, which decides no verdict",
            100.0 * distance
        )
    });
    [figures.coverage.as_ref().and_then(low_coverage), looseness, coplanar, distance].into_iter().flatten().collect()
}

fn low_coverage(coverage: &Coverage) -> Option<String> {
    const WIDE: &str =
        "fine textures, steep shading, coarse formats, shadows in doubt and rough reflections widen intervals";
    let Coverage { five_percent, black, flattened, .. } = *coverage;
    if five_percent >= LOW_COVERAGE {
        let weak = coverage.weakest_object?;
        let share = percent(weak.five_percent);
        return Some(format!(
            "only {share} of objects[{}], in {} pixels, would catch a 5% error; {WIDE}",
            weak.object, weak.pixels
        ));
    }
    let wide = 1.0 - five_percent - black - flattened;
    let why = if wide >= black.max(flattened) {
        WIDE.into()
    } else if black >= flattened {
        format!("{} is black", percent(black))
    } else {
        format!("{} is clipped, or flattened by the tone curve", percent(flattened))
    };
    Some(format!("only {} of the subject would catch a 5% error; {why}", percent(five_percent)))
}
