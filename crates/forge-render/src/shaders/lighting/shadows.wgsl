// Dims a light by the share of its shadow map's filter that is lit.
#import light
#import shading/inputs

// The kinds of `Shadow`.
const PARALLEL_MAPS = 0u;
const CONE_MAP = 1u;
const CUBE_MAPS = 2u;

// A cascade, a spot's map, or one face of a cube.
struct ShadowMap {
    // From view space. Depth is 1 at the light's end, and 0 at the other.
    to_clip: mat4x4f,
    // Its left, its top and its side in texels, and its layer.
    tile: vec4f,
}

struct Shadow {
    light_position: vec3f,
    kind: u32,
    first_map: u32,
    map_count: u32,
    // Texels across the filter.
    filter_size: u32,
    // Metres towards the light, and along the normal.
    bias: f32,
    normal_bias: f32,
}

struct Shadows {
    // For each slot of `lights`, four to an element: one more than the index of its shadow, or 0.
    of_slots: array<vec4u, 80>,
    lights: array<Shadow, 8>,
    maps: array<ShadowMap, 48>,
}

@group(1) @binding(4) var<uniform> shadows: Shadows;
@group(1) @binding(5) var shadow_depths: texture_depth_2d_array;
@group(1) @binding(6) var shadow_comparison: sampler_comparison;

// The biases keep a surface from shading itself.
fn biased_position(shadow: Shadow, surface: Surface, toward_light: vec3f) -> vec3f {
    return surface.position + toward_light * shadow.bias + surface.unmapped_normal * shadow.normal_bias;
}

fn map_at(shadow: Shadow, index: u32) -> ShadowMap {
    return shadows.maps[shadow.first_map + index];
}

// The faces are +X, -X, +Y, -Y, +Z and -Z of the world.
fn cube_face(outward: vec3f) -> u32 {
    let size = abs(outward);
    if size.x >= max(size.y, size.z) {
        return u32(outward.x < 0.0);
    }
    return select(4u + u32(outward.z < 0.0), 2u + u32(outward.y < 0.0), size.y >= size.z);
}

// The finest map that holds the whole filter, or else the last.
fn cascade(shadow: Shadow, position: vec3f) -> u32 {
    var index = 0u;
    for (; index + 1u < shadow.map_count; index++) {
        let map = map_at(shadow, index);
        let clip = abs((map.to_clip * vec4f(position, 1.0)).xy);
        if max(clip.x, clip.y) < 1.0 - f32(shadow.filter_size) / map.tile.z {
            break;
        }
    }
    return index;
}

fn map_uv(shadow: Shadow, ndc: vec2f) -> vec2f {
    return ndc * vec2f(0.5, -0.5) + 0.5;
}

// Percentage-closer filtering (Reeves et al. 1987), by bilinear comparisons that are a texel apart.
fn filtered_share(shadow: Shadow, tile: vec4f, uv: vec2f, depth: f32) -> f32 {
    let taps = max(shadow.filter_size, 2u) - 1u;
    let middle = select(uv * tile.z, floor(uv * tile.z) + 0.5, shadow.filter_size == 1u);
    let first = middle - f32(taps - 1u) / 2.0;
    let layer_size = vec2f(textureDimensions(shadow_depths));
    var sum = 0.0;
    for (var row = 0u; row < taps; row++) {
        for (var column = 0u; column < taps; column++) {
            // Past the tile's edge is another map.
            let texel = tile.xy + clamp(first + vec2f(vec2u(column, row)), vec2f(0.5), vec2f(tile.z - 0.5));
            sum += textureSampleCompareLevel(shadow_depths, shadow_comparison, texel / layer_size, i32(tile.w), depth);
        }
    }
    return sum / f32(taps * taps);
}

// What no map holds is lit.
fn lit_share(shadow: Shadow, surface: Surface, toward_light: vec3f) -> f32 {
    let position = biased_position(shadow, surface, toward_light);
    var index = cube_face((position - shadow.light_position) * view.rotation);
    if shadow.kind != CUBE_MAPS {
        index = cascade(shadow, position);
    }
    let map = map_at(shadow, index);
    let clip = map.to_clip * vec4f(position, 1.0);
    // Rounding may put a point just off the face that was chosen for it.
    let is_beside = shadow.kind != CUBE_MAPS && max(abs(clip.x), abs(clip.y)) > clip.w;
    if is_beside || clip.z <= 0.0 || clip.z >= clip.w {
        return 1.0;
    }
    return filtered_share(shadow, map.tile, map_uv(shadow, clip.xy / clip.w), clip.z / clip.w);
}

// `slot` is the light's in `lights`.
fn shadowed(surface: Surface, slot: u32, light: Incoming) -> Incoming {
    let number = shadows.of_slots[slot / 4u][slot % 4u];
    var share = 1.0;
    if number > 0u && any(light.illuminance > vec3f(0.0)) {
        share = lit_share(shadows.lights[number - 1u], surface, light.toward_light);
    }
    return Incoming(light.toward_light, light.illuminance * share);
}
