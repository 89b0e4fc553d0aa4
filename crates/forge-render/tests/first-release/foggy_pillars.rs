//! Draws a row of pillars in ground fog, and saves the picture.
//!
//! `cargo run -p forge-render --example foggy_pillars`

mod pillars;

use forge_render::{Adapter, FrameSettings, Renderer};

fn main() -> pillars::Outcome {
    pillars::draw_and_save(Renderer::new(&Adapter::best()?, FrameSettings::new(640, 360))?, "pillars.png")
}
