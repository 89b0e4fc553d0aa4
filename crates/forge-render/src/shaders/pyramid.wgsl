// The depth pyramid's layout: level 0 is of the frame's size, and each later one half of the last, rounded up.
#import view

fn level_size(level: u32) -> vec2u {
    return ((vec2u(2.0 * view.middle) - 1u) >> vec2u(level)) + 1u;
}

fn level_start(level: u32) -> u32 {
    var start = 0u;
    for (var below = 0u; below < level; below++) {
        start += level_size(below).x * level_size(below).y;
    }
    return start;
}
