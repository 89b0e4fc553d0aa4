// Bakes one face of the sky's cube map.
#import atmosphere
#import full_screen

struct Bake {
    air: Air,
    face: f32,
    side: f32,
}

@group(1) @binding(0) var<uniform> bake: Bake;

@fragment
fn bake_face(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let on = (2.0 * pixel.xy - bake.side) / bake.side;
    var faces = array(
        vec3f(1.0, -on.y, -on.x),
        vec3f(-1.0, -on.y, on.x),
        vec3f(on.x, 1.0, on.y),
        vec3f(on.x, -1.0, -on.y),
        vec3f(on.x, -on.y, 1.0),
        vec3f(-on.x, -on.y, -1.0),
    );
    return vec4f(sky_color(bake.air, normalize(faces[u32(bake.face)])), 1.0);
}
