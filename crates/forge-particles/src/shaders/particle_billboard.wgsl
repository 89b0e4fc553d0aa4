// A square in the view's plane for each particle.
#import particle

@vertex
fn place(@location(3) vertex: vec2f, instance: Particle) -> Fragment {
    let offset = vec3f(vertex.x - 0.5, 0.5 - vertex.y, 0.0) * instance.size;
    return fragment_at(view.rotation * instance.from_eye + offset, vertex, instance.color);
}

@fragment
fn shade(fragment: Fragment) -> @location(0) vec4f {
    return particle_layer(fragment);
}
