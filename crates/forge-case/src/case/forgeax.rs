//! The case files of ForgeaX's toolchain. They name no geometry, so its harness's stage is rebuilt here.

use std::sync::LazyLock;

use forge_oracle::scene::ToneCurve;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Budget, Case, ColorDomain, yes};
use crate::case::Pipeline;
use crate::document::{self, Document, Flaw, Schema};
use crate::error::Result;
use crate::text::word;

const AUTHORITY: &str = "threeR184SquaredWindow";

/// One light on a plane.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct LightFile {
    case_id: String,
    #[serde(default = "yes")]
    required: bool,
    #[serde(default)]
    color_domain: ColorDomain,
    pipeline: Option<PipelineName>,
    light: Light,
    import: Option<Import>,
    scene: Frame,
    #[serde(default)]
    budget: Budget,
}

/// Each sample through each curve.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ToneFile {
    #[serde(default = "yes")]
    required: bool,
    /// Their file says `linearHdr`, and means the final image.
    color_domain: Option<ColorDomain>,
    scene: Frame,
    #[serde(default)]
    budget: Budget,
    exposure: f64,
    #[schemars(length(min = 1, max = 100))]
    modes: Vec<ToneCurve>,
    #[schemars(length(min = 1, max = 1000))]
    samples: Vec<[f64; 3]>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct PipelineName {
    identity: Pipeline,
    engine_id: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Light {
    authority_id: Option<String>,
    kind: String,
    color: [f64; 3],
    intensity: f64,
    #[schemars(extend("x-infinity-is-null" = true))]
    range: Option<f64>,
    direction: Option<[f64; 3]>,
    inner_cone_deg: Option<f64>,
    outer_cone_deg: Option<f64>,
}

/// How the light was mapped from glTF, which was done before the file was written.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Import {
    source: Option<String>,
    intensity_scale: Option<f64>,
    range_zero: Option<String>,
    cone: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Frame {
    width: u32,
    height: u32,
    background: Vec<f64>,
}

impl Document for LightFile {
    const KIND: &str = Case::KIND;
    const MAX_MIB: u64 = Case::MAX_MIB;

    fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<LightFile>);
        &SCHEMA
    }

    fn check(&self) -> Result<(), Flaw> {
        let import = self.import.as_ref();
        let engine_id = self.pipeline.as_ref().map(|pipeline| format!("forgeax::{}", word(&pipeline.identity)));
        for (field, found, allowed) in [
            ("light.authorityId", json!(self.light.authority_id), json!(AUTHORITY)),
            ("pipeline.engineId", json!(self.pipeline.as_ref().map(|pipeline| &pipeline.engine_id)), json!(engine_id)),
            ("import.intensityScale", json!(import.map(|import| import.intensity_scale)), json!(1.0)),
            ("import.rangeZero", json!(import.map(|import| &import.range_zero)), json!("no-cutoff")),
            ("import.cone", json!(import.map(|import| &import.cone)), json!("radians-to-degrees")),
        ] {
            if !found.is_null() && found != allowed {
                return Err(Flaw::value(
                    field,
                    found,
                    allowed,
                    "no other is judged; for other curves, use --convention",
                ));
            }
        }
        self.case()
            .map(drop)
            .map_err(|flaw| flaw.moved("scene.lights[0].type", "light.kind").moved("scene.lights[0]", "light"))
    }
}

impl Document for ToneFile {
    const KIND: &str = Case::KIND;
    const MAX_MIB: u64 = Case::MAX_MIB;

    fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<ToneFile>);
        &SCHEMA
    }

    fn check(&self) -> Result<(), Flaw> {
        self.cases().map(drop).map_err(|flaw| {
            flaw.moved("scene.camera.exposure", "exposure").moved("scene.objects[0].material.color", "samples")
        })
    }
}

impl LightFile {
    fn case(&self) -> Result<Case, Flaw> {
        let mut light = document::to_value(&self.light);
        light["type"] = light["kind"].take();
        light["position"] =
            if self.light.kind.eq_ignore_ascii_case("directional") { Value::Null } else { json!([0, 0, 2]) };
        light
            .as_object_mut()
            .into_iter()
            .for_each(|fields| fields.retain(|name, field| !field.is_null() && name != "authorityId"));
        let material = json!({ "type": "standard", "baseColor": [0.7, 0.7, 0.7], "metalness": 0, "roughness": 1 });
        let mut scene = document::to_value(&self.scene);
        scene["camera"] = json!({ "position": [0, 0, 3], "fovYDeg": 45, "near": 0.1, "far": 10 });
        (scene["objects"], scene["lights"]) = (plane(1.4, material), json!([light]));
        document::from_value(json!({
            "schemaVersion": 1, "caseId": self.case_id, "about": "A ForgeaX direct-light case.", "required": self.required,
            "colorDomain": self.color_domain, "budget": self.budget, "scene": scene,
            "pipelines": Vec::from_iter(self.pipeline.as_ref().map(|pipeline| pipeline.identity)),
        }))
    }
}

impl ToneFile {
    fn cases(&self) -> Result<Vec<Case>, Flaw> {
        let case = |mode: &ToneCurve, (index, sample): (usize, &[f64; 3])| {
            let mut scene = document::to_value(&self.scene);
            scene["camera"] = json!({ "type": "orthographic", "position": [0, 0, 1], "halfHeight": 1, "tonemap": mode, "exposure": self.exposure });
            let aspect = f64::from(self.scene.width) / f64::from(self.scene.height.max(1));
            scene["objects"] = plane(aspect.max(1.0), json!({ "type": "unlit", "color": sample }));
            // That a bright sample clips to white is the point of it, and no gain could show there.
            let may_clip = sample.iter().all(|channel| channel * self.exposure >= 1.0);
            document::from_value(json!({
                "schemaVersion": 1, "caseId": format!("forgeax-tone-{}-{}", word(mode), index + 1), "about": "A ForgeaX tone case.",
                "required": self.required, "colorDomain": ColorDomain::DisplayEncoded, "expectDark": may_clip,
                "budget": self.budget, "scene": scene,
            }))
        };
        self.modes
            .iter()
            .flat_map(|mode| self.samples.iter().enumerate().map(move |sample| case(mode, sample)))
            .collect()
    }
}

fn plane(half_side: f64, material: Value) -> Value {
    json!([{ "quad": { "center": [0, 0, 0], "u": [half_side, 0, 0], "v": [0, half_side, 0] }, "material": material }])
}

/// The cases of a file that is ForgeaX's; none for any other file, whose fields are in `value`.
pub(super) fn parse(value: &Value, bytes: &[u8], name: &str) -> Result<Option<Vec<Case>>> {
    const CHECKED: &str = "a file's cases are checked as it is read";
    Ok(match ["schemaVersion", "light", "modes"].map(|field| value.get(field).is_some()) {
        [false, true, _] => Some(vec![document::parse::<LightFile>(bytes, name)?.case().expect(CHECKED)]),
        [false, _, true] => Some(document::parse::<ToneFile>(bytes, name)?.cases().expect(CHECKED)),
        _ => None,
    })
}

/// The scenes of ForgeaX v0.3.28's own files, with the values given there, so that calibration can pair them.
pub fn scenes() -> Vec<Case> {
    let frame = |side| Frame { width: side, height: side, background: vec![0.0, 0.0, 0.0, 1.0] };
    let down = Some([0.0, 0.0, -1.0]);
    let lights = [
        ("directional", "directional", [1.0, 0.75, 0.5], 4.0, None, down, None),
        ("point", "point", [0.5, 0.75, 1.0], 8.0, Some(5.0), None, None),
        ("spot", "spot", [1.0, 0.5, 0.25], 8.0, Some(5.0), Some([2.0, -2.0, 1.0]), Some((15.0, 35.0))),
        ("khr-spot", "spot", [0.9, 0.9, 1.0], 6.0, Some(4.0), down, Some((10.0, 40.0))),
    ];
    let lit = lights.map(|(name, kind, color, intensity, range, direction, cone)| {
        let (inner_cone_deg, outer_cone_deg) = cone.unzip();
        let light = Light {
            authority_id: None,
            kind: kind.into(),
            color,
            intensity,
            range,
            direction,
            inner_cone_deg,
            outer_cone_deg,
        };
        let (case_id, color_domain, budget) = (format!("forgeax-{name}"), ColorDomain::LinearHdr, Budget::default());
        LightFile {
            case_id,
            required: true,
            color_domain,
            pipeline: None,
            light,
            import: None,
            scene: frame(64),
            budget,
        }
        .case()
    });
    use ToneCurve::{AcesFilmic, Agx, Cineon, Linear, Neutral, Reinhard};
    let tone = ToneFile {
        required: true,
        color_domain: None,
        scene: frame(4),
        budget: Budget::default(),
        exposure: 1.0,
        modes: vec![Linear, Reinhard, Cineon, AcesFilmic, Agx, Neutral],
        samples: vec![[0.18; 3], [1.0, 0.5, 0.25], [4.0, 2.0, 0.5], [16.0, 8.0, 2.0]],
    };
    lit.into_iter().flatten().chain(tone.cases().into_iter().flatten()).collect()
}
