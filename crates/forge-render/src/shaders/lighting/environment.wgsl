// The mean radiance of a prefiltered environment round a direction in view space.
#import lighting/surroundings
#import prefilter/equirect

// Level n is for a GGX alpha of 2^-n. The sharp image stands for the one after the last.
const LEVEL_COUNT = 6u;

@group(1) @binding(8) var<uniform> environment_levels: array<Level, LEVEL_COUNT>;
@group(1) @binding(9) var prefiltered_environment: texture_2d<u32>;
@group(1) @binding(10) var sharp_environment: texture_2d<u32>;

fn environment_place(direction: vec3f) -> vec2f {
    return equirect_place(source_direction(surroundings.environment, direction));
}

fn environment_level(number: u32, place: vec2f) -> vec3f {
    return equirect_filtered(prefiltered_environment, environment_levels[number], place);
}

// Irradiance over pi. At an alpha of 1, GGX seen along its axis is the cosine lobe.
fn environment_under_cosine(normal: vec3f) -> vec3f {
    return surroundings.environment.gain * environment_level(0u, environment_place(normal));
}

fn environment_under_lobe(axis: vec3f, alpha: f32) -> vec3f {
    let place = environment_place(axis);
    let sharpness = clamp(-log2(alpha), 0.0, f32(LEVEL_COUNT));
    let blurrier = min(u32(sharpness), LEVEL_COUNT - 1u);
    var sharper: vec3f;
    if blurrier + 1u < LEVEL_COUNT {
        sharper = environment_level(blurrier + 1u, place);
    } else {
        sharper = equirect_filtered(sharp_environment, whole_level(sharp_environment), place);
    }
    let share = sharpness - f32(blurrier);
    return surroundings.environment.gain * (environment_level(blurrier, place) * (1.0 - share) + sharper * share);
}
