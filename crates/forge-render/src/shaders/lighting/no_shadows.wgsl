// For a frame or an entity with no shadows. Otherwise `lighting/shadows` takes this module's place.
#import light
#import shading/inputs

fn shadowed(surface: Surface, slot: u32, light: Incoming) -> Incoming {
    return light;
}
