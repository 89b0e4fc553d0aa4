//! What the renderer knows of one world, kept current from the world's journal.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Weak};

use super::Resolved;
use super::draws::{self, MaterialCache};
use super::sort::TransparentDraw;
use super::tables::{Holding, Store};
use super::{RebuildReason, Tally};
use crate::world::Change;
use crate::{Entity, Layer, Parent, RenderError, World};

#[derive(Default)]
pub(super) struct Mirror {
    pub world: Weak<()>,
    pub identity: u64,
    /// How much of the journal has been read.
    position: Option<u64>,
    /// Entities that have changed since they were last read. One that fails stays here.
    stale: BTreeSet<Entity>,
    holdings: HashMap<Entity, Holding>,
    pub transparent_draws: BTreeMap<Entity, Vec<TransparentDraw>>,
    pub hidden: BTreeSet<Entity>,
    pub warnings: BTreeMap<Entity, Vec<RenderError>>,
    parents: HashMap<Entity, Entity>,
    children: HashMap<Entity, BTreeSet<Entity>>,
    material_cache: MaterialCache,
}

/// What an update writes to.
pub(super) struct Ledger<'a> {
    pub store: &'a mut Store,
    pub tally: &'a mut Tally,
    /// The frame being attempted.
    pub frame: u32,
}

impl Mirror {
    pub fn attach(world: &World, identity: u64) -> Self {
        Self { world: Arc::downgrade(&world.identity), identity, ..Self::default() }
    }

    pub fn detach(self, Ledger { store, tally, frame }: &mut Ledger) {
        tally.removals += self.holdings.len() as u64;
        self.holdings
            .into_values()
            .for_each(|mut holding| _ = store.place(&mut holding, (self.identity, *frame), &[], &[]));
    }

    pub fn update(&mut self, world: &World, ledger: &mut Ledger) -> Result<(), RenderError> {
        let mut materials = HashSet::new();
        match self.position.replace(world.journal.end()).map(|position| world.journal.since(position)) {
            Some(Some(changes)) => changes.for_each(|change| match change {
                Change::Entity(entity) => _ = self.stale.insert(entity),
                Change::Material(rank) => _ = materials.insert(rank),
            }),
            lost => {
                let reason = if lost.is_some() { RebuildReason::JournalOverflow } else { RebuildReason::Attached };
                (ledger.tally.rebuilds, ledger.tally.reason) = (ledger.tally.rebuilds + 1, Some(reason));
                // Entities keep their slots, and so their motion.
                let known =
                    self.holdings.keys().chain(self.parents.keys()).chain(&self.hidden).chain(self.warnings.keys());
                self.stale = world.entities().chain(known.chain(&self.stale).copied()).collect();
                self.material_cache = MaterialCache::default();
            }
        }
        if !materials.is_empty() {
            self.repaint(world, &materials, ledger);
        }
        self.include_descendants();
        while let Some(&entity) = self.stale.first() {
            self.refresh(world, entity, ledger)?;
            self.stale.pop_first();
        }
        Ok(())
    }

    fn include_descendants(&mut self) {
        let mut open = Vec::from_iter(self.stale.iter().copied());
        while let Some(entity) = open.pop() {
            open.extend(self.children.get(&entity).into_iter().flatten().filter(|&&child| self.stale.insert(child)));
        }
    }

    /// A material's users are read again only if it may no longer suit them as it did.
    fn repaint(&mut self, world: &World, changed: &HashSet<usize>, Ledger { store, tally, .. }: &mut Ledger) {
        let mut unsuited = HashSet::new();
        self.material_cache.0.retain(|&rank, old| {
            if !old.parents.iter().chain([&rank]).any(|rank| changed.contains(rank)) {
                return true;
            }
            let new = world.materials.at(rank).and_then(|material| Resolved::new(material, world).ok());
            let Some(new) = new.filter(|new| new.demands() == old.demands()) else {
                unsuited.extend(store.material_slot(self.identity, rank));
                return false;
            };
            *old = Arc::new(new);
            tally.updates += u64::from(store.repaint((self.identity, rank), old).is_some());
            true
        });
        if !unsuited.is_empty() {
            let uses =
                |holding: &Holding| holding.instances.iter().any(|&row| unsuited.contains(&store.material_of(row)));
            self.stale.extend(self.holdings.iter().filter(|(_, holding)| uses(holding)).map(|(entity, _)| entity));
        }
        // An override that was not ready may be now.
        self.stale.extend(self.warnings.keys());
    }

    fn refresh(
        &mut self,
        world: &World,
        entity: Entity,
        Ledger { store, tally, frame }: &mut Ledger,
    ) -> Result<(), RenderError> {
        tally.walked += 1;
        self.relink(entity, world.get(entity));
        let ancestry = world.ancestry(entity);
        let dead = ancestry.dead.filter(|_| ancestry.entities.len() == 1);
        let mut warnings = Vec::from_iter(dead.map(|parent| RenderError::HierarchyParentDead { entity, parent }));
        warnings.extend(ancestry.is_cycle.then_some(RenderError::HierarchyCycle { entity }));

        let is_visible = draws::is_drawable(world, entity).then(|| world.visibility_along(&ancestry).effective);
        let (models, draws) = match is_visible {
            Some(true) => {
                (draws::models(world, &ancestry)?, draws::of(world, entity, &mut self.material_cache, &mut warnings)?)
            }
            _ => Default::default(),
        };
        let mut holding = self.holdings.remove(&entity).unwrap_or_default();
        if store.place(&mut holding, (self.identity, *frame), &models, &draws) {
            *if holding.instances.is_empty() { &mut tally.removals } else { &mut tally.updates } += 1;
        }

        let Layer(layer) = world.get(entity).unwrap_or_default();
        let rows = models.iter().flat_map(|model| draws.iter().map(move |draw| (model, draw))).zip(&holding.instances);
        let transparent_draws = Vec::from_iter(rows.filter(|((_, draw), _)| draw.material.alpha.is_transparent()).map(
            |((model, draw), &instance)| {
                let origin = model.transform_point3(draw.mesh.sort_origin.as_dvec3());
                let foot = origin.y - draw.drop_to_foot * model.matrix3.y_axis.length();
                TransparentDraw { instance, layer, origin, foot, material_rank: draw.material_rank }
            },
        ));
        drop((self.transparent_draws.remove(&entity), self.hidden.remove(&entity), self.warnings.remove(&entity)));
        self.holdings.extend((!holding.instances.is_empty()).then_some((entity, holding)));
        self.transparent_draws.extend((!transparent_draws.is_empty()).then_some((entity, transparent_draws)));
        self.hidden.extend((is_visible == Some(false)).then_some(entity));
        self.warnings.extend((!warnings.is_empty()).then_some((entity, warnings)));
        Ok(())
    }

    fn relink(&mut self, entity: Entity, parent: Option<Parent>) {
        if let Some(Entry::Occupied(mut siblings)) = self.parents.remove(&entity).map(|old| self.children.entry(old))
            && siblings.get_mut().remove(&entity)
            && siblings.get().is_empty()
        {
            siblings.remove();
        }
        if let Some(Parent(parent)) = parent {
            self.parents.insert(entity, parent);
            self.children.entry(parent).or_default().insert(entity);
        }
    }
}
