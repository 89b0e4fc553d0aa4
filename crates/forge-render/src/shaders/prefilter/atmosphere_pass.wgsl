// Draws the atmosphere as the sharp image. The sun's disc is left out, since its light is the directional one.
#import atmosphere
#import full_screen
#import prefilter/equirect

@group(1) @binding(0) var<uniform> drawn: Level;
@group(1) @binding(1) var<uniform> sunlit_air: Air;

@fragment
fn draw_sky(@builtin(position) pixel: vec4f) -> @location(0) vec4u {
    return radiance_texel(sky_color(sunlit_air, normalize(equirect_direction(place_of_pixel(drawn, pixel.xy)))));
}
