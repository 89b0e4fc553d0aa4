//! Lights, their shadows, and the environment.

use glam::DVec3;

use super::{Checked, Fields, MAX_INTENSITY, MAX_MAGNITUDE, MIN_SIZE, SceneError};
use crate::picture::RadianceMap;
use crate::scene::{EncodedImage, Environment, Light, MAX_SHADOWS, Scene, Shadow, harmonics_at};

const MAX_LIGHTS: usize = 1024;
const MAX_AREA_LIGHTS: usize = 16;
/// The cosine between a rectangle's edges, which rounding them as they are typed may leave.
const MAX_SKEW: f64 = 1e-3;
/// Past this, one perspective map has no useful texels near its axis.
const MAX_SHADOWED_CONE_DEG: f64 = 80.0;
const MAX_MAP_WIDTH: u32 = 8192;

pub(super) fn check(scene: &Scene) -> Checked {
    let count = |is_it: fn(&&Light) -> bool| scene.lights.iter().filter(is_it).count();
    for (count, most, what) in [
        (scene.lights.len(), MAX_LIGHTS, "lights"),
        (count(|light| light.shadow().is_some()), MAX_SHADOWS, "lights with shadows"),
        (count(|light| matches!(light, Light::Rect { .. })), MAX_AREA_LIGHTS, "rectangular lights"),
    ] {
        let (found, allowed) = (format_args!("{count} {what}"), format!("at most {most} {what}"));
        Fields(String::new()).require(count <= most, "lights", &found, &allowed, "split the case")?;
    }
    for (index, light) in scene.lights.iter().enumerate() {
        check_light(light, &Fields(format!("lights[{index}]")))?;
    }
    scene.environment.as_ref().map_or(Ok(()), |environment| check_environment(environment, scene))
}

/// How many things are drawn in place of the background, which must not be several.
pub(super) fn count_skies(scene: &Scene) -> Result<usize, SceneError> {
    let fields = Fields(String::new());
    let skies = scene.lights.iter().filter_map(Light::atmosphere).count() + usize::from(scene.skybox.is_some());
    let (found, allowed) = (format_args!("the suns of {skies} skies, with any skybox"), "those of at most one");
    fields.require(skies <= 1, "lights", &found, allowed, "keep one atmosphere, or the skybox")?;
    let is_drawn = scene.environment.as_ref().is_some_and(|environment| environment.background);
    let allowed = "false in a scene with a skybox or an atmosphere";
    fields.require(skies == 0 || !is_drawn, "environment.background", &true, allowed, "that is drawn in its place")?;
    Ok(skies + usize::from(is_drawn))
}

fn check_light(light: &Light, fields: &Fields) -> Checked {
    let mut own = *light;
    let (&mut color, &mut intensity) = own.emission_mut();
    fields.color("color", color, MAX_MAGNITUDE)?;
    fields.within(
        "intensity",
        intensity,
        0.0,
        MAX_INTENSITY,
        "candela for a point or a spot, nits for a rect, and lux for the others",
    )?;
    if let Light::Directional { direction, .. } | Light::Spot { direction, .. } = *light {
        fields.direction("direction", direction)?;
    }
    if let Some(air) = light.atmosphere() {
        let fields = fields.at("atmosphere");
        fields.within("turbidity", air.turbidity, 1.0, 20.0, "2 is a clear day, and 10 a hazy one")?;
        fields.within("rayleigh", air.rayleigh, 0.0, MAX_MAGNITUDE, "the default is 1")?;
        fields.within("mieCoefficient", air.mie_coefficient, 0.0, MAX_MAGNITUDE, "the default is 0.005")?;
        fields.within("mieDirectionalG", air.mie_directional_g, 0.0, 0.999, "the default is 0.8")?;
        fields.within(
            "sunAngularRadius",
            air.sun_angular_radius,
            0.0,
            1.0,
            "it is in radians, and the real sun's is 0.004675",
        )?;
    }
    if let Light::Point { position, range, decay, .. } | Light::Spot { position, range, decay, .. } = *light {
        fields.point("position", position)?;
        fields.within("decay", decay, 0.0, 4.0, "2 is the inverse square, and 0 does not fade")?;
        if let Some(range) = range {
            fields.within("range", range, MIN_SIZE, MAX_INTENSITY, "use null, 0 or Infinity for no cut-off")?;
        }
    }
    if let Light::Spot { inner_cone_deg: inner, outer_cone_deg: outer, .. } = *light {
        let hint = "cone angles are degrees from the axis, so half the full opening";
        fields.within("outerConeDeg", outer, MIN_SIZE, 90.0, hint)?;
        let allowed = format!("from 0 to outerConeDeg ({outer})");
        fields.require(
            (0.0..=outer).contains(&inner),
            "innerConeDeg",
            &inner,
            &allowed,
            "make them equal for a hard edge",
        )?;
    }
    if let Light::Hemisphere { ground_color, up, .. } = *light {
        fields.color("groundColor", ground_color, MAX_MAGNITUDE)?;
        fields.direction("up", up)?;
    }
    if let Light::Rect { center, u, v, .. } = *light {
        fields.point("center", center)?;
        fields.direction("u", u)?;
        fields.direction("v", v)?;
        let is_square = DVec3::from(u).normalize().dot(DVec3::from(v).normalize()).abs() <= MAX_SKEW;
        fields.require(
            is_square,
            "v",
            &v,
            "at a right angle to u",
            "engines have rectangles, and no parallelograms",
        )?;
    }
    light.shadow().map_or(Ok(()), |shadow| check_shadow(light, &shadow, fields))
}

fn check_shadow(light: &Light, shadow: &Shadow, of_light: &Fields) -> Checked {
    let fields = of_light.at("shadow");
    fields.within("mapSize", shadow.map_size.into(), 16.0, 8192.0, "the default is 1024")?;
    fields.within("reach", shadow.reach, 0.71, 64.0, "one tap reaches 0.71 texels, and a 3×3 tent 2.83")?;
    fields.within(
        "bias",
        shadow.bias,
        0.0,
        MAX_MAGNITUDE,
        "it is in metres, and positive towards the light, where three.js's is a negative share of the map's depth",
    )?;
    fields.within("normalBias", shadow.normal_bias, 0.0, MAX_MAGNITUDE, "it is in metres, along the normal")?;
    fields.point("center", shadow.center)?;
    fields.within("radius", shadow.radius, MIN_SIZE, MAX_MAGNITUDE, "it should hold every caster and receiver")?;
    fields.within("cascades", shadow.cascades.into(), 1.0, 4.0, "the default is 1")?;
    fields.within("near", shadow.near, MIN_SIZE, MAX_MAGNITUDE, "the default is 0.1")?;
    fields.within("far", shadow.far, shadow.near + MIN_SIZE, MAX_MAGNITUDE, "put it past the farthest receiver")?;
    let usual = Shadow::default();
    if matches!(light, Light::Directional { .. }) {
        let hint = "its map covers the sphere that center and radius give";
        for (name, own, usual) in [("near", shadow.near, usual.near), ("far", shadow.far, usual.far)] {
            fields.require(own == usual, name, &own, "left out for a directional light", hint)?;
        }
    } else {
        let (allowed, hint) = ("left out for a point or a spot", "its map holds the depths from near to far");
        fields.require(shadow.center == usual.center, "center", &shadow.center, allowed, hint)?;
        fields.require(shadow.radius == usual.radius, "radius", &shadow.radius, allowed, hint)?;
        fields.require(shadow.cascades == usual.cascades, "cascades", &shadow.cascades, allowed, hint)?;
    }
    match *light {
        Light::Spot { outer_cone_deg, .. } => of_light.within(
            "outerConeDeg",
            outer_cone_deg,
            MIN_SIZE,
            MAX_SHADOWED_CONE_DEG,
            "one shadow map cannot cover a wider cone; use a point light",
        ),
        _ => Ok(()),
    }
}

fn check_environment(environment: &Environment, scene: &Scene) -> Checked {
    let fields = Fields("environment".into());
    let Environment { color, harmonics, data, atmosphere, intensity, rotation_deg, .. } = environment;
    let sources = [
        ("color", color.is_some()),
        ("harmonics", harmonics.is_some()),
        ("file", data.is_some()),
        ("atmosphere", *atmosphere),
    ];
    let given = Vec::from_iter(sources.into_iter().filter_map(|(name, is_given)| is_given.then_some(name)));
    let (found, allowed) = (format_args!("given {given:?}"), "given one of color, harmonics, file and atmosphere");
    fields.require(given.len() == 1, "", &found, allowed, "for example: {\"file\": \"studio.hdr\"}")?;
    fields.within("intensity", *intensity, 0.0, MAX_MAGNITUDE, "it is a gain; the default is 1")?;
    fields.within("rotationDeg", *rotation_deg, -MAX_MAGNITUDE, MAX_MAGNITUDE, "it is in degrees")?;
    if *atmosphere {
        let hint = "give a directional light an atmosphere";
        fields.require(scene.sun().is_some(), "atmosphere", &true, "false in a scene with no atmosphere", hint)?;
        fields.require(
            *rotation_deg == 0.0,
            "rotationDeg",
            rotation_deg,
            "0 for an atmosphere",
            "turn the sun instead",
        )?;
    }
    let (found, allowed) = (format_args!("an image"), "left out of a scene that has an atmosphere");
    let hint = "the two would be different skies; set \"atmosphere\": true to light the scene by the one that is drawn";
    fields.require(data.is_none() || scene.sun().is_none(), "file", &found, allowed, hint)?;
    color.map_or(Ok(()), |color| fields.color("color", color, MAX_MAGNITUDE))?;
    harmonics.as_ref().map_or(Ok(()), |harmonics| check_harmonics(harmonics, &fields))?;
    data.as_ref().map_or(Ok(()), |file| check_map(file, &fields))
}

fn check_harmonics(harmonics: &[[f64; 3]], fields: &Fields) -> Checked {
    let found = format_args!("{} terms", harmonics.len());
    fields.require(matches!(harmonics.len(), 1 | 4 | 9), "harmonics", &found, "1, 4 or 9 terms", "give whole bands")?;
    for (index, &term) in harmonics.iter().enumerate() {
        fields.point(&format!("harmonics[{index}]"), term)?;
    }
    let directions = RadianceMap::directions([64, 32]);
    let least = directions.map(|toward| harmonics_at(harmonics, toward, [1.0; 3]).min_element()).fold(0.0, f64::min);
    let found = format_args!("a radiance of {least:.3} in some direction");
    fields.require(least >= 0.0, "harmonics", &found, "nowhere negative", "raise the first term")
}

fn check_map(file: &EncodedImage, fields: &Fields) -> Checked {
    let unreadable = |why: &str| {
        let found = format_args!("a file that cannot be read: {why}");
        fields.require(
            false,
            "file",
            &found,
            "a Radiance HDR or OpenEXR image",
            "save it again as one of those, with any infinite texels clamped",
        )
    };
    let [width, height] = match file.radiance_size() {
        Ok(size) => size,
        Err(why) => return unreadable(&why),
    };
    let (found, allowed) =
        (format_args!("{width}×{height}"), format!("twice as wide as high, and at most {MAX_MAP_WIDTH} wide"));
    let fits = (2..=MAX_MAP_WIDTH).contains(&width) && height == width / 2;
    fields.require(fits, "file", &found, &allowed, "use an equirectangular image, of 360° by 180°")?;
    file.radiance().map(drop).or_else(unreadable)
}
