// Shades each fragment with every light.
#import mesh

@fragment
fn shade(fragment: Fragment) -> @location(0) vec4f {
    let point = reflector(surface_at(fragment));
    var radiance = vec3f(0.0);
    for (var index = 0u; index < view.local_light_count; index++) {
        radiance += reflected_from_local(point, index);
    }
    return scene_color(point, radiance);
}
