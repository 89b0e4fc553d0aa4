// Where a mesh's vertices go, and the surface at each of its fragments.
#import built_in_material
#import material
#import rows

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
}

struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
}

// Subtracting the eye from the translation first keeps precision far from the origin.
fn from_eye(point: vec3f, x: vec4f, y: vec4f, z: vec4f, eye: vec3f) -> vec3f {
    return point * mat3x3f(x.xyz, y.xyz, z.xyz) + (vec3f(x.w, y.w, z.w) - eye);
}

fn clip_position(position: vec3f) -> vec4f {
    return view.projection * vec4f(position, 1.0);
}

fn fragment_of(vertex: Vertex, row: TransformRow) -> Fragment {
    let position = view.rotation * from_eye(vertex.position, row.model_x, row.model_y, row.model_z, view.eye);
    let normal = view.rotation * (vertex.normal * mat3x3f(row.normal_x, row.normal_y, row.normal_z.xyz));
    return Fragment(clip_position(position), position, normalize(normal), vertex.uvs);
}

fn paint_at(fragment: Fragment) -> SurfaceInputs {
    return material_inputs(MaterialPoint(fragment.position, normalize(fragment.normal), fragment.uvs));
}

// three.js's least roughness.
fn floored_roughness(roughness: f32) -> f32 {
    return max(roughness, 0.0525);
}

// The limits are those of the G-buffer, so that a material looks the same on every pipeline.
fn surface_at(fragment: Fragment, painted: SurfaceInputs) -> Surface {
    let normal = normalize(fragment.normal);
    // three.js roughens a surface by how fast it turns on screen, so that highlights do not sparkle.
    let turning = max(abs(dpdx(normal)), abs(dpdy(normal)));
    var inputs = painted;
    inputs.color = max(painted.color, vec3f(0.0));
    inputs.metalness = saturate(painted.metalness);
    inputs.roughness = min(floored_roughness(painted.roughness) + max(turning.x, max(turning.y, turning.z)), 1.0);
    inputs.shading = min(painted.shading, STANDARD);
    return Surface(fragment.position, normal, inputs);
}
