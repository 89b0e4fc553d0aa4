use std::io::Cursor;

use ::exr::prelude::*;
use forge_case::case::{Case, ColorDomain};
use proptest::prelude::{ProptestConfig, any, prop_assert_eq, proptest};
use proptest::test_runner::RngSeed;

use super::read::decode;
use super::{Capture, Format};

const WIDTH: usize = 20;
const HEIGHT: usize = 9;

/// Different at every pixel and channel, and exact in f16.
fn value(x: usize, y: usize, channel: usize) -> f32 {
    ((y * WIDTH + x) * 4 + channel) as f32 / 1024.0
}

fn case() -> Case {
    let mut case = Case::bundled("box");
    (case.scene.width, case.scene.height) = (WIDTH as u32, HEIGHT as u32);
    case
}

#[track_caller]
fn assert_reads(file: &[u8], format: Format, has_alpha: bool) {
    let pixel = |at| {
        [0, 1, 2, 3].map(|channel| if channel < 3 || has_alpha { value(at % WIDTH, at / WIDTH, channel) } else { 1.0 })
    };
    let expected =
        Capture::new([WIDTH as u32, HEIGHT as u32], format, has_alpha, (0..WIDTH * HEIGHT).map(pixel).collect());
    assert_eq!(decode(file, &case(), None).unwrap(), expected);
}

#[track_caller]
fn assert_refused(file: &[u8], code: &str, said: &str) {
    let reason = decode(file, &case(), None).unwrap_err();
    assert!(reason.code == code && format!("{} {}", reason.detail, reason.hint).contains(said), "{reason:?}");
}

/// `names` are in RGBA order, over and over.
fn layer(names: &[&str], is_half: bool, encoding: Encoding) -> Layer<AnyChannels<FlatSamples>> {
    let channel = |(index, name): (usize, &&str)| {
        let values = (0..WIDTH * HEIGHT).map(|at| value(at % WIDTH, at / WIDTH, index % 4));
        let samples = if is_half {
            FlatSamples::F16(values.map(f16::from_f32).collect())
        } else {
            FlatSamples::F32(values.collect())
        };
        AnyChannel::new(*name, samples)
    };
    Layer::new(
        (WIDTH, HEIGHT),
        LayerAttributes::default(),
        encoding,
        AnyChannels::sort(names.iter().enumerate().map(channel).collect()),
    )
}

fn exr_file(layers: Vec<Layer<AnyChannels<FlatSamples>>>, display: IntegerBounds) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    Image::from_layers(ImageAttributes::new(display), layers).write().non_parallel().to_buffered(&mut file).unwrap();
    file.into_inner()
}

fn plain_exr(names: &[&str]) -> Vec<u8> {
    exr_file(vec![layer(names, false, Encoding::UNCOMPRESSED)], IntegerBounds::from_dimensions((WIDTH, HEIGHT)))
}

fn pfm(header: &str, bytes: fn(f32) -> [u8; 4]) -> Vec<u8> {
    let values = (0..HEIGHT).rev().flat_map(|y| (0..WIDTH * 3).map(move |at| value(at / 3, y, at % 3)));
    header.bytes().chain(values.flat_map(bytes)).collect()
}

fn npy(fields: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    b"\x93NUMPY\x01\x00\x76\x00"
        .iter()
        .copied()
        .chain(format!("{:117}\n", format!("{{{fields}}}")).bytes())
        .chain(data)
        .collect()
}

#[test]
fn exr_reads_in_every_lossless_form() {
    use Compression::*;
    for compression in [Uncompressed, RLE, ZIP1, ZIP16, PIZ, PXR24, B44, B44A] {
        for (blocks, line_order) in
            [(Blocks::ScanLines, LineOrder::Decreasing), (Blocks::Tiles(Vec2(8, 8)), LineOrder::Increasing)]
        {
            for (names, is_half) in [(&["R", "G", "B", "A"][..], true), (&["R", "G", "B"], false)] {
                let layer = layer(names, is_half, Encoding { compression, blocks, line_order });
                let file = exr_file(vec![layer], IntegerBounds::from_dimensions((WIDTH, HEIGHT)));
                match (compression, is_half) {
                    (B44 | B44A, true) => assert_eq!(decode(&file, &case(), None).unwrap().lossy, Some("B44")),
                    (PXR24, false) => assert_reads(&file, Format::F24, false),
                    _ => assert_reads(&file, if is_half { Format::F16 } else { Format::F32 }, is_half),
                }
            }
        }
    }
}

#[test]
fn exr_layers_are_chosen_only_where_there_is_one_meaning() {
    assert_reads(
        &plain_exr(&["View.Combined.R", "View.Combined.G", "View.Combined.B", "View.Depth.Z"]),
        Format::F32,
        false,
    );
    assert_reads(&plain_exr(&["R", "G", "B", "A", "a.B", "a.G", "a.R"]), Format::F32, true);
    assert_reads(&plain_exr(&["red", "green", "blue"]), Format::F32, false);
    assert_refused(&plain_exr(&["Y"]), "capture-encoding-unsupported", "only Y");

    let two = plain_exr(&["a.R", "a.G", "a.B", "Z", "b.B", "b.G", "b.R"]);
    assert_refused(&two, "capture-layer-ambiguous", "\"a\", \"b\"");
    assert_eq!(decode(&two, &case(), Some("b")).unwrap().pixels[0][0], value(0, 0, 2));
    assert_eq!(decode(&two, &case(), Some("c")).unwrap_err().code, "capture-layer-missing");

    let parts = [("left", ["R", "G", "B"]), ("right", ["B", "G", "R"])].map(|(name, channels)| Layer {
        attributes: LayerAttributes::named(name),
        ..layer(&channels, false, Encoding::UNCOMPRESSED)
    });
    let parts = exr_file(parts.into(), IntegerBounds::from_dimensions((WIDTH, HEIGHT)));
    assert_refused(&parts, "capture-layer-ambiguous", "\"left\", \"right\"");
    assert_eq!(decode(&parts, &case(), Some("right")).unwrap().pixels[0][0], value(0, 0, 2));
}

#[test]
fn an_exr_data_window_is_placed_in_its_display_window() {
    let shifted = |display| {
        let mut layer = layer(&["R", "G", "B"], false, Encoding::UNCOMPRESSED);
        layer.attributes.layer_position = Vec2(-2, 3);
        exr_file(vec![layer], display)
    };
    let pixels = decode(&shifted(IntegerBounds::from_dimensions((WIDTH, HEIGHT))), &case(), None).unwrap().pixels;
    assert_eq!([pixels[2 * WIDTH][1], pixels[3 * WIDTH][1], pixels[4 * WIDTH - 1][1]], [0.0, value(2, 0, 1), 0.0]);
    assert_reads(&shifted(IntegerBounds::from_dimensions((640, 480))), Format::F32, false);
}

#[test]
fn pfm_reads_in_either_byte_order_and_with_any_line_ending() {
    assert_reads(&pfm("PF\n20 9\n-1.0\n", f32::to_le_bytes), Format::F32, false);
    assert_reads(&pfm("PF\r\n# by hand\r\n20 9\r\n1\r\n", f32::to_be_bytes), Format::F32, false);
    assert_refused(&pfm("PF\n9 20\n-1\n", f32::to_le_bytes), "capture-size-mismatch", "swapped");
    assert_refused(&pfm("Pf\n20 9\n-1\n", f32::to_le_bytes), "capture-encoding-unsupported", "not colour");
}

#[test]
fn npy_reads_in_any_layout_and_float_type() {
    let last = (0..WIDTH * HEIGHT * 4).map(|at| value(at / 4 % WIDTH, at / 4 / WIDTH, at % 4));
    let first = (0..WIDTH * HEIGHT * 3).map(|at| value(at % WIDTH, at / WIDTH % HEIGHT, at / WIDTH / HEIGHT));
    let by_column = (0..WIDTH * HEIGHT * 3).map(|at| value(at / HEIGHT % WIDTH, at % HEIGHT, at / WIDTH / HEIGHT));
    let halves = last.flat_map(|value| f16::from_f32(value).to_le_bytes());
    assert_reads(&npy("'descr': '<f2', 'fortran_order': False, 'shape': (9, 20, 4)", halves), Format::F16, true);
    let doubles = first.flat_map(|value| f64::from(value).to_be_bytes());
    assert_reads(&npy("'descr': '>f8', 'fortran_order': False, 'shape': (1, 3, 9, 20)", doubles), Format::F32, false);
    let singles = by_column.flat_map(f32::to_le_bytes);
    assert_reads(&npy("'descr': '<f4', 'fortran_order': True, 'shape': (9, 20, 3)", singles), Format::F32, false);
    assert_refused(
        &npy("'descr': '<i4', 'fortran_order': False, 'shape': (9, 20, 3)", []),
        "capture-encoding-unsupported",
        "<i4",
    );
    assert_refused(
        &npy("'descr': '<f4', 'fortran_order': False, 'shape': (9, 20)", []),
        "capture-encoding-unsupported",
        "[9, 20]",
    );
}

#[test]
fn png_is_for_display_encoded_cases_only() {
    let mut file = Cursor::new(Vec::new());
    image::RgbImage::from_pixel(WIDTH as u32, HEIGHT as u32, [0, 51, 255].into())
        .write_to(&mut file, image::ImageFormat::Png)
        .unwrap();
    assert_refused(file.get_ref(), "capture-domain-mismatch", "linearHdr");
    let mut encoded = case();
    encoded.color_domain = ColorDomain::DisplayEncoded;
    let capture = decode(file.get_ref(), &encoded, None).unwrap();
    assert_eq!((capture.format, capture.pixels[0]), (Format::Unorm(8), [0.0, 0.2, 1.0, 1.0]));
    assert_refused(b"\xff\xd8\xff\xe0", "capture-encoding-unsupported", "JPEG");
}

#[test]
fn png_is_read_to_its_significant_bits() {
    let mut file = Vec::new();
    let mut encoder = ::png::Encoder::new(&mut file, WIDTH as u32, HEIGHT as u32);
    encoder.set_color(::png::ColorType::Rgba);
    encoder.set_depth(::png::BitDepth::Sixteen);
    let mut writer = encoder.write_header().unwrap();
    writer.write_chunk(::png::chunk::sBIT, &[10, 10, 10, 2]).unwrap();
    let pixel = [1023_u16 << 6, 341 << 6, 0, 3 << 14].map(u16::to_be_bytes).concat();
    writer.write_image_data(&pixel.repeat(WIDTH * HEIGHT)).unwrap();
    writer.finish().unwrap();
    let mut encoded = case();
    encoded.color_domain = ColorDomain::DisplayEncoded;
    let capture = decode(&file, &encoded, None).unwrap();
    assert_eq!((capture.format, capture.pixels[0]), (Format::Unorm(10), [1.0, 1.0 / 3.0, 0.0, 1.0]));
}

#[test]
fn a_header_that_declares_a_huge_image_is_refused_by_its_size() {
    assert_refused(b"PF\n4000000000 4000000000\n-1\n", "capture-size-mismatch", "4000000000×4000000000");
    assert_refused(
        &npy("'descr': '<f4', 'fortran_order': False, 'shape': (900000, 900000, 4)", []),
        "capture-size-mismatch",
        "900000",
    );
    let mut file = plain_exr(&["R", "G", "B"]);
    let window = file.windows(17).position(|run| run == b"dataWindow\0box2i\0").unwrap() + 17 + 4;
    file[window + 8..window + 12].copy_from_slice(&999_999_i32.to_le_bytes());
    assert_refused(&file, "capture-size-mismatch", "1000000×9");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_never_panics_and_a_cut_one_is_never_read(kind in 0..3_usize, at in 0..400_usize, byte in any::<u8>(), kept in 0.0..1.0) {
        let mut file = match kind {
            0 => plain_exr(&["R", "G", "B"]),
            1 => pfm("PF\n20 9\n-1.0\n", f32::to_le_bytes),
            _ => npy("'descr': '<f4', 'fortran_order': False, 'shape': (9, 20, 3)", [0; WIDTH * HEIGHT * 12]),
        };
        prop_assert_eq!(decode(&file[..(file.len() as f64 * kept) as usize], &case(), None).ok(), None);
        file[at] = byte;
        if let Ok(capture) = decode(&file, &case(), None) {
            prop_assert_eq!(capture.pixels.len(), WIDTH * HEIGHT);
        }
    }
}
