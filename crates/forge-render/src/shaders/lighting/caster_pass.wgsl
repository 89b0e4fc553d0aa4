// The depth of an opaque caster. It binds no material, so all of them share a pipeline.
#import lighting/caster

@vertex
fn place_vertex(vertex: Vertex, row: TransformRow) -> @builtin(position) vec4f {
    return caster_fragment(vertex, row).pixel;
}

@fragment
fn store_depth() {
}
