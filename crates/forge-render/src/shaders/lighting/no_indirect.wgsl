// For a frame with no ambient light and no environment. Otherwise `lighting/indirect` takes this module's place.
#import shading/lobes

fn from_surroundings(point: Reflector) -> vec3f {
    return vec3f(0.0);
}
