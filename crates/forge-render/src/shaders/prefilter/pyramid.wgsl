// What a level is prefiltered from: the environment at sizes that halve.
#import prefilter/equirect

const PYRAMID_LEVELS = 5u;

@group(1) @binding(0) var<uniform> drawn: Level;
@group(1) @binding(1) var<uniform> pyramid_levels: array<Level, PYRAMID_LEVELS>;
@group(1) @binding(2) var pyramid: texture_2d<u32>;
