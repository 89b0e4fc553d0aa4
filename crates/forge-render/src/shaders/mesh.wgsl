// The vertex stage of every mesh, and the surface at each of its fragments.
#import built_in_material
#import material

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
}

struct Instance {
    @location(3) model_x: vec3f,
    @location(4) model_y: vec3f,
    @location(5) model_z: vec3f,
    @location(6) translation: vec3f,
    @location(7) normal_x: vec3f,
    @location(8) normal_y: vec3f,
    @location(9) normal_z: vec3f,
}

struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
}

@vertex
fn place_vertex(vertex: Vertex, instance: Instance) -> Fragment {
    // Subtracting the eye from the translation first keeps precision far from the origin.
    let from_eye = mat3x3f(instance.model_x, instance.model_y, instance.model_z) * vertex.position
        + (instance.translation - view.eye);
    let position = view.rotation * from_eye;
    let normal = view.rotation * (mat3x3f(instance.normal_x, instance.normal_y, instance.normal_z) * vertex.normal);
    return Fragment(view.projection * vec4f(position, 1.0), position, normalize(normal), vertex.uvs);
}

fn paint_at(fragment: Fragment) -> Paint {
    return paint(MaterialPoint(fragment.position, normalize(fragment.normal), fragment.uvs));
}

// The limits are those of the G-buffer, so that a material looks the same on every pipeline.
fn surface_at(fragment: Fragment, painted: Paint) -> Surface {
    let normal = normalize(fragment.normal);
    // three.js roughens a surface by how fast it turns on screen, so that highlights do not sparkle.
    let turning = max(abs(dpdx(normal)), abs(dpdy(normal)));
    let roughness = min(max(painted.roughness, 0.0525) + max(turning.x, max(turning.y, turning.z)), 1.0);
    let color = max(painted.color, vec3f(0.0));
    return Surface(fragment.position, normal, color, saturate(painted.metalness), roughness, min(painted.shading, STANDARD));
}
