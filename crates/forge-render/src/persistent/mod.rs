//! The renderer's own copy of what its worlds draw. A frame costs it only what has changed.

mod draws;
mod frustum;
mod inspection;
mod layers;
mod mirror;
mod pose;
mod resolve;
mod sort;
mod table;
mod tables;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::DVec3;

use crate::view::View;
use crate::{RenderError, TransparentSort, World};
pub(crate) use frustum::Frustum;
pub use inspection::{Culling, DrawInspection, GpuSceneState, PersistentInspection, RebuildReason};
use mirror::{Ledger, Mirror};
pub(crate) use pose::{Deformation, Pose};
pub(crate) use resolve::{Resolved, ShadingNeeds};
pub(crate) use table::Table;
use tables::Store;
pub(crate) use tables::{Submesh, Tables};

const MAX_LISTED: usize = 16;

/// One frame's version of the scene.
#[derive(Clone, Default)]
pub(crate) struct Draws {
    pub tables: Arc<Tables>,
    /// Slots of instances, in the order of drawing.
    pub transparent: Arc<[u32]>,
    pub inspection: DrawInspection,
}

/// What has been done since the last accepted frame.
#[derive(Default)]
struct Tally {
    rebuilds: u64,
    reason: Option<RebuildReason>,
    updates: u64,
    removals: u64,
    walked: u64,
}

#[derive(Default)]
pub(crate) struct PersistentScene {
    /// In the order of the last draw.
    mirrors: Vec<Mirror>,
    attached: u64,
    store: Store,
    tally: Tally,
    draws: Draws,
    /// What the order of `draws` holds for; none once an entity has changed.
    sorted_for: Option<(Vec<u64>, TransparentSort, DVec3)>,
    inspection: PersistentInspection,
}

impl PersistentScene {
    /// A world that is not among `worlds` is detached.
    pub fn update(&mut self, worlds: &[&World], view: &View, frame: u32) -> Result<Draws, RenderError> {
        let mut known = std::mem::take(&mut self.mirrors);
        self.mirrors.extend(worlds.iter().map(|world| {
            let found = known.iter().position(|mirror| mirror.world.as_ptr() == Arc::as_ptr(&world.identity));
            self.attached += u64::from(found.is_none());
            found.map_or_else(|| Mirror::attach(world, self.attached), |index| known.swap_remove(index))
        }));
        let (walked, mut ledger) =
            (self.tally.walked, Ledger { store: &mut self.store, tally: &mut self.tally, frame });
        known.into_iter().for_each(|mirror| mirror.detach(&mut ledger));
        if ledger.store.rows() == 0 && self.draws.tables.instances.len() > 0 {
            *ledger.store = Store::default();
        }
        let updated =
            self.mirrors.iter_mut().zip(worlds).try_for_each(|(mirror, world)| mirror.update(world, &mut ledger));
        self.sorted_for.take_if(|_| self.tally.walked != walked);
        updated?;

        let order = Some((self.identities().collect(), view.camera.transparent_sort, view.eye));
        if self.sorted_for != order {
            self.summarise(view);
            self.sorted_for = order;
        }
        self.draws.tables = self.store.publish();
        Ok(self.draws.clone())
    }

    fn identities(&self) -> impl Iterator<Item = u64> {
        self.mirrors.iter().map(|mirror| mirror.identity)
    }

    fn summarise(&mut self, view: &View) {
        let mut transparent_draws =
            Vec::from_iter(self.mirrors.iter().flat_map(|mirror| mirror.transparent_draws.values().flatten().copied()));
        sort::sort(&mut transparent_draws, view);
        let warnings = || self.mirrors.iter().flat_map(|mirror| mirror.warnings.values().flatten());
        self.draws.transparent = transparent_draws.iter().map(|transparent_draw| transparent_draw.instance).collect();
        self.draws.inspection = DrawInspection {
            opaque: self.store.rows() - transparent_draws.len(),
            transparent: transparent_draws.len(),
            hidden: self.mirrors.iter().map(|mirror| mirror.hidden.len()).sum(),
            warnings: warnings().take(MAX_LISTED).cloned().collect(),
            omitted_warnings: warnings().skip(MAX_LISTED).count(),
        };
    }

    /// Counts the frame that was last updated for.
    pub fn accept(&mut self) {
        let (Tally { rebuilds, reason, updates, removals, walked }, worlds) =
            (std::mem::take(&mut self.tally), self.identities().take(MAX_LISTED).collect());
        let counts = &mut self.inspection;
        counts.no_change_frames += u64::from(rebuilds + updates + removals == 0);
        counts.delta_frames += u64::from(rebuilds == 0 && updates + removals > 0);
        (counts.rebuilds, counts.last_rebuild) = (counts.rebuilds + rebuilds, reason.or(counts.last_rebuild));
        (counts.updates, counts.removals, counts.entities_walked, counts.worlds) = (updates, removals, walked, worlds);
    }

    /// With nothing of the device's part.
    pub fn inspect(&self) -> PersistentInspection {
        self.inspection.clone()
    }
}
