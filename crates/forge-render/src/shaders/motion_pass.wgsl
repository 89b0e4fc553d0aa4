// The payload of every mesh, with no jitter.
#import mesh
#import motion

struct Moving {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
    @location(3) color: vec4f,
    @location(4) before: vec3f,
}

@vertex
fn place_vertex(vertex: Vertex, row: TransformRow) -> Moving {
    let now = fragment_of(vertex, row);
    let has_moved = row.moved_at == view.frame;
    let x = select(row.model_x, row.before_x, has_moved);
    let y = select(row.model_y, row.before_y, has_moved);
    let z = select(row.model_z, row.before_z, has_moved);
    let before = view.rotation_before * from_eye(position_before(vertex), x, y, z, view.eye_before);
    return Moving(now.pixel, now.position, now.normal, now.uvs, now.color, before);
}

@fragment
fn store_motion(point: Moving, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let fragment = Fragment(point.pixel, point.position, point.normal, point.uvs, point.color, vec3f(), vec3f());
    if is_cut_out(paint_at(fragment, is_front)) {
        discard;
    }
    return payload(point.position, point.before);
}
