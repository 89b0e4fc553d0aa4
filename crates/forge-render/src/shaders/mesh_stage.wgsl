// The vertex stage of a mesh, in every pass but that of motion.
#import mesh

@vertex
fn place_vertex(vertex: Vertex, row: TransformRow) -> Fragment {
    return fragment_of(vertex, row);
}
