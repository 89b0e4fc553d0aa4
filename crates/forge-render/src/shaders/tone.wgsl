// Tone curves. Those that three.js r184 has take its constants.
#import view

// Matrices are written row by row, so the vector goes on the left.
fn transform_color(rows: mat3x3f, color: vec3f) -> vec3f {
    return color * rows;
}

fn clamp_to_display(color: vec3f) -> vec3f {
    return saturate(color);
}

// `pow` is undefined at 0 on some drivers.
fn undo_gamma(color: vec3f) -> vec3f {
    return select(vec3f(0.0), pow(max(color, vec3f(1e-12)), vec3f(2.2)), color > vec3f(1e-12));
}

// Hejl and Burgess-Dawson.
fn cineon(color: vec3f) -> vec3f {
    let x = max(color - 0.004, vec3f(0.0));
    return undo_gamma(x * (6.2 * x + 0.5) / (x * (6.2 * x + 1.7) + 0.06));
}

// WebGPURenderer scales the linear term by the quadratic one's coefficient.
fn aces_denominator(x: vec3f) -> vec3f {
    return x * (x + 0.4329510) * 0.983729 + 0.238081;
}

// Stephen Hill's fit.
fn aces_hill(color: vec3f) -> vec3f {
    let into_aces = mat3x3f(0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777);
    let out_of_aces = mat3x3f(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602);
    let x = transform_color(into_aces, color);
    let fitted = (x * (x + 0.0245786) - 0.000090537) / aces_denominator(x);
    return clamp_to_display(transform_color(out_of_aces, fitted));
}

fn aces_filmic(color: vec3f) -> vec3f {
    return aces_hill(color / 0.6);
}

// Krzysztof Narkowicz's fit.
fn aces_narkowicz(x: vec3f) -> vec3f {
    return clamp_to_display(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14));
}

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for the contrast curve.
fn agx(color: vec3f) -> vec3f {
    let into_rec2020 = mat3x3f(0.6274, 0.3293, 0.0433, 0.0691, 0.9195, 0.0113, 0.0164, 0.0880, 0.8956);
    let inset = mat3x3f(
        0.856627153315983, 0.0951212405381588, 0.0482516061458583,
        0.137318972929847, 0.761241990602591, 0.101439036467562,
        0.11189821299995, 0.0767994186031903, 0.811302368396859,
    );
    let outset = mat3x3f(
        1.1271005818144368, -0.11060664309660323, -0.016493938717834573,
        -0.1413297634984383, 1.157823702216272, -0.016493938717834257,
        -0.14132976349843826, -0.11060664309660294, 1.2519364065950405,
    );
    let out_of_rec2020 = mat3x3f(1.6605, -0.5876, -0.0728, -0.1246, 1.1329, -0.0083, -0.0182, -0.1006, 1.1187);

    let stops = log2(max(transform_color(inset, transform_color(into_rec2020, color)), vec3f(1e-10)));
    let x = saturate((stops + 12.47393) / (4.026069 + 12.47393));
    let contrast = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return clamp_to_display(transform_color(out_of_rec2020, undo_gamma(transform_color(outset, contrast))));
}

// Khronos PBR Neutral.
fn neutral(color: vec3f) -> vec3f {
    let darkest = min(color.r, min(color.g, color.b));
    let lowered = color - select(0.04, darkest - 6.25 * darkest * darkest, darkest < 0.08);
    let brightest = max(lowered.r, max(lowered.g, lowered.b));
    if brightest < 0.76 {
        return lowered;
    }
    let compressed = 1.0 - 0.24 * 0.24 / (brightest + 0.24 - 0.76);
    let saturation = 1.0 / (0.15 * (brightest - compressed) + 1.0);
    return mix(vec3f(compressed), lowered * (compressed / brightest), saturation);
}

fn luminance_of(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

// Reinhard et al. 2002, equation 4.
fn reinhard_extended(color: vec3f) -> vec3f {
    let luminance = luminance_of(color);
    let gain = (1.0 + luminance / (view.white_point * view.white_point)) / (1.0 + luminance);
    return color * (gain * (luminance / max(luminance, 1e-5)));
}

// John Hable's curve for Uncharted 2, with a linear angle of 0.1, a toe strength of 0.2 and a toe denominator of 0.3.
fn filmic(x: vec3f, shoulder: f32, linear_strength: f32, toe_numerator: f32) -> vec3f {
    let above = x * (shoulder * x + 0.1 * linear_strength) + 0.2 * toe_numerator;
    let below = x * (shoulder * x + linear_strength) + 0.2 * 0.3;
    return above / below - toe_numerator / 0.3;
}

fn hable(color: vec3f) -> vec3f {
    return filmic(color, 0.15, 0.5, 0.02) / filmic(vec3f(11.2), 0.15, 0.5, 0.02);
}

// As PlayCanvas has it.
fn hejl(color: vec3f) -> vec3f {
    return 1.25 * filmic(max(color - 0.004, vec3f(0.0)), 0.22, 0.3, 0.01);
}

// Tomasz Stachowiak's Somewhat Boring Display Transform.
fn somewhat_boring(color: vec3f) -> vec3f {
    let luminance = luminance_of(color);
    let chroma = length(color * mat2x3f(-0.1146, -0.3854, 0.5, 0.5, -0.4542, -0.0458));
    let colorfulness = 1.0 - exp(-2.4 * min(chroma, 100.0));
    let washing = max(0.8 * (colorfulness - 0.7), 0.0);
    let hue_kept = color * max((1.0 - exp(-luminance)) / max(luminance, 1e-5), 0.0);
    let each_channel = 1.0 - exp(-mix(color, vec3f(luminance), washing * washing));
    return 0.97 * mix(hue_kept, each_channel, colorfulness * colorfulness);
}

// The cases are the values of `ToneCurve`.
fn tone_map(radiance: vec3f) -> vec3f {
    // Some curves square their input, which must stay within f32.
    let color = min(radiance * view.exposure, vec3f(1e18));
    switch view.tone_curve {
        case 1u: { return clamp_to_display(color); }
        case 2u: { return clamp_to_display(color / (1.0 + color)); }
        case 3u: { return cineon(color); }
        case 4u: { return aces_filmic(color); }
        case 5u: { return agx(color); }
        case 6u: { return neutral(color); }
        case 7u: { return reinhard_extended(radiance * view.exposure); }
        case 8u: { return aces_hill(color); }
        case 9u: { return aces_narkowicz(color); }
        case 10u: { return 1.0 - exp2(-1.590579 * color); }
        case 11u: { return hable(color); }
        case 12u: { return hejl(color); }
        case 13u: { return color / (1.0 + luminance_of(color)); }
        case 14u: { return somewhat_boring(color); }
        default: { return radiance; }
    }
}
