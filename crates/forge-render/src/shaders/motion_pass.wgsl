// The payload of every mesh, with no jitter.
#import mesh
#import motion

struct Moving {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
    @location(3) before: vec3f,
}

@vertex
fn place_vertex(vertex: Vertex, row: TransformRow) -> Moving {
    let now = fragment_of(vertex, row);
    let has_moved = row.moved_at == view.frame;
    let x = select(row.model_x, row.before_x, has_moved);
    let y = select(row.model_y, row.before_y, has_moved);
    let z = select(row.model_z, row.before_z, has_moved);
    let before = view.rotation_before * from_eye(vertex.position, x, y, z, view.eye_before);
    return Moving(now.pixel, now.position, now.normal, now.uvs, before);
}

@fragment
fn store_motion(point: Moving) -> @location(0) vec4f {
    if is_cut_out(paint_at(Fragment(point.pixel, point.position, point.normal, point.uvs))) {
        discard;
    }
    return payload(point.position, point.before);
}
