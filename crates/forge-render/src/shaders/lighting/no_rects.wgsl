// For a frame with no rectangular light. Otherwise `lighting/rects` takes this module's place.
#import shading/lobes

fn from_rects(point: Reflector) -> vec3f {
    return vec3f(0.0);
}
