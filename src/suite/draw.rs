//! Gets one result's images from a producer, as many times as the manifest asks.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use forge_case::case::{Case, Timeline};
use forge_case::error::{Reason, Result, interrupted};
use forge_case::text::slug;
use forge_evidence::adapter::Incident;
use forge_evidence::artifact::Artifact;
use forge_evidence::report::{Key, Variation};
use forge_judge::capture::{Capture, exr};
use forge_judge::sequence::DrawnFrame;

use super::{Suite, side_by_side};
use crate::producer::{Player, Produced, Producer};

/// What the first run gave, and the first later run that gave anything else.
pub(super) type Drawn<T> = (Result<T, Reason>, Option<Variation>);

type Frames = Vec<DrawnFrame<Artifact>>;
type Played = (Drawn<Frames>, Vec<Incident>);
type Sequence<'a> = (&'a Case, &'a Timeline);

impl Suite<'_> {
    pub(super) fn draw(&self, producer: &mut dyn Producer, case: &Case, key: &Key) -> Result<Drawn<Produced>> {
        let first = case.refusal().cloned().map_or_else(|| producer.produce(case, key), Err);
        let Ok(Produced { capture, .. }) = &first else { return Ok((first, None)) };
        for run in 2..=self.manifest.repeat {
            let again = producer.produce_again(case, key, run as usize).ok().map(|produced| produced.capture);
            if !again.as_ref().is_some_and(|again| again.is_identical(capture)) {
                let capture = again.map(|again| self.stage_frame(case, &again)).transpose()?;
                return Ok((first, Some(Variation { run, capture })));
            }
        }
        Ok((first, None))
    }

    /// Plays two ways of a small case at a time, since a frame mostly waits for its readback.
    pub(super) fn play_all(
        &self,
        player: &Result<Box<dyn Player>, Reason>,
        sequence: Sequence,
        keys: &[Key],
        stop: &AtomicBool,
    ) -> Result<Vec<Played>> {
        let play = |key| {
            let mut incidents = Vec::new();
            let drawn = match player {
                Ok(player) => self.repeat(|| self.play(&**player, sequence, key, &mut incidents, stop))?,
                Err(reason) => (Err(reason.clone()), None),
            };
            Ok((drawn, incidents))
        };
        keys.chunks(if sequence.0.is_large() { 1 } else { 2 })
            .flat_map(|pair| side_by_side(pair.iter().map(|key| move || play(key))))
            .collect()
    }

    fn repeat(&self, mut play: impl FnMut() -> Result<Result<Frames, Reason>>) -> Result<Drawn<Frames>> {
        let first = play()?;
        let Ok(seen) = &first else { return Ok((first, None)) };
        for run in 2..=self.manifest.repeat {
            let again = play()?.unwrap_or_default();
            if again != *seen {
                let capture = again
                    .into_iter()
                    .zip(seen)
                    .find(|(again, seen)| again != *seen)
                    .and_then(|(mut again, _)| again.images.pop());
                return Ok((first, Some(Variation { run, capture })));
            }
        }
        Ok((first, None))
    }

    /// Frames go to disk as they come, so that memory does not grow with their number.
    fn play(
        &self,
        player: &dyn Player,
        (case, timeline): Sequence,
        key: &Key,
        incidents: &mut Vec<Incident>,
        stop: &AtomicBool,
    ) -> Result<Result<Frames, Reason>> {
        let (mut seen, mut last, mut ending) = (Vec::new(), Vec::<(Capture, Artifact)>::new(), None);
        let played = player.play((case, timeline), key, incidents, &mut |frame, facts, captures| {
            let (scene, size) =
                (&timeline.shots[timeline.moments[frame].shot].scene, [captures[0].width, captures[0].height]);
            if size != [scene.width, scene.height] {
                let (detail, expected) =
                    (format!("frame {frame} is {}×{}", size[0], size[1]), format!("{}×{}", scene.width, scene.height));
                ending = Some(Ok(Reason::new(
                    "capture-size-mismatch",
                    detail,
                    expected,
                    "the engine did not follow a resize",
                )));
                return ControlFlow::Break(());
            }
            let stage = |capture: &Capture| match last.iter().find(|(known, _)| known.is_identical(capture)) {
                _ if stop.load(Ordering::Relaxed) => Err(interrupted()),
                Some((_, artifact)) => Ok(artifact.clone()),
                None => self.stage_frame(case, capture),
            };
            let Ok(artifacts) =
                captures.iter().map(stage).collect::<Result<Vec<_>>>().map_err(|error| ending = Some(Err(error)))
            else {
                return ControlFlow::Break(());
            };
            seen.truncate(frame);
            seen.push(DrawnFrame { facts, images: artifacts.clone() });
            last = captures.into_iter().zip(artifacts).collect();
            ControlFlow::Continue(())
        });
        Ok(ending.transpose()?.map_or(played, Err).map(|()| seen))
    }

    /// Equal frames of a case share a file.
    fn stage_frame(&self, case: &Case, capture: &Capture) -> Result<Artifact> {
        let stem = format!("frames/{}-{}/frame", slug(&case.case_id), &case.hash()[..8]);
        self.folder.stage(&stem, "exr", &exr::encode(capture))
    }
}
