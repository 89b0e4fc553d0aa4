//! Shows the pillars in a window. Any key destroys the device, to show recovery.
//!
//! `cargo run -p forge-render --example window --features window`

mod pillars;

use std::sync::Arc;

use forge_render::{Adapter, FrameSettings, Owners, RenderError, Renderer, World};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

struct Viewer {
    renderer: Renderer,
    world: World,
    window: Option<Arc<Window>>,
    outcome: pillars::Outcome,
}

impl Viewer {
    fn open(&mut self, events: &ActiveEventLoop) -> pillars::Outcome {
        self.renderer.restore_surface();
        let window = Arc::new(events.create_window(Window::default_attributes().with_title("forge-render"))?);
        Ok(self.renderer.attach_window(Arc::clone(self.window.insert(window)))?)
    }

    fn redraw(&mut self) -> pillars::Outcome {
        let Some(window) = &self.window else { return Ok(()) };
        let size = window.inner_size();
        let configured = self.renderer.configure(FrameSettings::new(size.width.max(1), size.height.max(1)));
        match configured.and_then(|()| self.renderer.draw(&[&self.world], Owners::default())) {
            Err(RenderError::DeviceLost { .. }) => println!("recovered, as generation {}", self.renderer.recover()?),
            Err(RenderError::SurfaceReleased) => return Ok(()),
            drawn => _ = drawn?,
        }
        window.request_redraw();
        Ok(())
    }
}

impl ApplicationHandler for Viewer {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.outcome = self.open(events).inspect_err(|_| events.exit());
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        self.renderer.release_surface();
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() => self.renderer.destroy_device(),
            WindowEvent::RedrawRequested if self.outcome.is_ok() => {
                self.outcome = self.redraw().inspect_err(|_| events.exit())
            }
            _ => {}
        }
    }
}

fn main() -> pillars::Outcome {
    let mut renderer = Renderer::new(&Adapter::best()?, FrameSettings::new(640, 360))?;
    renderer.on_error(|error| eprintln!("{error}"));
    let mut viewer = Viewer { renderer, world: pillars::world(), window: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut viewer)?;
    viewer.outcome
}
