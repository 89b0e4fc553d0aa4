// KHR_materials_iridescence: a thin film in air, after Belcour and Barla 2017, to the second order and unpolarised.
#import brdf
#import layers/specular

// What is the same whatever lies under the film.
struct Film {
    ior: f32,
    // Of the ray inside it.
    cosine: f32,
    top_reflectance: f32,
    // The eye's response to the first and to the second order of interference, in XYZ.
    first_order: vec3f,
    second_order: vec3f,
}

// cos(2 pi turns), to 1e-7 by Taylor's series. WGSL's `cos` may be 5e-4 out, and by any amount past half a turn.
fn cosine_of_turns(turns: vec4f) -> vec4f {
    let angle = (0.25 - abs(turns - round(turns))) * (2.0 * PI);
    let square = angle * angle;
    let tail = 1.0 - square / 42.0 * (1.0 - square / 72.0 * (1.0 - square / 110.0));
    return angle * (1.0 - square / 6.0 * (1.0 - square / 20.0 * tail));
}

// The Fourier transform of the CIE's curves, at a path difference in nanometres. The paper fits a Gaussian in
// frequency to each of X, Y and Z, and a fourth to the blue peak of X.
fn fringe_response(path: f32) -> vec3f {
    let heights = vec4f(5.4856e-13, 4.4201e-13, 5.2481e-13, 9.7470e-14) / 1.0685e-7;
    let waves_per_metre = vec4f(1.6810e6, 1.7953e6, 2.2084e6, 2.2399e6);
    let variances = vec4f(4.3278e9, 9.3046e9, 6.6121e9, 4.5282e9);
    let metres = path * 1e-9;
    let envelopes = heights * sqrt(2.0 * PI * variances) * exp(-4.0 * PI * PI * variances * metres * metres);
    let responses = envelopes * cosine_of_turns(waves_per_metre * metres);
    return responses.xyz + vec3f(responses.w, 0.0, 0.0);
}

fn rec709_of_xyz(xyz: vec3f) -> vec3f {
    return vec3f(
        dot(xyz, vec3f(3.2404542, -1.5371385, -0.4985314)),
        dot(xyz, vec3f(-0.9692660, 1.8760108, 0.0415560)),
        dot(xyz, vec3f(0.0556434, -0.2040259, 1.0572252)),
    );
}

// `thickness` is in nanometres. As in three.js, a film fades into air over its last 0.03 nm.
fn film_of(full_ior: f32, thickness: f32, n_dot_v: f32) -> Film {
    let ior = mix(1.0, full_ior, smoothstep(0.0, 0.03, thickness));
    let cosine = sqrt(max(ior * ior - 1.0 + n_dot_v * n_dot_v, 0.0)) / ior;
    let path = 2.0 * ior * thickness * cosine;
    let top_reflectance = fresnel(reflectance_between(vec3f(ior), 1.0), n_dot_v).x;
    return Film(ior, cosine, top_reflectance, fringe_response(path), fringe_response(2.0 * path));
}

// Airy's sum. A metal is taken for a dielectric of the same F0.
fn film_reflectance(film: Film, base_f0: vec3f) -> vec3f {
    let amplitude = sqrt(clamp(base_f0, vec3f(0.0), vec3f(0.9999)));
    let base_ior = (1.0 + amplitude) / (1.0 - amplitude);
    let bottom_reflectance = fresnel(reflectance_between(base_ior, film.ior), film.cosine);
    let entering = 1.0 - film.top_reflectance;
    let round_trip = clamp(film.top_reflectance * bottom_reflectance, vec3f(1e-5), vec3f(0.9999));
    let returning = entering * entering * bottom_reflectance / (1.0 - round_trip);
    // A round trip shifts the phase by a half turn, or by a whole one over a base of lower index. The specification
    // applies each channel's shift to X, Y and Z in turn.
    let shift = select(vec3f(-1.0), vec3f(1.0), base_ior < vec3f(film.ior));
    let fringes = sqrt(round_trip) * rec709_of_xyz(film.first_order * shift) + round_trip * rec709_of_xyz(film.second_order);
    return max(film.top_reflectance + returning + 2.0 * (returning - entering) * fringes, vec3f(0.0));
}

// The F0 with which Schlick's fifth power would reflect so much at this angle.
fn equivalent_f0(reflectance: vec3f, n_dot_v: f32) -> vec3f {
    let away = 1.0 - n_dot_v;
    let grazing = min(away * away * away * away * away, 0.9999);
    return (reflectance - grazing) / (1.0 - grazing);
}
