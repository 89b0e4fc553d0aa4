// A mesh that has only its vertex buffer. For any other, `geometry/attributes` takes this module's place.
#import geometry/vertex

fn posed(vertex: Vertex) -> PosedVertex {
    return at_rest(vertex);
}

fn position_before(vertex: Vertex) -> vec3f {
    return vertex.position;
}
