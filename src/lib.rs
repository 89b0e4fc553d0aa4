//! Checks that a renderer's lighting, fog and tone mapping are numerically right.
//!
//! The `forge-parity` command writes and checks evidence. This library lets a renderer's own test judge its pixels
//! against a case. With `default-features = false` it builds neither our engine nor wgpu. The crate `forge-judge` has
//! the same [`Check`], without the command line too.
//!
//! ```
//! use forge_parity::{Check, Precision, Verdict};
//! # fn my_renderer(scene: &forge_parity::scene::Scene) -> Vec<f32> {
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
//! # Ok::<(), forge_parity::CheckError>(())
//! ```

mod cli;
mod falsify;
mod identify;
mod matrix;
mod producer;
mod recording;
mod suite;

pub use forge_judge::{Check, CheckError, ColorDomain, Judgement, Precision, Verdict, scene};

pub use cli::run;

#[cfg(all(doctest, feature = "engine"))]
#[doc = include_str!("../tests/first-release/documentation.md")]
struct ExamplesOfTheFirstRelease;
