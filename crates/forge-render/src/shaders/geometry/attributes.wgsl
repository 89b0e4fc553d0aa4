// A vertex with a tangent, a colour, morph targets or a skin. As in glTF, it is morphed first and then skinned.
#import geometry/variant
#import geometry/vertex
#import view

struct MeshState {
    // Where each list starts in `mesh_attributes`. A morph's has each target's vertices in turn.
    tangents: u32,
    colors: u32,
    joints: u32,
    weights: u32,
    morph_positions: u32,
    morph_normals: u32,
    morph_tangents: u32,
    positions: u32,
    vertex_count: u32,
    target_count: u32,
    // Where the pose before this one starts in `mesh_poses`, and the one frame for which it holds.
    pose_before: u32,
    moved_at: u32,
}

@group(3) @binding(0) var<uniform> mesh_state: MeshState;
@group(3) @binding(1) var mesh_attributes: texture_2d<u32>;
// A pose is a texel for each morph weight, and then the three rows of each joint.
@group(3) @binding(2) var mesh_poses: texture_2d<u32>;

const POSE_NOW = 0u;

fn list_element(list: texture_2d<u32>, index: u32) -> vec4u {
    let width = textureDimensions(list).x;
    return textureLoad(list, vec2u(index % width, index / width), 0);
}

fn attribute_at(index: u32) -> vec4f {
    return bitcast<vec4f>(list_element(mesh_attributes, index));
}

fn pose_at(index: u32) -> vec4f {
    return bitcast<vec4f>(list_element(mesh_poses, index));
}

fn vertex_color(index: u32) -> vec4f {
    return attribute_at(mesh_state.colors + index);
}

fn vertex_tangent(index: u32) -> vec4f {
    return attribute_at(mesh_state.tangents + index);
}

fn joint_weights(index: u32) -> vec4f {
    return attribute_at(mesh_state.weights + index);
}

// The weighted sum of one vertex's moves, in the list that starts at `list`.
fn morph_offset(list: u32, index: u32, pose: u32) -> vec3f {
    var offset = vec3f(0.0);
    for (var morph = 0u; morph < mesh_state.target_count; morph++) {
        let weight = pose_at(pose + morph).x;
        if weight != 0.0 {
            offset += weight * attribute_at(list + morph * mesh_state.vertex_count + index).xyz;
        }
    }
    return offset;
}

// Its columns are the rows of an affine matrix, so it multiplies from the right.
fn joint_matrix(joint: u32, pose: u32) -> mat3x4f {
    let first = pose + mesh_state.target_count + 3u * joint;
    return mat3x4f(pose_at(first), pose_at(first + 1u), pose_at(first + 2u));
}

// Linear blend skinning.
fn skin_matrix(index: u32, pose: u32) -> mat3x4f {
    let joints = list_element(mesh_attributes, mesh_state.joints + index);
    let weights = joint_weights(index);
    return joint_matrix(joints.x, pose) * weights.x + joint_matrix(joints.y, pose) * weights.y
        + joint_matrix(joints.z, pose) * weights.z + joint_matrix(joints.w, pose) * weights.w;
}

// As in three.js, directions go through the blended matrix itself, and not its inverse transpose.
fn deformed(rest: PosedVertex, index: u32, pose: u32) -> PosedVertex {
    var vertex = rest;
    if MORPHS_POSITIONS {
        vertex.position += morph_offset(mesh_state.morph_positions, index, pose);
    }
    if MORPHS_NORMALS {
        vertex.normal += morph_offset(mesh_state.morph_normals, index, pose);
    }
    if MORPHS_TANGENTS {
        vertex.tangent += vec4f(morph_offset(mesh_state.morph_tangents, index, pose), 0.0);
    }
    if HAS_SKIN {
        let skin = skin_matrix(index, pose);
        vertex.position = vec4f(vertex.position, 1.0) * skin;
        vertex.normal = vec4f(vertex.normal, 0.0) * skin;
        vertex.tangent = vec4f(vec4f(vertex.tangent.xyz, 0.0) * skin, vertex.tangent.w);
    }
    return vertex;
}

fn corner_position(index: u32) -> vec3f {
    var corner: PosedVertex;
    corner.position = attribute_at(mesh_state.positions + index).xyz;
    return deformed(corner, index, POSE_NOW).position;
}

fn face_normal(index: u32) -> vec3f {
    let first = index - index % 3u;
    let origin = corner_position(first);
    return cross(normalize(corner_position(first + 1u) - origin), normalize(corner_position(first + 2u) - origin));
}

fn posed(vertex: Vertex) -> PosedVertex {
    var rest = at_rest(vertex);
    if HAS_TANGENTS {
        rest.tangent = vertex_tangent(vertex.index);
    }
    if HAS_COLORS {
        rest.color = vertex_color(vertex.index);
    }
    var now = deformed(rest, vertex.index, POSE_NOW);
    if IS_FACETED {
        now.normal = face_normal(vertex.index);
    }
    return now;
}

fn position_before(vertex: Vertex) -> vec3f {
    let pose = select(POSE_NOW, mesh_state.pose_before, mesh_state.moved_at == view.frame);
    return deformed(at_rest(vertex), vertex.index, pose).position;
}
