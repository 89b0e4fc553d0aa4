// A vertex as its buffer holds it, and as its entity's pose leaves it.

struct Vertex {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
}

// In the entity's own space. The directions may have any length.
struct PosedVertex {
    position: vec3f,
    normal: vec3f,
    // Its w is the sign of the bitangent.
    tangent: vec4f,
    color: vec4f,
}

fn at_rest(vertex: Vertex) -> PosedVertex {
    return PosedVertex(vertex.position, vertex.normal, vec4f(0.0), vec4f(1.0));
}
