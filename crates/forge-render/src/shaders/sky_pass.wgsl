// The skybox or the baked atmosphere and its sun, fogged along a ray as long as the far distance.
#import atmosphere
#import fog
#import full_screen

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
    let near_by = vec3f(on_ray(pixel.xy, -1.0), -1.0);
    let direction = normalize(ray_to(near_by));
    let position = near_by - ray_to(near_by) + direction * view.far;
    let color = sky_radiance(direction * view.rotation);
    return vec4f(storable(apply_fog(color, position, false)), 1.0);
}
