// FXAA, after Lottes' 3.11 quality algorithm: find an edge's ends, and blend across it by the distance to the nearer.
#import full_screen
#import texels

@group(1) @binding(0) var toned: texture_2d<f32>;

const LEAST_CONTRAST = 0.0312;
const RELATIVE_CONTRAST = 0.125;
const SUBPIXEL = 0.75;
const STEPS = 12;

fn luma_at(at: vec2i) -> f32 {
    return sqrt(max(dot(texel_at(toned, at).rgb, vec3f(0.299, 0.587, 0.114)), 0.0));
}

// On the line between `at` and the pixel across the edge.
fn luma_along(at: vec2i, along: vec2i, across: vec2i, distance: f32) -> f32 {
    let near = at + along * i32(floor(distance));
    let far = at + along * i32(ceil(distance));
    return (luma_at(near) + luma_at(near + across) + luma_at(far) + luma_at(far + across)) / 4.0;
}

// The distance to one end of an edge whose luma is `level`, and how the luma there differs from that.
fn end_of_edge(at: vec2i, along: vec2i, across: vec2i, level: f32, change: f32) -> vec2f {
    var strides = array<f32, STEPS>(1.0, 1.0, 1.0, 1.0, 1.0, 1.5, 2.0, 2.0, 2.0, 2.0, 4.0, 8.0);
    var end = vec2f(strides[0], 0.0);
    for (var step = 1; step < STEPS; step++) {
        end.y = luma_along(at, along, across, end.x) - level;
        if abs(end.y) >= change {
            break;
        }
        end.x += strides[step];
    }
    return end;
}

@fragment
fn smooth_edges(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let at = vec2i(pixel.xy);
    let own = texel_at(toned, at);
    let middle = luma_at(at);
    // North, south, west and east; then north-west, north-east, south-west and south-east.
    let side = vec4f(luma_at(at - vec2i(0, 1)), luma_at(at + vec2i(0, 1)), luma_at(at - vec2i(1, 0)), luma_at(at + vec2i(1, 0)));
    let brightest = max(middle, max(max(side.x, side.y), max(side.z, side.w)));
    let contrast = brightest - min(middle, min(min(side.x, side.y), min(side.z, side.w)));
    if contrast < max(LEAST_CONTRAST, RELATIVE_CONTRAST * brightest) {
        return own;
    }
    let corner = vec4f(luma_at(at - 1), luma_at(at + vec2i(1, -1)), luma_at(at + vec2i(-1, 1)), luma_at(at + 1));
    let down = vec3f(corner.x + corner.z, side.x + side.y, corner.y + corner.w) - 2.0 * vec3f(side.z, middle, side.w);
    let right = vec3f(corner.x + corner.y, side.z + side.w, corner.z + corner.w) - 2.0 * vec3f(side.x, middle, side.y);
    let is_level = dot(abs(down), vec3f(1.0, 2.0, 1.0)) >= dot(abs(right), vec3f(1.0, 2.0, 1.0));

    let along = select(vec2i(0, 1), vec2i(1, 0), is_level);
    let banks = select(side.zw, side.xy, is_level);
    let is_first = abs(banks.x - middle) >= abs(banks.y - middle);
    let across = select(along.yx, -along.yx, is_first);
    let bank = select(banks.y, banks.x, is_first);
    let level = (bank + middle) / 2.0;
    let behind = end_of_edge(at, -along, across, level, abs(bank - middle) / 4.0);
    let ahead = end_of_edge(at, along, across, level, abs(bank - middle) / 4.0);
    let nearer = select(ahead, behind, behind.x < ahead.x);
    let by_edge = select(0.0, 0.5 - nearer.x / (behind.x + ahead.x), (nearer.y < 0.0) != (middle < level));

    let speck = smoothstep(0.0, 1.0, abs(dot(2.0 * side + corner, vec4f(1.0)) / 12.0 - middle) / contrast);
    let share = max(by_edge, SUBPIXEL * speck * speck);
    return vec4f(own.rgb * (1.0 - share) + texel_at(toned, at + across).rgb * share, own.a);
}
