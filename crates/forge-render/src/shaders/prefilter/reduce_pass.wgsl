// A smaller copy of an image, under a tent that keeps each bright texel's energy and place.
// The last channel is in proportion to a texel's solid angle.
#import full_screen
#import prefilter/equirect

@group(1) @binding(0) var<uniform> drawn: Level;
@group(1) @binding(1) var source: texture_2d<u32>;

@fragment
fn reduce(@builtin(position) pixel: vec4f) -> @location(0) vec4u {
    let whole = whole_level(source);
    let place = place_of_pixel(drawn, pixel.xy);
    let middle = place * whole.size;
    let scale = round(whole.size.x / drawn.size.x);
    // Texels narrow towards a pole. Only tents that are a whole number of them wide sum to a constant.
    let widening = min(round(1.0 / sin(place.y * TURN / 2.0)), drawn.size.x / 2.0);
    let reach = vec2f(widening, 1.0) * scale;
    let first = vec2i(floor(middle - reach));
    let end = vec2i(ceil(middle + reach));
    var sum = vec4f(0.0);
    for (var row = max(first.y, 0); row < min(end.y, i32(whole.size.y)); row++) {
        // What is nearer to a pole than the first row's middle belongs wholly to that row.
        let height = clamp(f32(row) + 0.5, scale / 2.0, whole.size.y - scale / 2.0);
        let of_row = saturate(1.0 - abs(height - middle.y) / reach.y) * sin((f32(row) + 0.5) / whole.size.y * TURN / 2.0);
        for (var column = first.x; column < end.x; column++) {
            let weight = of_row * saturate(1.0 - abs(f32(column) + 0.5 - middle.x) / reach.x);
            sum += vec4f(equirect_texel(source, whole, vec2i(column, row)).rgb, 1.0) * weight;
        }
    }
    return bitcast<vec4u>(vec4f(sum.rgb / sum.w, sum.w / widening));
}
