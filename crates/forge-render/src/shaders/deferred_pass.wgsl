// Shades each stored surface with the lights of its cluster, and fogs it.
#import cluster_grid
#import cluster_list
#import full_screen
#import gbuffer

@group(1) @binding(2) var stored_color: texture_2d<u32>;
@group(1) @binding(3) var stored_geometry: texture_2d<u32>;

// Where one cluster's lights are among the lists' words.
struct LightList {
    first: u32,
    count: u32,
    // False if the lists did not fit. Every light is then tried.
    is_binned: bool,
}

fn cluster_index(cell: vec3u) -> u32 {
    return (cell.z * grid.size.y + cell.y) * grid.size.x + cell.x;
}

fn cluster_at(position: vec3f) -> u32 {
    // With `view.projection` here, lavapipe 22 compiles the shader again at every draw, and leaks 1.4 MB each time.
    let ndc = position.xy / (pixel_size(position.z) * view.middle);
    let tile = (ndc / 2.0 + 0.5) * vec2f(grid.size.xy);
    let slice = log(max(-position.z / grid.near, 1.0)) * grid.slices_per_log;
    return cluster_index(vec3u(clamp(vec3f(tile, slice), vec3f(0.0), vec3f(grid.size - 1u))));
}

fn light_list(cluster: u32) -> LightList {
    let entry = offset_word(cluster);
    let first = first_index_word() + cluster_word(entry);
    let is_binned = cluster_word(WRITTEN_WORD) == cluster_word(ATTEMPTED_WORD);
    return LightList(first, select(view.local_light_count, cluster_word(entry + 1u), is_binned), is_binned);
}

fn listed_light(list: LightList, at: u32) -> u32 {
    var light = at;
    if list.is_binned {
        light = cluster_word(list.first + at);
    }
    return light;
}

fn reflected_from_listed(point: Reflector, list: LightList, at: u32) -> vec3f {
    return reflected_from_local(point, listed_light(list, at));
}

@fragment
fn shade(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let texel = vec2i(pixel.xy);
    let texels = GBuffer(textureLoad(stored_color, texel, 0), textureLoad(stored_geometry, texel, 0));
    if !is_drawn(texels) {
        discard;
    }
    let point = reflector(unpack_surface(texels, pixel.xy));
    if !HAS_FULL_LIGHTING {
        return scene_color(point, vec3f(0.0));
    }
    let list = light_list(cluster_at(point.surface.position));
    var radiance = vec3f(0.0);
    for (var at = 0u; at < list.count; at++) {
        radiance += reflected_from_listed(point, list, at);
    }
    return scene_color(point, radiance);
}
