//! One renderer, and the sequence that it is playing.

use forge_case::error::Reason;
use forge_oracle::scene::Scene;
use forge_render::{
    Adapter, AdapterClass, Binner, DeviceStatus, FrameSettings, Owners, RecoveryInspection, RecoveryPolicy,
    RenderError, Renderer,
};

use crate::playback::Playback;
use crate::protocol::{AdapterFacts, Answer, DeviceKind, Image, Opening, Reply, Request, State, Way, reason};
use crate::{features, timing, world};

/// Enough for a group of like cases. Each takes megabytes in a software driver.
const KEPT_PIPELINES: usize = 32;

pub struct Session {
    renderer: Renderer,
    policy: RecoveryPolicy,
    playback: Option<Playback>,
}

impl Session {
    pub async fn open(adapter: &Adapter, opening: Opening) -> Result<Self, RenderError> {
        let adapter = match opening.device {
            DeviceKind::Full => adapter.clone(),
            DeviceKind::Webgl2Limits => adapter.clone().limited_to_webgl2(),
            DeviceKind::Null => Adapter::null()?,
        };
        let mut renderer = Renderer::new_async(&adapter, FrameSettings::new(1, 1)).await?;
        let mut policy = RecoveryPolicy::default();
        policy.wait_limit = opening.wait_limit.unwrap_or(policy.wait_limit);
        renderer.set_recovery_policy(policy);
        if opening.has_features {
            features::install(&mut renderer)?;
        }
        Ok(Self { renderer, policy, playback: None })
    }

    pub async fn reply(&mut self, request: Request<'_>) -> Reply {
        Reply { outcome: self.answer(request).await, state: self.state() }
    }

    async fn answer(&mut self, request: Request<'_>) -> Result<Answer, Reason> {
        let (renderer, mut answer) = (&mut self.renderer, Answer::default());
        match request {
            Request::Draw { scene, way, loses_device } => {
                answer.images.push(draw(renderer, &scene, way, loses_device).await.map_err(reason)?);
                renderer.trim(KEPT_PIPELINES);
            }
            Request::Recover => _ = renderer.recover_async().await.map_err(reason)?,
            Request::BeginSequence { case, way } => {
                // A sequence plans its own losses.
                self.policy.max_in_window = usize::MAX;
                renderer.set_recovery_policy(self.policy);
                self.playback = Some(Playback::begin(renderer, &case, way).map_err(reason)?);
            }
            Request::NextFrame => {
                let playback = self.playback.as_mut().expect("a sequence is begun before its frames are asked for");
                (answer.facts, answer.images) = playback.next_frame(renderer).await.map_err(reason)?;
            }
            Request::Measure { scene, way, clock, profile } => {
                answer = timing::measure(renderer, &scene, way, clock, profile).await?;
            }
            Request::WarmUp { scene, way } => timing::warm_up(renderer, &scene, way).await?,
            Request::TimeKnownLoad(load) => answer.samples.push(timing::known_load(renderer, load).await?),
            Request::ReadShader(name) => answer.source = renderer.shader_source(&name).map_err(reason)?.into(),
            Request::ReplaceShader { name, source } => renderer.replace_shader(&name, source).map_err(reason)?,
        }
        Ok(answer)
    }

    pub fn state(&self) -> State {
        let scene = self.renderer.scene();
        let (gpu, recovery) = (scene.gpu, scene.recovery);
        State {
            generation: recovery.generation,
            opening_losses: recovery.incidents.iter().rev().take_while(|loss| loss.generation == 0).count(),
            standing_loss: standing_loss(&recovery),
            failure: recovery.failure.map(reason),
            adapter: AdapterFacts {
                backend: gpu.adapter.backend.name().into(),
                name: gpu.adapter.name,
                driver: gpu.adapter.driver,
                is_hardware: gpu.adapter.class == AdapterClass::Hardware,
                renders_f32: gpu.adapter.renders_f32,
            },
            has_compute: gpu.has_compute,
            has_timestamps: gpu.has_timestamps,
            timestamp_queries: gpu.timestamp_queries,
            frames: scene.frame,
            is_binned_on_gpu: scene.clusters.map(|clusters| clusters.binner == Binner::Gpu),
        }
    }
}

async fn draw(renderer: &mut Renderer, scene: &Scene, way: Way, loses_device: bool) -> Result<Image, RenderError> {
    renderer.configure(way.settings(scene))?;
    features::draw(renderer, &[&world::world(scene)?], Owners::default(), scene).await?;
    if loses_device {
        renderer.destroy_device();
    }
    renderer.read_back_async(renderer.settings().output).await.map(Image::from)
}

fn standing_loss(recovery: &RecoveryInspection) -> Option<(String, u64)> {
    let (cause, generation) = match &recovery.failure {
        _ if recovery.status == DeviceStatus::Live => return None,
        // What was lost is the replacement for a device that a sequence destroyed.
        Some(RenderError::RestoreFailed { cause, .. }) if matches!(**cause, RenderError::DeviceLost { .. }) => {
            (&**cause, recovery.generation + 1)
        }
        _ => (&recovery.incidents.last()?.cause, recovery.generation),
    };
    Some((cause.code().into(), generation))
}
