// The environment as the background, fogged as a skybox is.
#import fog
#import full_screen
#import lighting/far_point
#import lighting/placement
#import prefilter/image

@group(1) @binding(0) var<uniform> background: Placement;
@group(1) @binding(1) var background_image: texture_2d<u32>;

@fragment
fn shade(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let far = far_point(pixel.xy);
    let color = background.gain * image_radiance(background_image, equirect_place(source_direction(background, far.direction)));
    return vec4f(storable(apply_fog(color, far.position, false)), 1.0);
}
