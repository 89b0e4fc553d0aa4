// What the frame's ambient lights and its environment come to.
#import lighting/placement

struct Surroundings {
    // A hemisphere's irradiance is linear in the normal, so any number of them sum to this mean and slope.
    ambient: vec3f,
    ambient_slope: mat3x3f,
    environment: Placement,
}

@group(1) @binding(7) var<uniform> surroundings: Surroundings;
