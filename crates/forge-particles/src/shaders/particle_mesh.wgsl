// A copy of a mesh for each particle.
#import particle

struct Corner {
    @location(3) position: vec3f,
    @location(4) uv: vec2f,
}

@vertex
fn place(vertex: Corner, instance: Particle) -> Fragment {
    return fragment_at(view.rotation * (instance.from_eye + vertex.position * instance.size), vertex.uv, instance.color);
}

@fragment
fn shade(fragment: Fragment) -> @location(0) vec4f {
    return particle_layer(fragment);
}
