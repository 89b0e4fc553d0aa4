// Where a background is, for the fog: at the far distance along a pixel's ray.
#import view

// In view space.
struct FarPoint {
    position: vec3f,
    direction: vec3f,
}

fn far_point(pixel: vec2f) -> FarPoint {
    let near_by = vec3f(on_ray(pixel, -1.0), -1.0);
    let direction = normalize(ray_to(near_by));
    return FarPoint(near_by - ray_to(near_by) + direction * view.far, direction);
}
