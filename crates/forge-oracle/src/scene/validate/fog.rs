//! Each kind of fog has the fields that it reads, and no others.

use super::{Checked, Fields, MAX_MAGNITUDE, MIN_SIZE};
use crate::scene::{Fog, FogKind};

pub(super) fn check(fog: &Fog, has_sky: bool) -> Checked {
    let fields = Fields("fog".into());
    fields.color("color", fog.color, MAX_MAGNITUDE)?;
    fields.within("density", fog.density, 0.0, MAX_MAGNITUDE, "use 0 for no fog")?;
    fields.within("heightFalloff", fog.height_falloff, 0.0, MAX_MAGNITUDE, "use 0 for uniform fog")?;
    fields.within("maxOpacity", fog.max_opacity, 0.0, 1.0, "use 1 for fog that can hide everything")?;

    let (kind, read): (&str, &[&str]) = match fog.kind {
        FogKind::Height => ("height", &["density", "heightFalloff", "maxOpacity"]),
        FogKind::Linear => ("linear", &["near", "far"]),
        FogKind::Smoothstep => ("smoothstep", &["near", "far"]),
        FogKind::Exp => ("exp", &["density"]),
        FogKind::Exp2 => ("exp2", &["density"]),
    };
    // A stored case spells out the first three whatever its kind, so their defaults count as left out.
    let changed = |value: f64, default: f64| (value != default).then_some(value);
    let given = [
        ("density", changed(fog.density, Fog::default().density)),
        ("heightFalloff", changed(fog.height_falloff, Fog::default().height_falloff)),
        ("maxOpacity", changed(fog.max_opacity, Fog::default().max_opacity)),
        ("near", fog.near),
        ("far", fog.far),
    ];
    for (name, value) in given.into_iter().filter_map(|(name, value)| Some((name, value?))) {
        let allowed = format!("left out of {kind} fog, which ignores it");
        fields.require(read.contains(&name), name, &value, &allowed, "remove it, or set fog.kind")?;
    }
    if read.contains(&"near") {
        check_span(fog, kind, &fields)?;
    }
    let hint = "engines differ on whether stock fog covers a sky; remove one of the two";
    fields.require(fog.kind == FogKind::Height || !has_sky, "kind", &kind, "height in a scene with a sky", hint)
}

fn check_span(fog: &Fog, kind: &str, fields: &Fields) -> Checked {
    let hint = "near and far are the metres at which the fog starts, and at which it is opaque";
    for (name, value) in [("near", fog.near), ("far", fog.far)] {
        fields.require(value.is_some(), name, &format_args!("missing"), &format!("given for {kind} fog"), hint)?;
        fields.within(name, value.unwrap_or_default(), 0.0, MAX_MAGNITUDE, hint)?;
    }
    let near = fog.near.unwrap_or_default();
    let far = fog.far.unwrap_or_default();
    fields.require(far - near >= MIN_SIZE * far.max(1.0), "far", &far, &format!("more than fog.near ({near})"), hint)
}
