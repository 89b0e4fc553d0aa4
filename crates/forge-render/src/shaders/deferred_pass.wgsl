// Shades each stored surface with the lights of its cluster, and fogs it.
#import cluster_grid
#import cluster_list
#import full_screen
#import gbuffer

@group(1) @binding(2) var stored_color: texture_2d<u32>;
@group(1) @binding(3) var stored_geometry: texture_2d<u32>;

fn cluster_at(position: vec3f) -> u32 {
    // With `view.projection` here, lavapipe 22 compiles the shader again at every draw, and leaks 1.4 MB each time.
    let ndc = position.xy / (pixel_size(position.z) * view.middle);
    let tile = (ndc / 2.0 + 0.5) * vec2f(grid.size.xy);
    let slice = log(max(-position.z / grid.near, 1.0)) * grid.slices_per_log;
    let cell = vec3u(clamp(vec3f(tile, slice), vec3f(0.0), vec3f(grid.size - 1u)));
    return (cell.z * grid.size.y + cell.y) * grid.size.x + cell.x;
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
    let entry = offset_word(cluster_at(point.surface.position));
    let first = first_index_word() + cluster_word(entry);
    // If the lists did not fit, every light is tried.
    let has_lists = cluster_word(WRITTEN_WORD) == cluster_word(ATTEMPTED_WORD);
    let count = select(view.local_light_count, cluster_word(entry + 1u), has_lists);

    var radiance = vec3f(0.0);
    for (var at = 0u; at < count; at++) {
        var light = at;
        if has_lists {
            light = cluster_word(first + at);
        }
        radiance += reflected_from_local(point, light);
    }
    return scene_color(point, radiance);
}
