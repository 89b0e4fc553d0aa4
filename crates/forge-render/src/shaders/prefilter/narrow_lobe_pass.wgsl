// The same for a narrow lobe, from rings of reads round its axis. Each ring reads a copy whose texels are as large as its
// gaps, so that a sun cannot fall between them.
#import full_screen
#import prefilter/pyramid

const RING_READS = 20.0;
// Radians round a ring between its reads. Rings are as far apart as reads are, so they grow by this share too.
const RING_STEP = TURN / RING_READS;

// The share of GGX's reflections that are within `angle` of the axis (Walter et al. 2007).
fn share_within(angle: f32, alpha: f32) -> f32 {
    let slope = tan(angle / 2.0);
    return slope * slope / (alpha * alpha + slope * slope);
}

// `gap` is in radians.
fn level_for(gap: f32) -> Level {
    let halvings = round(log2(gap * pyramid_levels[0].size.x / TURN));
    return pyramid_levels[u32(clamp(halvings, 0.0, f32(PYRAMID_LEVELS - 1u)))];
}

@fragment
fn convolve(@builtin(position) pixel: vec4f) -> @location(0) vec4u {
    let place = place_of_pixel(drawn, pixel.xy);
    let axis = equirect_direction(place);
    let east = normalize(vec3f(-axis.z, 0.0, axis.x));
    let north = cross(east, axis);

    var inner = 0.7 * drawn.alpha;
    var sum = vec4f(equirect_filtered(pyramid, level_for(inner), place), 1.0) * share_within(inner, drawn.alpha);
    while inner < TURN / 4.0 {
        let outer = min(inner * (1.0 + RING_STEP), TURN / 4.0);
        let angle = sqrt(inner * outer);
        let level = level_for(angle * RING_STEP);
        let weight = (share_within(outer, drawn.alpha) - share_within(inner, drawn.alpha)) * cos(angle) / RING_READS;
        var spoke = vec2f(sin(angle), 0.0);
        for (var tap = 0.0; tap < RING_READS; tap += 1.0) {
            let direction = axis * cos(angle) + east * spoke.x + north * spoke.y;
            sum += vec4f(equirect_filtered(pyramid, level, equirect_place(direction)), 1.0) * weight;
            spoke = spoke * cos(RING_STEP) + vec2f(-spoke.y, spoke.x) * sin(RING_STEP);
        }
        inner = outer;
    }
    return radiance_texel(sum.rgb / sum.w);
}
