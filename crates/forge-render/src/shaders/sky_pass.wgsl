// The skybox or the baked atmosphere and its sun, fogged along a ray as long as the far distance.
#import atmosphere
#import fog
#import full_screen
#import lighting/far_point

struct Sky {
    // Zeros for a skybox.
    air: Air,
    intensity: f32,
}

@group(1) @binding(0) var<uniform> sky: Sky;
@group(1) @binding(1) var faces: texture_cube<f32>;
@group(1) @binding(2) var faces_sampler: sampler;

// `outward` is a unit direction in world space.
fn sky_radiance(outward: vec3f) -> vec3f {
    return textureSampleLevel(faces, faces_sampler, outward, 0.0).rgb * sky.intensity + sun_disc(sky.air, outward);
}

@fragment
fn shade(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let far = far_point(pixel.xy);
    let color = sky_radiance(far.direction * view.rotation);
    return vec4f(storable(apply_fog(color, far.position, false)), 1.0);
}
