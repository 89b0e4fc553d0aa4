//! Judges a renderer's pixels against a case, from that renderer's own tests.
//!
//! This is forge-parity's judge alone. It builds no command line, no engine and no wgpu.
//!
//! ```
//! use forge_judge::{Check, Precision, Verdict};
//! # fn my_renderer(scene: &forge_judge::scene::Scene) -> Vec<f32> {
//! #     let oracle = forge_oracle::Oracle::new(scene, forge_oracle::Convention::THREE_WEBGPU).unwrap();
//! #     let pixels = (0..scene.height).flat_map(|y| (0..scene.width).map(move |x| (x, y)));
//! #     pixels.flat_map(|(x, y)| oracle.radiance(x, y)).map(|channel| channel as f32).collect()
//! # }
//!
//! let check = Check::load("many-lights")?;
//! let rgba: Vec<f32> = my_renderer(check.scene());
//! check.judge(&rgba, Precision::F32)?.assert_pass();
//!
//! // The same frame, 5% too bright.
//! let bright: Vec<f32> = rgba.chunks(4).flat_map(|pixel| &pixel[..3]).map(|channel| channel * 1.05).collect();
//! let judgement = check.judge(&bright, Precision::F32)?;
//! assert_eq!((judgement.verdict(), judgement.causes().next()), (Verdict::Fail, Some("gain")));
//! # Ok::<(), forge_judge::CheckError>(())
//! ```
//!
//! Its hidden modules serve the other crates of forge-parity, and may change in any release.

#[doc(hidden)]
pub mod calibration;
#[doc(hidden)]
pub mod capture;
mod check;
#[doc(hidden)]
pub mod faults;
mod insensitive;
#[doc(hidden)]
pub mod judge;
#[doc(hidden)]
pub mod outcome;
#[doc(hidden)]
pub mod sequence;
#[doc(hidden)]
pub mod wording;

pub use forge_case::ColorDomain;
pub use forge_oracle::scene;

pub use check::{Check, CheckError, Judgement, Precision};
pub use outcome::Verdict;
