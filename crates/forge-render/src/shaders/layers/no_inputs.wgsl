// For a material with no layers. Otherwise `layers/inputs` takes this module's place.
#import mesh

fn with_layers(point: Reflector, fragment: Fragment, is_front: bool) -> Reflector {
    return point;
}
