// Where a mesh's vertices go, and the surface at each of its fragments.
#import built_in_material
#import geometry/plain
#import geometry/variant
#import material
#import rows
#import shading/normal_map

struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
    @location(3) color: vec4f,
    @location(4) tangent: vec3f,
    @location(5) bitangent: vec3f,
}

// Subtracting the eye from the translation first keeps precision far from the origin.
fn from_eye(point: vec3f, x: vec4f, y: vec4f, z: vec4f, eye: vec3f) -> vec3f {
    return point * mat3x3f(x.xyz, y.xyz, z.xyz) + (vec3f(x.w, y.w, z.w) - eye);
}

fn clip_position(position: vec3f) -> vec4f {
    return view.projection * vec4f(position, 1.0);
}

// The columns of these two are rows, so they multiply from the right.
fn direction_matrix(row: TransformRow) -> mat3x3f {
    return mat3x3f(row.model_x.xyz, row.model_y.xyz, row.model_z.xyz);
}

fn normal_matrix(row: TransformRow) -> mat3x3f {
    return mat3x3f(row.normal_x, row.normal_y, row.normal_z.xyz);
}

fn fragment_of(vertex: Vertex, row: TransformRow) -> Fragment {
    let local = posed(vertex);
    var fragment: Fragment;
    fragment.position = view.rotation * from_eye(local.position, row.model_x, row.model_y, row.model_z, view.eye);
    fragment.pixel = clip_position(fragment.position);
    fragment.normal = normalize(view.rotation * (local.normal * normal_matrix(row)));
    fragment.uvs = vertex.uvs;
    fragment.color = local.color;
    if HAS_TANGENTS && NEEDS_TANGENTS {
        fragment.tangent = unit_or_zero(view.rotation * (local.tangent.xyz * direction_matrix(row)));
        fragment.bitangent = unit_or_zero(cross(fragment.normal, fragment.tangent)) * local.tangent.w;
    }
    return fragment;
}

// What multiplies the normal, tangent and bitangent of a face.
fn side_of(is_front: bool) -> f32 {
    return select(1.0, -1.0, IS_DOUBLE_SIDED && !is_front);
}

fn paint_at(fragment: Fragment, is_front: bool) -> SurfaceInputs {
    let normal = normalize(fragment.normal) * side_of(is_front);
    var inputs = material_inputs(MaterialPoint(fragment.position, normal, fragment.uvs));
    if HAS_COLORS {
        // Under MSAA a pixel's centre may be off the triangle, where a colour that fades to 0 goes below it.
        let color = max(fragment.color, vec4f(0.0));
        inputs.color *= color.rgb;
        inputs.alpha = min(inputs.alpha * color.a, 1.0);
    }
    return inputs;
}

// That of the front face, whichever is seen.
fn tangent_frame(fragment: Fragment, uv: vec2f, normal: vec3f, is_front: bool) -> TangentFrame {
    if HAS_TANGENTS {
        return TangentFrame(unit_or_zero(fragment.tangent), unit_or_zero(fragment.bitangent));
    }
    return frame_of_derivatives(fragment.position, uv, select(-normal, normal, is_front));
}

// three.js's least roughness.
fn floored_roughness(roughness: f32) -> f32 {
    return max(roughness, 0.0525);
}

// three.js roughens a surface by how fast it turns on screen, so that highlights do not sparkle.
fn roughened(roughness: f32, normal: vec3f) -> f32 {
    let turning = max(abs(dpdx(normal)), abs(dpdy(normal)));
    return min(floored_roughness(roughness) + max(turning.x, max(turning.y, turning.z)), 1.0);
}

// The limits are those of the G-buffer, so that a material looks the same on every pipeline.
fn surface_at(fragment: Fragment, painted: SurfaceInputs, is_front: bool) -> Surface {
    var normal = normalize(fragment.normal);
    var inputs = painted;
    inputs.color = max(painted.color, vec3f(0.0));
    inputs.metalness = saturate(painted.metalness);
    inputs.roughness = roughened(painted.roughness, normal);
    inputs.shading = min(painted.shading, STANDARD);
    let unmapped = normal;
    if HAS_NORMAL_MAP {
        normal = mapped_normal(tangent_frame(fragment, painted.normal_map_uv, normal, is_front), normal, painted.tangent_normal);
    }
    return Surface(fragment.position, normal * side_of(is_front), unmapped * side_of(is_front), inputs);
}
