// One point of a surface, and the light that leaves it. Every pipeline shades through these functions.
#import brdf
#import fog
#import light
#import lighting_variant

const UNLIT = 0u;
const LAMBERT = 1u;
const STANDARD = 2u;

struct Surface {
    position: vec3f,
    normal: vec3f,
    color: vec3f,
    metalness: f32,
    roughness: f32,
    shading: u32,
}

// A surface, with the terms that are the same for every light.
struct Reflector {
    surface: Surface,
    toward_eye: vec3f,
    diffuse: vec3f,
    lobe: Microfacets,
}

fn reflector(surface: Surface) -> Reflector {
    let toward_eye = -normalize(ray_to(surface.position));
    let n_dot_v = saturate(dot(surface.normal, toward_eye));
    let diffuse = surface.color * (1.0 - surface.metalness) / PI;
    return Reflector(surface, toward_eye, diffuse, microfacets(surface.color, surface.metalness, surface.roughness, n_dot_v));
}

fn reflected(point: Reflector, light: Incoming) -> vec3f {
    let n_dot_l = saturate(dot(point.surface.normal, light.toward_light));
    let irradiance = light.illuminance * n_dot_l;
    var reflectance = point.diffuse;
    if HAS_FULL_LIGHTING && point.surface.shading == STANDARD && any(irradiance > vec3f(0.0)) {
        reflectance += specular(point.lobe, point.surface.normal, point.toward_eye, light.toward_light, n_dot_l);
    }
    return irradiance * reflectance;
}

fn reflected_from_local(point: Reflector, index: u32) -> vec3f {
    return reflected(point, local_light(index, point.surface.position));
}

// Adds the directional lights to what the local ones gave.
fn leaving(point: Reflector, from_local: vec3f) -> vec3f {
    var radiance = from_local;
    for (var index = 0u; index < view.directional_light_count; index++) {
        radiance += reflected(point, directional_light(index));
    }
    return select(radiance, point.surface.color, point.surface.shading == UNLIT);
}

// What an opaque surface writes.
fn scene_color(point: Reflector, from_local: vec3f) -> vec4f {
    let radiance = leaving(point, from_local);
    return vec4f(storable(apply_fog(radiance, point.surface.position, false)), 1.0);
}
