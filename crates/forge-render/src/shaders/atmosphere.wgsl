// The daylight model of Preetham, Shirley and Smits (1999), with a glow round the sun and a night sky. Directions are the world's.

struct Air {
    toward_sun: vec3f,
    illuminance: f32,
    sun_color: vec3f,
    sun_radius: f32,
    turbidity: f32,
    rayleigh: f32,
    mie: f32,
    narrowness: f32,
}

const HALF_TURN = 3.14159265359;

// WGSL lets `acos` be off by 7e-5, and drivers are. This is Abramowitz and Stegun's 4.4.46, good to 2e-8, on the chord.
fn angle_between(one: vec3f, other: vec3f) -> f32 {
    let is_obtuse = dot(one, other) < 0.0;
    let chord = distance(one, select(other, -other, is_obtuse));
    let x = 1.0 - chord * chord / 2.0;
    let high = 0.0308918810 + x * (-0.0170881256 + x * (0.0066700901 - x * 0.0012624911));
    let acute = chord * 0.70710678119 * (1.5707963050 + x * (-0.2145988016 + x * (0.0889789874 + x * (-0.0501743046 + x * high))));
    return select(acute, HALF_TURN - acute, is_obtuse);
}

// WGSL lets `sin` and `cos` be off by 5e-4. This is Lambert's continued fraction, for an angle short of a right one.
fn tangent(angle: f32) -> f32 {
    var tail = 15.0;
    for (var odd = 13.0; odd > 0.0; odd -= 2.0) {
        tail = odd - angle * angle / tail;
    }
    return angle / tail;
}

// Perez's distribution, for Y, x and y.
fn perez(turbidity: f32, cos_zenith: f32, from_sun: f32, cos_from_sun: f32) -> vec3f {
    let a = vec3f(0.1787, -0.0193, -0.0167) * turbidity + vec3f(-1.4630, -0.2592, -0.2608);
    let b = vec3f(-0.3554, -0.0665, -0.0950) * turbidity + vec3f(0.4275, 0.0008, 0.0092);
    let c = vec3f(-0.0227, -0.0004, -0.0079) * turbidity + vec3f(5.3251, 0.2125, 0.2102);
    let d = vec3f(0.1206, -0.0641, -0.0441) * turbidity + vec3f(-2.5771, -0.8989, -1.6537);
    let e = vec3f(-0.0670, -0.0033, -0.0109) * turbidity + vec3f(0.3703, 0.0452, 0.0529);
    let gradation = 1.0 + a * exp(max(b / max(cos_zenith, 0.01), vec3f(-80.0)));
    return max(gradation * (1.0 + c * exp(d * from_sun) + e * cos_from_sun * cos_from_sun), vec3f(1e-5));
}

// Y, x and y straight up, with the sun `tilt` from there.
fn zenith(turbidity: f32, tilt: f32) -> vec3f {
    let chi = (4.0 / 9.0 - turbidity / 120.0) * (HALF_TURN - 2.0 * tilt);
    let luminance = (4.0453 * turbidity - 4.9710) * tangent(chi) - 0.2155 * turbidity + 2.4192;
    let tilts = vec4f(tilt * tilt * tilt, tilt * tilt, tilt, 1.0);
    let hazes = vec3f(turbidity * turbidity, turbidity, 1.0);
    let x = mat3x4f(0.00165, -0.00374, 0.00208, 0.0, -0.02902, 0.06377, -0.03202, 0.00394, 0.11693, -0.21196, 0.06052, 0.25885);
    let y = mat3x4f(0.00275, -0.00610, 0.00316, 0.0, -0.04214, 0.08970, -0.04153, 0.00515, 0.15346, -0.26756, 0.06669, 0.26688);
    return vec3f(max(luminance, 0.0), dot(tilts, x * hazes), dot(tilts, y * hazes));
}

fn power_of(base: f32, exponent: f32) -> f32 {
    return select(0.0, pow(max(base, 1e-30), exponent), base > 0.0);
}

fn sky_color(air: Air, direction: vec3f) -> vec3f {
    let tilt = min(angle_between(air.toward_sun, vec3f(0.0, 1.0, 0.0)), HALF_TURN / 2.0);
    let alignment = dot(direction, air.toward_sun);
    let here = perez(air.turbidity, direction.y, angle_between(direction, air.toward_sun), alignment);
    let yxy = zenith(air.turbidity, tilt) * here / perez(air.turbidity, 1.0, tilt, max(air.toward_sun.y, 0.0));

    let facing = saturate(alignment);
    let glow = 40.0 * air.mie * (0.25 + power_of(facing, mix(2.0, 32.0, air.narrowness)));
    let luminance = yxy.x * air.illuminance * 0.01 * (air.rayleigh + glow);
    let xyz = vec3f(yxy.y, yxy.z, 1.0 - yxy.y - yxy.z) * luminance / max(yxy.z, 1e-4);
    let rgb = xyz * mat3x3f(3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.2040, 1.0570);
    let tint = mix(vec3f(1.0), air.sun_color, 0.08 + 0.32 * facing * facing * facing * facing);
    let day = clamp(rgb, vec3f(0.0), vec3f(65504.0)) * tint;

    let night = mix(vec3f(0.008, 0.012, 0.024), vec3f(0.0015, 0.004, 0.016), power_of(direction.y, 0.35));
    let daylight = smoothstep(-0.12, 0.02, air.toward_sun.y);
    return min(night * (1.0 - daylight) + day * daylight, vec3f(65504.0));
}

// 1 - cos(angle), which would cancel for a small one.
fn versine(angle: f32) -> f32 {
    let half = tangent(min(angle, 3.0) / 2.0);
    return 2.0 * half * half / (1.0 + half * half);
}

fn sun_disc(air: Air, direction: vec3f) -> vec3f {
    if air.toward_sun.y <= 0.0 || air.sun_radius < 1e-12 {
        return vec3f(0.0);
    }
    let core = versine(air.sun_radius);
    let rim = versine(1.5 * air.sun_radius);
    let apart = direction - air.toward_sun;
    let inside = saturate((rim - dot(apart, apart) / 2.0) / max(rim - core, 1e-30));
    return air.sun_color * air.illuminance * inside * inside * (3.0 - 2.0 * inside) / (2.0 * HALF_TURN * core);
}
