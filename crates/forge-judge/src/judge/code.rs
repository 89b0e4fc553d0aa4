//! 8-bit display codes, by table, since a large image needs millions.

use std::sync::LazyLock;

use forge_oracle::srgb;

/// The top bits of an f32 from 0 to 1 pick a bucket, in which the code changes at most once.
const SHIFT: u32 = 16;

/// Each bucket's first code, and the least value that has the next.
static BUCKETS: LazyLock<Vec<(u8, f32)>> = LazyLock::new(|| {
    let code = |bits: u32| of_encoded(srgb::encode(f32::from_bits(bits).into()));
    let bucket = |index: u32| {
        let (mut same, mut next, first) = (index << SHIFT, (index + 1) << SHIFT, code(index << SHIFT));
        let has_step = code(next) > first;
        while has_step && next - same > 1 {
            let middle = same.midpoint(next);
            *if code(middle) == first { &mut same } else { &mut next } = middle;
        }
        (first, f32::from_bits(next))
    };
    (0..=1_f32.to_bits() >> SHIFT).map(bucket).collect()
});

/// NaN is 0.
pub fn of_encoded(encoded: f64) -> u8 {
    (encoded * 255.0 + 0.5) as u8
}

pub fn of_linear(linear: f64) -> u8 {
    let linear = if linear > 0.0 { (linear as f32).min(1.0) } else { 0.0 };
    let (first, next) = BUCKETS[(linear.to_bits() >> SHIFT) as usize];
    first + u8::from(linear >= next)
}

#[test]
fn the_table_gives_what_the_formula_does() {
    for linear in
        (0..1.1_f32.to_bits()).step_by(2003).map(f32::from_bits).chain([-1.0, f32::NAN, f32::INFINITY]).map(f64::from)
    {
        assert_eq!(of_linear(linear), of_encoded(srgb::encode(linear)), "{linear}");
    }
}
