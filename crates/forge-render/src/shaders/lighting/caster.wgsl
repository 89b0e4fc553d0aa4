// Where a mesh's vertices go in one shadow map.
#import mesh

// From the camera's view space, in which a material expects its point.
@group(1) @binding(0) var<uniform> to_shadow_map: mat4x4f;

fn caster_fragment(vertex: Vertex, row: TransformRow) -> Fragment {
    var fragment = fragment_of(vertex, row);
    fragment.pixel = to_shadow_map * vec4f(fragment.position, 1.0);
    return fragment;
}
