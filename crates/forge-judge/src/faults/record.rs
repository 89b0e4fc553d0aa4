//! All that is known of one fault.

use forge_case::case::{Case, ColorDomain};
use forge_oracle::scene::{Light, Material, Object, Scene};
use forge_oracle::{Convention, Fault};

use super::{Model, Plant, Step};
use crate::capture::{Capture, Store};

/// A capture that failed, and what it was held to.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub case: &'a Case,
    pub convention: Convention,
    pub capture: &'a Capture,
    pub domain: ColorDomain,
    pub stores: &'a [Store],
}

impl Context<'_> {
    pub(super) fn has(&self, is_it: fn(&Material) -> bool) -> bool {
        self.case.scene.parts().iter().any(|part| is_it(&part.material))
    }

    pub(super) fn is_lit_by(&self, is_it: fn(&Light) -> bool) -> bool {
        self.case.scene.lights.iter().any(is_it) && self.has(|material| !matches!(material, Material::Unlit { .. }))
    }

    pub(super) fn is_tone_mapped(&self) -> bool {
        self.domain != ColorDomain::LinearHdr
    }

    pub(super) fn is_black(&self) -> bool {
        self.capture.pixels.iter().all(|pixel| pixel[..3] == [0.0; 3])
    }
}

/// Whether any object is drawn with such a material, and is such an object.
pub(super) fn draws(case: &Case, is_it: impl Fn(&Object, &Material) -> bool) -> bool {
    case.scene.parts().iter().any(|part| is_it(&case.scene.objects[part.object], &part.material))
}

/// The same, among those whose normals a light shows.
pub(super) fn draws_lit(case: &Case, is_it: impl Fn(&Object, &Material) -> bool) -> bool {
    (!case.scene.lights.is_empty() || case.scene.environment.is_some())
        && draws(case, |object, material| !matches!(material, Material::Unlit { .. }) && is_it(object, material))
}

/// Every material that a scene names, whether or not it is drawn.
pub(super) fn materials_mut(scene: &mut Scene) -> impl Iterator<Item = &mut Material> {
    let own = scene.objects.iter_mut().flat_map(|Object { mesh, material, overrides, .. }| {
        let defaults = mesh.iter_mut().flat_map(|mesh| &mut mesh.submeshes).map(|submesh| &mut submesh.material);
        [material].into_iter().chain(overrides).chain(defaults).flatten()
    });
    own.chain(scene.materials.iter_mut().map(|named| &mut named.material))
}

type Hint = Box<dyn Fn(&Convention) -> String>;
type Models = Box<dyn Fn(&Context) -> Vec<Model>>;

pub(super) struct Record {
    pub id: &'static str,
    /// What it says of one picture says nothing of another.
    pub is_local: bool,
    hint: Hint,
    models: Models,
    plants: Vec<Plant>,
}

/// One form of one fault, to be tried on a capture.
pub struct Suspect {
    pub id: &'static str,
    pub hint: String,
    pub model: Model,
}

impl Record {
    pub fn new(id: &'static str, hint: &'static str) -> Self {
        Self::hinting(id, move |_| hint.into())
    }

    /// With a hint that speaks of the convention in force.
    pub fn hinting(id: &'static str, hint: impl Fn(&Convention) -> String + 'static) -> Self {
        Self { id, is_local: false, hint: Box::new(hint), models: Box::new(|_| Vec::new()), plants: Vec::new() }
    }

    /// For a fault with one form, which the oracle can make.
    pub fn drawn_as(self, fault: Fault) -> Self {
        self.models(move |_| [Model::of(fault)])
    }

    /// For a fault with one form, which is tried and planted only in the cases that it `touches`.
    pub fn confined_to(self, touches: fn(&Case) -> bool, fault: Fault, plant: Plant) -> Self {
        self.models(move |context| touches(context.case).then(|| Model::of(fault))).planted(plant.only(touches))
    }

    pub fn models<List: IntoIterator<Item = Model>>(self, models: impl Fn(&Context) -> List + 'static) -> Self {
        Self { models: Box::new(move |context| models(context).into_iter().collect()), ..self }
    }

    pub fn local(self) -> Self {
        Self { is_local: true, ..self }
    }

    /// For a fault that is a correct drawing of another scene. The same edit plants it.
    pub fn misreading(self, touches: fn(&Case) -> bool, edit: fn(&mut Scene)) -> Self {
        let plant = Plant { scene: Box::new(move |case| edit(&mut case.scene)), ..Plant::default() };
        self.models(move |context| touches(context.case).then(|| Model::new(Step::edit(edit))))
            .planted(plant.only(touches))
    }

    /// A plant that has no id of its own takes the fault's.
    pub fn planted(mut self, plant: Plant) -> Self {
        let id = if plant.id.is_empty() { self.id } else { plant.id };
        self.plants.push(Plant { id, cause: self.id, ..plant });
        self
    }

    pub fn suspects(&self, context: &Context) -> Vec<Suspect> {
        let hint = (self.hint)(&context.convention);
        (self.models)(context).into_iter().map(|model| Suspect { id: self.id, hint: hint.clone(), model }).collect()
    }

    pub fn plants(self) -> Vec<Plant> {
        self.plants
    }
}
