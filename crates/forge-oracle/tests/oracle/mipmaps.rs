//! Texture reads against an f32 rasteriser, mip generator and texture unit, each at the ends of what is allowed.

use forge_oracle::scene::{Scene, Texture};
use forge_oracle::{Candidate, Convention, Fault, Oracle};
use glam::{Vec2, Vec3, vec2};
use image::ImageFormat;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const SIDE: u32 = 12;

#[derive(Clone, Debug)]
struct Grey {
    size: [usize; 2],
    codes: Vec<u8>,
}

#[derive(Clone, Copy, Debug)]
struct Driver {
    is_srgb: bool,
    blends_levels: bool,
    /// Its generator drops an odd texel, and does not take a bilinear sample.
    drops_odd: bool,
    /// Added before a level's codes are cut short.
    rounding: f32,
    is_coarse: bool,
    /// Vulkan's least, the ideal, Vulkan's greatest, or OpenGL's greatest.
    scale_factor: usize,
    level_error: f32,
}

fn decode(code: f32) -> f32 {
    if code <= 0.04045 { code / 12.92 } else { ((code + 0.055) / 1.055).powf(2.4) }
}

fn encode(light: f32) -> f32 {
    if light <= 0.0031308 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

impl Grey {
    fn rows(&self) -> Vec<String> {
        let row = |row: &[u8]| Vec::from_iter(row.iter().map(|code| format!("{code:02x}").repeat(3))).join(" ");
        self.codes.chunks(self.size[0]).map(row).collect()
    }

    fn sides(&self) -> Vec2 {
        self.size.map(|side| side as f32).into()
    }

    /// With weights of 8 bits. `at` is in texels, and repeats.
    fn bilinear(&self, at: Vec2, is_srgb: bool) -> f32 {
        let at = ((at - 0.5) * 256.0).round() / 256.0;
        let texel = |right: f32, down: f32| {
            let [x, y] = (at.floor() + vec2(right, down)).rem_euclid(self.sides()).to_array();
            let code = f32::from(self.codes[y as usize * self.size[0] + x as usize]) / 255.0;
            if is_srgb { decode(code) } else { code }
        };
        let share = at - at.floor();
        let row = |down| texel(0.0, down) * (1.0 - share.x) + texel(1.0, down) * share.x;
        row(0.0) * (1.0 - share.y) + row(1.0) * share.y
    }

    fn halved(&self, driver: Driver) -> Option<Self> {
        let size = self.size.map(|side| (side / 2).max(1));
        let stride =
            if driver.drops_odd { Vec2::splat(2.0) } else { self.sides() / vec2(size[0] as f32, size[1] as f32) };
        let code = |index: usize| {
            let mean = self
                .bilinear((vec2((index % size[0]) as f32, (index / size[0]) as f32) + 0.5) * stride, driver.is_srgb);
            (255.0 * if driver.is_srgb { encode(mean) } else { mean } + driver.rounding) as u8
        };
        (size != self.size).then(|| Self { size, codes: (0..size[0] * size[1]).map(code).collect() })
    }
}

impl Driver {
    fn sample(self, chain: &[Grey], uv: Vec2, steps: [Vec2; 2]) -> f32 {
        let [x, y] = steps.map(|step| (step * chain[0].sides()).abs());
        let scale = [
            x.max(y).max_element(),
            x.length().max(y.length()),
            2_f32.sqrt() * x.element_sum().max(y.element_sum()),
            x.max(y).element_sum(),
        ][self.scale_factor];
        let lambda = (scale.log2() + self.level_error).clamp(0.0, chain.len() as f32 - 1.0);
        let read = |level: f32| chain[level as usize].bilinear(uv * chain[level as usize].sides(), self.is_srgb);
        match self.blends_levels {
            true => read(lambda.floor()) * (1.0 - lambda.fract()) + read(lambda.ceil()) * lambda.fract(),
            false => read(lambda.round()),
        }
    }
}

fn grey() -> impl Strategy<Value = Grey> {
    let side = || prop_oneof![Just(32_usize), 1..40_usize];
    let codes = |size: [usize; 2]| prop::collection::vec(any::<u8>(), size[0] * size[1]);
    [side(), side()].prop_flat_map(move |size| codes(size).prop_map(move |codes| Grey { size, codes }))
}

fn driver() -> impl Strategy<Value = Driver> {
    let ends = |low: f32, high: f32| prop_oneof![Just(low), Just(high)];
    (any::<[bool; 4]>(), ends(0.01, 0.99), 0..4_usize, ends(-0.06, 0.06)).prop_map(
        |([is_srgb, blends_levels, drops_odd, is_coarse], rounding, scale_factor, level_error)| Driver {
            is_srgb,
            blends_levels,
            drops_odd,
            rounding,
            is_coarse,
            scale_factor,
            level_error,
        },
    )
}

fn central(oracle: &Oracle, x: u32, y: u32) -> Candidate {
    let mut central = oracle.background();
    oracle.scan(y, x..x + 1, |_, candidates| central = candidates[0]);
    central
}

fn accepts(candidate: Candidate, red: f64) -> bool {
    (candidate.radiance.low()[0]..=candidate.radiance.high()[0]).contains(&red)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Each corner is its place on screen, its depth, its UV, and how it is snapped.
    #[test]
    fn every_conforming_texture_unit_is_accepted(
        image in grey(),
        driver in driver(),
        corners in prop::array::uniform3(([0.5_f32..11.5, 0.5..11.5], 1.0_f32..3.0, [-1.0_f32..1.0, -1.0..1.0], any::<[bool; 2]>())),
    ) {
        let half = SIDE as f32 / 2.0;
        let positions = corners.map(|([x, y], depth, ..)| [(x - half) / half * depth, (half - y) / half * depth, -depth]);
        let scene = json!({
            "width": SIDE, "height": SIDE,
            "camera": { "position": [0, 0, 0], "target": [0, 0, -1], "fovYDeg": 90 },
            "textures": [{ "name": "noise", "rows": image.rows() }],
            "objects": [{
                "mesh": { "positions": positions, "uvs": corners.map(|corner| corner.2) },
                "material": { "type": "unlit", "doubleSided": true, "texture": {
                    "name": "noise",
                    "colorSpace": if driver.is_srgb { "srgb" } else { "linear" },
                    "mipFilter": if driver.blends_levels { "linear" } else { "nearest" },
                } },
            }],
        });
        let oracle = Oracle::new(&serde_json::from_value(scene).unwrap(), Convention::THREE_WEBGPU).unwrap();
        let chain = Vec::from_iter(std::iter::successors(Some(image), |level| level.halved(driver)));

        let [a, b, c] = corners.map(|(place, .., up)| Vec2::from(place) + Vec2::from(up.map(|up| if up { 0.06 } else { -0.06 })));
        let weights = |point: Vec2| {
            Vec3::from([(b, c), (c, a), (a, b)].map(|(from, to)| (from - point).perp_dot(to - point))) / (b - a).perp_dot(c - a)
        };
        let uv = |point: Vec2| {
            let shares = weights(point) / Vec3::from(corners.map(|corner| corner.1));
            (0..3).map(|corner| Vec2::from(corners[corner].2) * shares[corner]).sum::<Vec2>() / shares.element_sum()
        };
        for (x, y) in (0..SIDE).flat_map(|y| (0..SIDE).map(move |x| (x, y))) {
            let (pixel, quad) = (vec2(x as f32, y as f32) + 0.5, vec2((x & !1) as f32, (y & !1) as f32) + 0.5);
            if weights(pixel).min_element() <= 0.0 {
                continue;
            }
            let [row, column] = if driver.is_coarse { [quad; 2] } else { [quad.with_y(pixel.y), quad.with_x(pixel.x)] };
            let drawn = driver.sample(&chain, uv(pixel), [uv(row + Vec2::X) - uv(row), uv(column + Vec2::Y) - uv(column)]);
            let mut is_accepted = false;
            oracle.scan(y, x..x + 1, |_, all| is_accepted = all.iter().any(|one| one.is_subject && accepts(*one, drawn.into())));
            prop_assert!(is_accepted, "({x}, {y}): {drawn} is outside {:?}", central(&oracle, x, y).radiance);
        }
    }
}

/// A square that fills 16×16 pixels, across which the texture repeats `scale` times.
fn square(texture: Value, mut slot: Value, scale: [f64; 2]) -> Scene {
    (slot["name"], slot["scale"]) = (texture["name"].clone(), json!(scale));
    let scene = json!({
        "width": 16, "height": 16,
        "camera": { "type": "orthographic", "position": [0, 0, 1], "halfHeight": 1 },
        "textures": [texture],
        "objects": [{
            "quad": { "center": [0, 0, 0], "u": [1, 0, 0], "v": [0, 1, 0] },
            "material": { "type": "unlit", "texture": slot },
        }],
    });
    serde_json::from_value(scene).unwrap()
}

fn oracle(scene: &Scene) -> Oracle {
    Oracle::new(scene, Convention::THREE_WEBGPU).unwrap()
}

/// 16×16, in which level n is flat at code 51 n.
fn ladder() -> Value {
    let level = |n: usize| Grey { size: [16 >> n; 2], codes: vec![51 * n as u8; 256 >> (2 * n)] }.rows();
    json!({ "name": "ladder", "rows": level(0), "levels": ([1, 2, 3, 4].map(level)) })
}

#[test]
fn two_texels_a_pixel_are_level_one_and_a_bias_of_two_is_outside_its_range() {
    let oracle = oracle(&square(ladder(), json!({ "colorSpace": "linear", "mipFilter": "linear" }), [2.0; 2]));
    let level = &oracle.explain(5, 5).surface.unwrap().levels[0];
    assert!((level.level - 1.0).abs() < 1e-9);
    assert!((0.85..1.0 - 1.0 / 16.0).contains(&level.range[0]) && (2.0 + 1.0 / 16.0..2.15).contains(&level.range[1]));
    assert!((oracle.radiance(5, 5)[0] - 0.2).abs() < 1e-9);
    let biased = oracle.with_faults(&[Fault::MipBias(2.0)]).radiance(5, 5)[0];
    assert!((biased - 0.6).abs() < 1e-9 && !accepts(central(&oracle, 5, 5), biased));
}

#[test]
fn only_a_declared_anisotropy_may_read_a_finer_level() {
    // The ideal level is 3 less log₂ of the anisotropy, and the one below that may be read alone.
    for (anisotropy, finest) in [(1, 2), (2, 1), (4, 0)] {
        let slot = json!({ "colorSpace": "linear", "mipFilter": "linear", "anisotropy": anisotropy });
        let candidate = central(&oracle(&square(ladder(), slot, [8.0, 2.0])), 5, 5);
        assert!(accepts(candidate, 0.6));
        for level in 0..2 {
            assert_eq!(accepts(candidate, 0.2 * f64::from(level)), level >= finest, "level {level} at {anisotropy}");
        }
    }
}

#[test]
fn black_and_white_average_to_half_the_light_and_not_half_the_code() {
    let checks = json!({ "name": "checks", "rows": ["000000 ffffff", "ffffff 000000"] });
    let oracle = oracle(&square(checks, json!({ "colorSpace": "srgb", "mipFilter": "linear" }), [64.0; 2]));
    let candidate = central(&oracle, 5, 5);
    assert!(accepts(candidate, 0.5) && !accepts(candidate, 0.51) && !accepts(candidate, 0.49));
    // Code 128.
    assert!((oracle.with_faults(&[Fault::MipsAveragedEncoded]).radiance(5, 5)[0] - 0.21586).abs() < 1e-5);
}

#[test]
fn the_minifying_filter_is_used_only_where_a_texel_is_smaller_than_a_pixel() {
    let stripes = json!({ "name": "stripes", "rows": ["000000 ffffff"] });
    let slot = json!({ "colorSpace": "linear", "filter": "linear", "minFilter": "nearest" });
    // Pixel 0 is 1.25 texels in, and at the lesser scale pixel 2 is.
    assert_eq!(oracle(&square(stripes.clone(), slot.clone(), [20.0, 1.0])).radiance(0, 5)[0], 1.0);
    assert!((oracle(&square(stripes, slot, [4.0, 1.0])).radiance(2, 5)[0] - 0.75).abs() < 1e-9);
}

fn with_file(bytes: Vec<u8>) -> Scene {
    let texture = serde_json::to_value(Texture::encoded("file", bytes)).unwrap();
    square(texture, json!({ "colorSpace": "linear", "filter": "nearest" }), [1.0; 2])
}

fn flat_file([width, height]: [u32; 2], format: ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(width, height, [128; 3].into()).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[test]
fn a_jpeg_may_be_three_codes_off_and_a_lossless_file_none() {
    for (format, codes) in [(ImageFormat::Png, 0.0), (ImageFormat::WebP, 0.0), (ImageFormat::Jpeg, 3.0)] {
        let candidate = central(&oracle(&with_file(flat_file([16; 2], format))), 5, 5);
        assert!(accepts(candidate, (128.0 + codes) / 255.0) && accepts(candidate, (128.0 - codes) / 255.0));
        assert!(!accepts(candidate, (128.5 + codes) / 255.0), "{format:?}");
    }
}

#[test]
fn a_broken_or_oversized_file_is_refused_by_name() {
    let whole = flat_file([16; 2], ImageFormat::Png);
    for (bytes, reason) in [
        (b"GIF89a".to_vec(), "cannot be decoded"),
        (whole[..whole.len() - 30].to_vec(), "cannot be decoded"),
        (flat_file([4097, 1], ImageFormat::Png), "4097×1"),
    ] {
        let error = with_file(bytes).validate().unwrap_err();
        assert!(error.field == "textures[0].data" && error.actual.contains(reason), "{error}");
    }
}
