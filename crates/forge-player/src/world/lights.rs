//! A case's lights, their shadows and its environment, as the engine's components.

use std::f64::consts::SQRT_2;

use forge_oracle::scene::{self, Scene};
use forge_render::glam::{DQuat, Vec3};
use forge_render::{
    AmbientLight, Atmosphere, DirectionalLight, Entity, Environment, HemisphereLight, PointLight, RectLight,
    RenderError, Shadow, SpotLight, Transform, World,
};

use super::{SAME_VERSION, set_unless_default, vector};

pub(super) fn environment(scene: &Scene) -> Result<Option<Environment>, RenderError> {
    let Some(described) = &scene.environment else { return Ok(None) };
    // The oracle only decodes the file. The engine evaluates every other source itself.
    let image = described.data.as_ref().and_then(|_| forge_oracle::environment_map(scene));
    let mut environment = match (described.color, &described.harmonics, image) {
        (Some(color), ..) => Environment::constant(vector(color)),
        (_, Some(terms), _) => {
            Environment::harmonics(std::array::from_fn(|term| terms.get(term).copied().map_or(Vec3::ZERO, vector)))
        }
        (.., Some(image)) => Environment::image(image.size[0], image.size[1], &image.texels)?,
        _ => Environment::atmosphere(),
    };
    environment.intensity = described.intensity as f32;
    environment.rotation = DQuat::from_rotation_y(described.rotation_deg.to_radians()).as_quat();
    environment.is_background = described.background;
    Ok(Some(environment))
}

pub(super) fn insert(world: &mut World, entity: Entity, light: scene::Light) -> Result<(), RenderError> {
    // An edit may change the kind of light.
    drop((
        world.remove::<Atmosphere>(entity),
        world.remove::<DirectionalLight>(entity),
        world.remove::<PointLight>(entity),
        world.remove::<SpotLight>(entity),
        world.remove::<AmbientLight>(entity),
        world.remove::<HemisphereLight>(entity),
        world.remove::<RectLight>(entity),
        world.remove::<Shadow>(entity),
    ));
    light.atmosphere().map_or(Ok(()), |air| world.insert(entity, atmosphere(air)))?;
    light.shadow().map_or(Ok(()), |described| world.insert(entity, shadow(described)))?;
    match light {
        scene::Light::Directional { color, intensity, direction, .. } => {
            world.insert(entity, DirectionalLight::new(vector(color), intensity as f32, vector(direction)))
        }
        scene::Light::Point { color, intensity, position, range, decay, .. } => {
            let mut light = PointLight::new(vector(color), intensity as f32);
            light.range = range.map(|range| range as f32);
            light.decay = decay as f32;
            world.insert(entity, light).and(world.insert(entity, Transform::at(vector(position))))
        }
        scene::Light::Spot {
            color,
            intensity,
            position,
            direction,
            range,
            decay,
            inner_cone_deg,
            outer_cone_deg,
            ..
        } => {
            let mut light = SpotLight::new(vector(color), intensity as f32, vector(direction));
            light.range = range.map(|range| range as f32);
            light.decay = decay as f32;
            (light.inner_cone_deg, light.outer_cone_deg) = (inner_cone_deg as f32, outer_cone_deg as f32);
            world.insert(entity, light).and(world.insert(entity, Transform::at(vector(position))))
        }
        scene::Light::Ambient { color, intensity, .. } => {
            world.insert(entity, AmbientLight::new(vector(color), intensity as f32))
        }
        scene::Light::Hemisphere { color, ground_color, intensity, up, .. } => {
            let mut light = HemisphereLight::new(vector(color), vector(ground_color), intensity as f32);
            light.up = vector(up);
            world.insert(entity, light)
        }
        scene::Light::Rect { color, intensity, center, u, v, .. } => {
            let light = RectLight::new(vector(color), intensity as f32, [u, v].map(vector));
            world.insert(entity, light).and(world.insert(entity, Transform::at(vector(center))))
        }
        _ => unreachable!("{SAME_VERSION}"),
    }
}

/// The engine takes the whole of each bound that the case declares, but for a filter of more than its usual size.
fn shadow(described: scene::Shadow) -> Shadow {
    let mut shadow = Shadow::default();
    shadow.map_size = described.map_size;
    // A filter n texels across reads centres up to n / 2 away along each axis.
    shadow.filter_size = shadow.filter_size.min((described.reach * SQRT_2) as u32);
    shadow.bias = described.bias as f32;
    shadow.normal_bias = described.normal_bias as f32;
    shadow.center = vector(described.center);
    shadow.radius = described.radius as f32;
    shadow.cascades = described.cascades;
    shadow.near = described.near as f32;
    shadow.far = described.far as f32;
    shadow
}

fn atmosphere(described: scene::Atmosphere) -> Atmosphere {
    let (mut air, unset) = (Atmosphere::default(), scene::Atmosphere::default());
    set_unless_default([
        (&mut air.turbidity, described.turbidity, unset.turbidity),
        (&mut air.rayleigh, described.rayleigh, unset.rayleigh),
        (&mut air.mie_coefficient, described.mie_coefficient, unset.mie_coefficient),
        (&mut air.mie_directional_g, described.mie_directional_g, unset.mie_directional_g),
        (&mut air.sun_angular_radius, described.sun_angular_radius, unset.sun_angular_radius),
    ]);
    air
}
