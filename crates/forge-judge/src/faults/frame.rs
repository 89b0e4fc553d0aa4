//! Faults of the frame as a whole, and of its readback.

use forge_oracle::Fault;
use serde_json::json;

use super::{Context, Layout, Model, Plant, Record, Step};
use crate::capture::{Capture, Format};

pub(super) fn records() -> Vec<Record> {
    let shifted = "return original(position + vec3f(0.5, 0.0, 0.0) * pixel_size(position.z));";
    vec![
        Record::new("non-finite", "look for a division by zero, pow of a negative number, or an overflow of f16")
            .local()
            .models(|_| [Model::new(Step::NotFinite)])
            .planted(Plant::in_frame(|capture| capture.middle_mut()[1] = f32::NAN)),
        Record::new("y-flip", "the top row comes first; OpenGL reads back from the bottom")
            .models(|_| [Model::new(Step::Moved(Layout::FlipY))])
            .planted(Plant::in_frame(flip_rows)),
        Record::new("x-flip", "the view is left-handed")
            .models(|_| [Model::new(Step::Moved(Layout::FlipX))])
            .planted(Plant::in_frame(flip_columns)),
        Record::new("row-padding", "skip the padding at the end of each row of the readback")
            .local()
            .models(paddings)
            .planted(Plant::in_frame(pad_rows)),
        Record::new("pixel-offset", "sample at pixel centres; look for a half-pixel shift or leftover jitter")
            .models(|_| offsets())
            .planted(Plant::hook("mesh", "clip_position", shifted)),
        Record::new(
            "precision",
            "the image was held more coarsely than its file shows; if that is f16, declare it with --format f16",
        )
        .local()
        .models(precision)
        .planted(Plant::in_frame(coarsen)),
    ]
}

pub(super) fn black() -> Vec<Record> {
    // Such a frame is often transparent too, so any value from 0 up is allowed.
    let anything = Step::Rounded { step: f64::MAX, is_relative: false };
    vec![
        Record::new("black-frame", "nothing was drawn or read back; look for a validation error or a lost device")
            .local()
            .models(move |_| [Model::new(anything.clone())])
            .planted(Plant::in_frame(|capture| capture.pixels.fill([0.0; 4]))),
    ]
}

/// Rows are aligned to 256 bytes, and the padding reads as zeros.
fn paddings(Context { capture, .. }: &Context) -> Vec<Model> {
    let width = capture.width;
    let strides = [16, 32, 64].map(|pixels| width.next_multiple_of(pixels)).into_iter();
    let is_padded = |&stride: &u32| {
        let mut padding = capture.pixels.chunks(stride as usize).flat_map(|row| row.iter().skip(width as usize));
        stride > width && padding.all(|pixel| pixel[..3] == [0.0; 3])
    };
    let model = |stride| Model::new(Step::Moved(Layout::Padded(stride))).form(json!({ "stride": stride }));
    strides.filter(is_padded).map(model).collect()
}

/// Whole and half pixels, and then any shift that could be noticed.
fn offsets() -> Vec<Model> {
    let steps = [0.0, 0.5, -0.5, 1.0, -1.0];
    let usual = steps.into_iter().flat_map(|dx| steps.map(|dy| [dx, dy])).skip(1);
    let usual =
        usual.map(|[dx, dy]| Model::of(Fault::PixelOffset([dx, dy])).form(json!({ "dx": dx, "dy": dy })).alone());
    let any = Model::fitted(&["dx", "dy"], [[0.0; 2]], |by| Step::Render(Fault::PixelOffset([by[0], by[1]])))
        .only(|by| (0.1..=4.0).contains(&by[0].abs().max(by[1].abs())));
    usual.chain([any]).collect()
}

/// A wider tolerance would fit any small error, so the values must really lie on the coarser grid.
fn precision(context: &Context) -> Option<Model> {
    let colors = || context.capture.pixels.iter().flat_map(|pixel| &pixel[..3]).filter(|value| value.is_normal());
    let fewest_zeros = colors().map(|value| value.to_bits().trailing_zeros()).min()?.min(18);
    let declared = if context.stores.iter().all(|store| store.format == Format::F32) { 23 } else { 10 };
    let (step, form) = match 23 - fewest_zeros {
        bits if bits <= 10 && bits < declared => {
            (Step::Rounded { step: 1.0 / f64::from(1 << bits), is_relative: true }, json!({ "mantissaBits": bits }))
        }
        _ if colors().all(|value| (value * 255.0 - (value * 255.0).round()).abs() < value / 4.0 && *value <= 1.0) => {
            (Step::Rounded { step: 1.0 / 255.0, is_relative: false }, json!({ "codeBits": 8 }))
        }
        _ => return None,
    };
    Some(Model::new(step).form(form))
}

fn flip_rows(capture: &mut Capture) {
    capture.pixels = capture.pixels.rchunks(capture.width as usize).flatten().copied().collect();
}

fn flip_columns(capture: &mut Capture) {
    capture.pixels.chunks_mut(capture.width as usize).for_each(<[_]>::reverse);
}

fn pad_rows(capture: &mut Capture) {
    let width = capture.width as usize;
    let padding = vec![[0.0; 4]; width.next_multiple_of(32) - width];
    let padded = capture.pixels.chunks(width).flat_map(|row| row.iter().chain(&padding));
    capture.pixels = padded.take(capture.pixels.len()).copied().collect();
}

fn coarsen(capture: &mut Capture) {
    let lost_bits = if capture.format == Format::F32 { 13 } else { 17 };
    for value in capture.pixels.as_flattened_mut() {
        *value = f32::from_bits(value.to_bits() >> lost_bits << lost_bits);
    }
}
