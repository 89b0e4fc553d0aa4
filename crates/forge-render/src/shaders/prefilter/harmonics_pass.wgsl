// Draws the sum of nine real spherical harmonics as the sharp image.
#import full_screen
#import prefilter/equirect

@group(1) @binding(0) var<uniform> drawn: Level;
@group(1) @binding(1) var<uniform> terms: array<vec4f, 9>;

// The basis is that of Ramamoorthi and Hanrahan 2001.
@fragment
fn sum_terms(@builtin(position) pixel: vec4f) -> @location(0) vec4u {
    let d = equirect_direction(place_of_pixel(drawn, pixel.xy));
    let sum = 0.28209479 * terms[0]
        + 0.48860251 * (terms[1] * d.y + terms[2] * d.z + terms[3] * d.x)
        + 1.09254843 * (terms[4] * d.x * d.y + terms[5] * d.y * d.z + terms[7] * d.x * d.z)
        + 0.31539157 * terms[6] * (3.0 * d.z * d.z - 1.0)
        + 0.54627422 * terms[8] * (d.x * d.x - d.y * d.y);
    return radiance_texel(max(sum.rgb, vec3f(0.0)));
}
