// The vertex stage of every mesh, and the surface at each of its fragments.
#import surface

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
}

struct Instance {
    @location(2) model_x: vec3f,
    @location(3) model_y: vec3f,
    @location(4) model_z: vec3f,
    @location(5) translation: vec3f,
    @location(6) normal_x: vec3f,
    @location(7) normal_y: vec3f,
    @location(8) normal_z: vec3f,
    @location(9) color: vec3f,
    @location(10) metalness_roughness: vec2f,
    @location(11) shading: u32,
}

// OpenGL has no first-vertex convention, and these values are the same at every vertex.
struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat, either) color: vec3f,
    @location(3) @interpolate(flat, either) metalness_roughness: vec2f,
    @location(4) @interpolate(flat, either) shading: u32,
}

@vertex
fn place_vertex(vertex: Vertex, instance: Instance) -> Fragment {
    // Subtracting the eye from the translation first keeps precision far from the origin.
    let from_eye = mat3x3f(instance.model_x, instance.model_y, instance.model_z) * vertex.position
        + (instance.translation - view.eye);
    let position = view.rotation * from_eye;
    let normal = view.rotation * (mat3x3f(instance.normal_x, instance.normal_y, instance.normal_z) * vertex.normal);
    return Fragment(
        view.projection * vec4f(position, 1.0),
        position,
        normalize(normal),
        instance.color,
        instance.metalness_roughness,
        instance.shading,
    );
}

fn surface_at(fragment: Fragment) -> Surface {
    let normal = normalize(fragment.normal);
    // three.js roughens a surface by how fast it turns on screen, so that highlights do not sparkle.
    let turning = max(abs(dpdx(normal)), abs(dpdy(normal)));
    let roughness = min(max(fragment.metalness_roughness.y, 0.0525) + max(turning.x, max(turning.y, turning.z)), 1.0);
    return Surface(fragment.position, normal, fragment.color, fragment.metalness_roughness.x, roughness, fragment.shading);
}
