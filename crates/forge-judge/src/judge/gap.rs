//! What keeps a capture in which no pixel is wrong from being a pass.

use forge_case::error::Reason;
use forge_oracle::scene::Scene;

use super::Channels;
use super::doubt::Doubt;
use super::remedy::Remedy;
use super::tally::Tally;

/// The first of the reasons why a capture that fits every interval is blocked.
pub(super) fn find(tally: &Tally, doubt: Option<&Doubt>, channels: Channels, scene: &Scene) -> Option<Reason> {
    let overflow = (tally.overflowed_pixels > 0).then(|| overflowed(tally.overflowed_pixels));
    let alpha = (tally.needs_alpha && channels == Channels::Rgb).then(alpha_missing);
    overflow.or_else(|| doubt.map(|doubt| in_doubt(doubt, &[], scene))).or(alpha)
}

fn overflowed(pixels: u64) -> Reason {
    Reason::new(
        "capture-overflowed",
        format!(
            "{pixels} of its pixels are too bright for f16 and came back as NaN, so they cannot be judged; the rest are right"
        ),
        "65504 or infinity, where a value is too great for f16",
        "SwiftShader stores an overflow as NaN, and a tone curve makes NaN of infinity. Use --format f32, dim the lights, \
         or clamp to 65504 before the store",
    )
}

fn alpha_missing() -> Reason {
    Reason::new(
        "capture-alpha-missing",
        "the case is about alpha, since some of its picture is not opaque, and the capture has none. Its RGB is right",
        "an RGBA image",
        "save alpha too, as EXR, NPY or PNG; or give the case an opaque background",
    )
}

pub(super) fn in_doubt(doubt: &Doubt, remedies: &[Remedy], scene: &Scene) -> Reason {
    let expected = "a capture that shows what is at each pixel's centre, except along edges";
    Reason::new("capture-in-doubt", describe(doubt, scene), expected, advise(remedies))
}

fn describe(Doubt { expected, shown, pixels, example }: &Doubt, scene: &Scene) -> String {
    let name = |object: Option<usize>| match object.map(|index| (index, scene.objects.get(index))) {
        None => "the background".into(),
        Some((index, object)) => match object.and_then(|object| object.name.as_ref()) {
            Some(name) => format!("objects[{index}] ({name:?})"),
            None => format!("objects[{index}]"),
        },
    };
    let other = if shown == expected { "another of its faces".into() } else { name(*shown) };
    format!(
        "{} is not shown at {pixels} of its pixels, such as {},{}, which shows {other}. A correct renderer might do that here, \
         and so would one that lost a surface",
        name(*expected),
        example.x,
        example.y,
    )
}

fn advise(remedies: &[Remedy]) -> String {
    let advice = |remedy: &Remedy| match remedy {
        Remedy::ClipPlanes { near, far } => {
            format!("a nearer far plane and a farther near plane (such as {near:.3} to {far:.3})")
        }
        Remedy::Zoom(zoom) => format!("more pixels ({zoom} times each way)"),
        Remedy::SubpixelBits(bits) => {
            format!("declared sub-pixel bits ({bits}, by --subpixel-bits or producer.json, if the rasteriser has them)")
        }
    };
    if remedies.is_empty() {
        return "to settle it, move the surfaces apart or enlarge a fine mask. A nearer far plane, more pixels and declared \
                sub-pixel bits each narrow the doubt too"
            .into();
    }
    format!("it would be settled by {}", Vec::from_iter(remedies.iter().map(advice)).join(", or by "))
}
