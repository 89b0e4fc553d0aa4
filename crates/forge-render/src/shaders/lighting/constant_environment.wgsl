// The same radiance from everywhere, or none. For any other environment, `lighting/environment` takes this module's place.
#import lighting/surroundings

fn environment_under_cosine(normal: vec3f) -> vec3f {
    return surroundings.environment.gain;
}

fn environment_under_lobe(axis: vec3f, alpha: f32) -> vec3f {
    return surroundings.environment.gain;
}
