//! The files beside a report that show it to people and to other tools. The report lists the hash of each.

pub mod in_toto;
mod junit;
pub mod markdown;

use std::io::{self, Write};

use super::html::{self, Images};
use crate::expectations::Review;
use crate::report::{Manifest, Report};

pub struct View {
    pub file: &'static str,
    /// How the file starts, which marks it as ours.
    pub opening: &'static str,
    pub write: fn(&Sources, &mut dyn Write) -> io::Result<()>,
}

pub struct Sources<'a> {
    pub manifest: &'a Manifest,
    pub report: &'a Report,
    pub review: &'a Review,
    pub images: &'a Images,
}

/// The in-toto statement is not among them, since it holds the report's own hash.
pub const ALL: [View; 3] = [html::VIEW, junit::VIEW, markdown::VIEW];
