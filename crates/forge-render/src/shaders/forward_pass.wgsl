// Shades each fragment with every light.
#import layers/no_inputs
#import mesh_stage

@fragment
fn shade(fragment: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let painted = paint_at(fragment, is_front);
    let point = with_layers(reflector(surface_at(fragment, painted, is_front)), fragment, is_front);
    if is_cut_out(painted) {
        discard;
    }
    var radiance = vec3f(0.0);
    if HAS_FULL_LIGHTING {
        for (var index = 0u; index < view.local_light_count; index++) {
            radiance += reflected_from_local(point, index);
        }
    }
    if ALPHA_MODE >= BLEND {
        return scene_layer(vec4f(leaving(point, radiance), painted.alpha), fragment.position, ALPHA_MODE == ADDITIVE);
    }
    return scene_color(point, radiance);
}
