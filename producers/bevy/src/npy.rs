//! Writes NumPy files, which need no more than a header.

use crate::render::Frame;

/// With the 10 bytes before it, the header must fill a multiple of 64.
const HEADER_BYTES: u16 = 118;

pub fn encode(frame: &Frame) -> Vec<u8> {
    let Frame { width, height, is_half_float, rgba } = frame;
    let kind = if *is_half_float { "<f2" } else { "|u1" };
    let fields = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({height}, {width}, 4)}}");
    let header = format!("{fields:<0$}\n", usize::from(HEADER_BYTES) - 1);
    [b"\x93NUMPY\x01\x00".as_slice(), &HEADER_BYTES.to_le_bytes(), header.as_bytes(), rgba].concat()
}
