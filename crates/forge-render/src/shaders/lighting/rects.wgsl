// What a surface reflects of rectangular lights.
#import shading/lobes

struct Rect {
    center: vec3f,
    // Half of each edge. It shines towards u x v.
    u: vec3f,
    v: vec3f,
    radiance: vec3f,
}

struct Rects {
    lights: array<Rect, 16>,
    count: u32,
}

@group(1) @binding(11) var<uniform> rects: Rects;

// Along each edge of a light, for its highlight.
const RECT_CELLS = 4u;

fn safely_normalized(direction: vec3f) -> vec3f {
    return direction * inverseSqrt(max(dot(direction, direction), 1e-30));
}

// One edge's term of Lambert's formula, with Hill and Heitz's (2016) fit of angle / (2 pi sine), as in three.js r184.
fn edge_irradiance(start: vec3f, end: vec3f) -> vec3f {
    // The difference keeps a short edge precise.
    let across = cross(start, end - start);
    let cosine = dot(start, end);
    let x = abs(cosine);
    let acute = (0.8543985 + x * (0.4965155 + x * 0.0145206)) / (3.417594 + x * (4.1616724 + x));
    return across * select(0.5 * inverseSqrt(max(dot(across, across), 1e-14)) - acute, acute, cosine > 0.0);
}

// Its dot product with a normal is the form factor. The corners are unit directions, clockwise from the point.
fn vector_form_factor(a: vec3f, b: vec3f, c: vec3f, d: vec3f) -> vec3f {
    return edge_irradiance(a, b) + edge_irradiance(b, c) + edge_irradiance(c, d) + edge_irradiance(d, a);
}

// The horizon cuts a sphere of the same vector form factor, as in three.js r184. `rect` is about the point.
fn form_factor(rect: Rect, normal: vec3f) -> f32 {
    let vector = vector_form_factor(
        safely_normalized(rect.center - rect.u - rect.v),
        safely_normalized(rect.center - rect.u + rect.v),
        safely_normalized(rect.center + rect.u + rect.v),
        safely_normalized(rect.center + rect.u - rect.v),
    );
    let size = length(vector);
    return max(size * size + dot(vector, normal), 0.0) / (size + 1.0);
}

// Scales the part of `direction` that is along the surface.
fn stretched(direction: vec3f, normal: vec3f, scale: f32) -> vec3f {
    let upright = normal * dot(direction, normal);
    return safely_normalized(upright + (direction - upright) * scale);
}

// Where the cells meet, from -1 to 1 along each edge. A sharp lobe needs a corner near to the mirror ray.
fn cell_focus(rect: Rect, mirror: vec3f, alpha: f32) -> vec2f {
    let back = normalize(cross(rect.v, rect.u));
    let hit = mirror * dot(rect.center, back) / max(dot(mirror, back), 1e-4) - rect.center;
    let along = vec2f(dot(hit, rect.u) / dot(rect.u, rect.u), dot(hit, rect.v) / dot(rect.v, rect.v));
    return clamp(along, vec2f(-0.8), vec2f(0.8)) * (1.0 - alpha);
}

fn cell_corner(rect: Rect, focus: vec2f, corner: vec2u) -> vec3f {
    let even = vec2f(corner) * (2.0 / f32(RECT_CELLS)) - 1.0;
    let along = even + focus * (1.0 - abs(even));
    return rect.center + rect.u * along.x + rect.v * along.y;
}

// The half vector to a corner, stretched so that GGX becomes a cosine lobe. One under the horizon is lifted onto it.
fn stretched_halfway(point: Reflector, corner: vec3f, alpha: f32) -> vec3f {
    let normal = point.surface.normal;
    let toward_light = safely_normalized(corner - normal * min(dot(corner, normal), 0.0));
    return stretched(toward_light + point.toward_eye, normal, 1.0 / alpha);
}

// One bounce off GGX. The share of microfacets that reflect a cell is the form factor of its stretched half vectors,
// however sharp the lobe is. Fresnel and masking change slowly, so they are taken at the mean of those.
fn highlight(point: Reflector, rect: Rect) -> vec3f {
    let normal = point.surface.normal;
    let alpha = ggx_alpha(point.lobe.roughness);
    let focus = cell_focus(rect, reflect(-point.toward_eye, normal), alpha);
    var sum = vec3f(0.0);
    for (var index = 0u; index < RECT_CELLS * RECT_CELLS; index++) {
        let cell = vec2u(index % RECT_CELLS, index / RECT_CELLS);
        let a = cell_corner(rect, focus, cell);
        let b = cell_corner(rect, focus, cell + vec2u(0u, 1u));
        let c = cell_corner(rect, focus, cell + vec2u(1u, 1u));
        let d = cell_corner(rect, focus, cell + vec2u(1u, 0u));
        let vector = vector_form_factor(
            stretched_halfway(point, a, alpha),
            stretched_halfway(point, b, alpha),
            stretched_halfway(point, c, alpha),
            stretched_halfway(point, d, alpha),
        );
        let is_risen = any(normal * mat4x3f(a, b, c, d) > vec4f(0.0));
        let facets = select(0.0, max(dot(vector, normal), 0.0), is_risen);

        let halfway = stretched(vector, normal, alpha);
        let v_dot_h = saturate(dot(point.toward_eye, halfway));
        let n_dot_l = saturate(dot(normal, reflect(-point.toward_eye, halfway)));
        let unmasked = 4.0 * smith(alpha * alpha, n_dot_l, point.lobe.n_dot_v) * n_dot_l;
        sum += fresnel(point.lobe.f0, v_dot_h) * (facets * unmasked * v_dot_h / max(dot(normal, halfway), 1e-4));
    }
    return sum;
}

fn from_rects(point: Reflector) -> vec3f {
    var radiance = vec3f(0.0);
    for (var index = 0u; index < rects.count; index++) {
        var rect = rects.lights[index];
        rect.center -= point.surface.position;
        if dot(rect.center, cross(rect.u, rect.v)) < 0.0 {
            var share = point.diffuse * (PI * form_factor(rect, point.surface.normal));
            if HAS_FULL_LIGHTING && point.surface.inputs.shading == STANDARD {
                share += highlight(point, rect);
            }
            radiance += rect.radiance * share;
        }
    }
    return radiance;
}
