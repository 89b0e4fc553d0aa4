//! Follows a sequence's steps: which entities and worlds there are, and what a driver must do to keep up.

use std::collections::BTreeSet;

use forge_oracle::scene::{Light, Scene};

use super::Part;
use super::phase::{Activity, MAIN_WORLD, Step};
use crate::document::{Flaw, letters, suggest};

/// What is done to the engine before a frame. An entity's number is never used again.
#[derive(Clone, Debug)]
pub enum Change {
    Put { entity: usize, world: usize, part: Part },
    Remove { entity: usize },
    LoseDevice(Activity),
    Break(bool),
}

/// How a frame is asked for.
#[derive(Clone, Debug)]
pub struct Setup {
    pub size: [u32; 2],
    /// The attached worlds, in the order of their making or its reverse.
    pub worlds: Vec<usize>,
    pub camera: usize,
    /// The places in `worlds` of the camera's owner and the resource owner.
    pub owners: [usize; 2],
}

pub(super) struct Entity {
    name: String,
    pub number: usize,
    pub world: usize,
    pub part: Part,
    /// Its parent has been despawned, and it has not been edited since.
    pub is_orphan: bool,
}

pub(super) struct Script {
    /// The case's scene at the current size, with no objects, lights or fog.
    stage: Scene,
    pub entities: Vec<Entity>,
    spawned: usize,
    /// Each name, and whether it is attached.
    worlds: Vec<(String, bool)>,
    camera: usize,
    owner: usize,
    is_reversed: bool,
    pub is_broken: bool,
    /// Objects spawned or reshaped since the last accepted frame, which have no motion of their own.
    pub newcomers: BTreeSet<String>,
    /// Since the last frame.
    pub changes: Vec<Change>,
}

impl Script {
    pub fn new(scene: &Scene) -> Self {
        let stage = Part::stage(scene);
        let worlds = vec![(MAIN_WORLD.into(), true)];
        let mut this = Self {
            stage,
            entities: Vec::new(),
            spawned: 0,
            worlds,
            camera: 0,
            owner: 0,
            is_reversed: false,
            is_broken: false,
            newcomers: BTreeSet::new(),
            changes: Vec::new(),
        };
        Part::all_of(scene).for_each(|(name, part)| this.spawn(name, 0, part));
        this
    }

    fn spawn(&mut self, name: String, world: usize, mut part: Part) {
        if let Part::Object(object) = &mut part {
            object.name = Some(name.clone());
            self.newcomers.insert(name.clone());
        }
        self.changes.push(Change::Put { entity: self.spawned, world, part: part.clone() });
        self.entities.push(Entity { name, number: self.spawned, world, part, is_orphan: false });
        self.spawned += 1;
    }

    pub fn take(&mut self, step: &Step) -> Result<(), Flaw> {
        match step {
            Step::Spawn { name, world, camera, fog, light, object } => {
                let given = [
                    ("camera", camera.clone().map(Part::Camera)),
                    ("fog", fog.map(Part::Fog)),
                    ("light", light.clone().map(Part::Light)),
                    ("object", object.clone().map(Part::Object)),
                ];
                let given = Vec::from_iter(given.into_iter().filter_map(|(field, part)| Some((field, part?))));
                let [(field, part)] = <[_; 1]>::try_from(given).map_err(|given| {
                    let actual = format!("a spawn of {} things", given.len());
                    Flaw::value("", actual, "a spawn of one camera, fog, light or object", "give each its own step")
                })?;
                part.check(&self.stage).map_err(|flaw| flaw.within(field))?;
                if self.find(name).is_ok() {
                    return Err(Flaw::value(
                        "name",
                        format!("{name:?}"),
                        "a name that is not in use",
                        "edit that entity, or choose another name",
                    ));
                }
                let world = self.find_world(world).or_else(|unknown| {
                    // A name that differs only in its spelling is a slip, and no new world.
                    if self.worlds.iter().any(|(known, _)| letters(known) == letters(world)) {
                        return Err(unknown);
                    }
                    self.worlds.push((world.clone(), true));
                    Ok(self.worlds.len() - 1)
                })?;
                self.check_family(&part, name, world).map_err(|flaw| flaw.within(field))?;
                self.spawn(name.clone(), world, part);
            }
            Step::Edit { name, set } => {
                let at = self.find(name)?;
                let check = |part: &Part| {
                    part.check(&self.stage).and_then(|()| self.check_family(part, name, self.entities[at].world))
                };
                let edited = self.entities[at].part.edited(set).and_then(|part| check(&part).map(|()| part));
                let entity = &mut self.entities[at];
                entity.is_orphan = false;
                let before = std::mem::replace(&mut entity.part, edited.map_err(|flaw| flaw.within("set"))?);
                if let (Part::Object(before), Part::Object(now)) = (&before, &entity.part) {
                    self.newcomers.extend((!self.stage.is_same_body(before, now)).then(|| name.clone()));
                }
                self.changes.push(Change::Put {
                    entity: entity.number,
                    world: entity.world,
                    part: entity.part.clone(),
                });
            }
            Step::Despawn { name } => {
                let entity = self.entities.remove(self.find(name)?).number;
                self.changes.push(Change::Remove { entity });
                // The engine is not told, and must find for itself that their parent is dead.
                for orphan in &mut self.entities {
                    if let Part::Object(object) = &mut orphan.part {
                        orphan.is_orphan |= object.parent.take_if(|parent| parent == name).is_some();
                    }
                }
            }
            Step::SwitchCamera { name } => match self.entities[self.find(name)?] {
                Entity { number, part: Part::Camera(_), .. } => self.camera = number,
                _ => return Err(Flaw::value("name", format!("{name:?}"), "the name of a camera", "spawn one first")),
            },
            Step::SwitchOwner { world } => self.owner = self.find_world(world)?,
            Step::Detach { world } | Step::Reattach { world } => {
                let (at, attach) = (self.find_world(world)?, matches!(step, Step::Reattach { .. }));
                if std::mem::replace(&mut self.worlds[at].1, attach) == attach {
                    let allowed = if attach { "a detached world" } else { "an attached world" };
                    return Err(Flaw::value("world", format!("{world:?}"), allowed, "remove this step"));
                }
            }
            Step::ReverseWorlds {} => self.is_reversed = !self.is_reversed,
            &Step::Resize { width, height } => {
                (self.stage.width, self.stage.height) = (width, height);
                self.stage
                    .validate()
                    .map_err(|error| Flaw::value(&error.field, error.actual, error.allowed, error.hint))?;
            }
            &Step::LoseDevice { during } => self.changes.push(Change::LoseDevice(during)),
            Step::FailSubmit {} | Step::Repair {} => {
                self.is_broken = matches!(step, Step::FailSubmit {});
                self.changes.push(Change::Break(self.is_broken));
            }
            Step::Hold { .. } => {}
        }
        Ok(())
    }

    fn check_family(&self, part: &Part, name: &str, world: usize) -> Result<(), Flaw> {
        let Part::Object(object) = part else { return Ok(()) };
        if let Some(other) = object.name.as_ref().filter(|&own| own != name) {
            return Err(Flaw::value("name", format!("{other:?}"), format!("the step's, {name:?}"), "leave it out"));
        }
        let objects =
            self.entities.iter().filter(|entity| entity.world == world && matches!(entity.part, Part::Object(_)));
        let names = objects.map(|entity| &*entity.name);
        object
            .parent
            .as_ref()
            .map_or(Ok(()), |parent| find("parent", parent, "an object in the same world", names).map(drop))
    }

    fn find(&self, name: &str) -> Result<usize, Flaw> {
        find("name", name, "a live entity", self.entities.iter().map(|entity| &*entity.name))
    }

    fn find_world(&self, name: &str) -> Result<usize, Flaw> {
        find("world", name, "a world that something was spawned in", self.worlds.iter().map(|world| &*world.0))
    }

    /// How the next frame is asked for, and what it shows but for fog.
    pub fn frame(&self) -> Result<(Setup, Scene), Flaw> {
        let mut worlds = Vec::from_iter((0..self.worlds.len()).filter(|&world| self.worlds[world].1));
        if self.is_reversed {
            worlds.reverse();
        }
        let (mut scene, mut camera_owner, mut lit_from) = (self.stage.clone(), None, Vec::new());
        for (place, world) in worlds.iter().enumerate() {
            for entity in self.entities.iter().filter(|entity| entity.world == *world) {
                match &entity.part {
                    Part::Camera(camera) if entity.number == self.camera => {
                        (scene.camera, camera_owner) = ((**camera).clone(), Some(place))
                    }
                    Part::Object(object) => scene.objects.push((**object).clone()),
                    Part::Light(light) => {
                        scene.lights.push(**light);
                        lit_from.push(place);
                    }
                    Part::Camera(_) | Part::Fog(_) => {}
                }
            }
        }
        let camera_owner = camera_owner.ok_or_else(|| {
            Flaw::value(
                "",
                "a phase whose camera is despawned or detached",
                "one with a camera",
                "add a switch-camera step",
            )
        })?;
        let owners = [camera_owner, worlds.iter().position(|&world| world == self.owner).unwrap_or(camera_owner)];
        // Only the resource owner gives a sky.
        for (light, _) in scene.lights.iter_mut().zip(lit_from).filter(|(_, place)| *place != owners[1]) {
            if let Light::Directional { atmosphere, .. } = light {
                *atmosphere = None;
            }
        }
        Ok((Setup { size: [scene.width, scene.height], worlds, camera: self.camera, owners }, scene))
    }
}

fn find<'a>(
    field: &str,
    name: &str,
    allowed: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, Flaw> {
    names.clone().position(|known| known == name).ok_or_else(|| {
        let hint = suggest(name, &Vec::from_iter(names.clone()))
            .unwrap_or_else(|| format!("use one of {}", Vec::from_iter(names.take(10)).join(", ")));
        Flaw::value(field, format!("{name:?}"), format!("the name of {allowed}"), hint)
    })
}
