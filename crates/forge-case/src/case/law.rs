//! Laws: relations between parts of one picture, which hold whatever the BRDF.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Case, ColorDomain};
use crate::document::Flaw;

const MAX_LAWS: usize = 256;
const MAX_TERMS: usize = 8;

/// Each pixel of a rectangle equals a weighted sum of other pixels of the same capture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Law {
    /// What a report calls it. Several may share a name.
    pub name: String,
    /// The rectangle's top left pixel.
    pub corner: [u32; 2],
    /// Its width and height.
    pub size: [u32; 2],
    pub equals: Vec<Term>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Term {
    #[serde(default = "one")]
    pub weight: f64,
    /// Two rows [a, b, c], which give the other pixel's x and y as a·x + b·y + c.
    pub pixel: [[i32; 3]; 2],
}

fn one() -> f64 {
    1.0
}

impl Term {
    pub fn source(&self, [x, y]: [u32; 2]) -> [i64; 2] {
        self.pixel.map(|row| row.map(i64::from)).map(|[a, b, c]| a * i64::from(x) + b * i64::from(y) + c)
    }
}

impl Law {
    pub fn covers(&self, pixel: [u32; 2]) -> bool {
        (0..2).all(|axis| pixel[axis].checked_sub(self.corner[axis]).is_some_and(|along| along < self.size[axis]))
    }

    fn corners(&self) -> [[u32; 2]; 4] {
        let ([x, y], [across, down]) = (self.corner, self.size.map(|side| side - 1));
        [[x, y], [x + across, y], [x, y + down], [x + across, y + down]]
    }

    fn overlaps(&self, other: &Self) -> bool {
        let starts_before_end = |one: &Self, two: &Self, axis| one.corner[axis] < two.corner[axis] + two.size[axis];
        (0..2usize).all(|axis| starts_before_end(self, other, axis) && starts_before_end(other, self, axis))
    }

    fn check(&self, image: [u32; 2]) -> Result<(), Flaw> {
        let within = format!("within the {}×{} image", image[0], image[1]);
        if (0..2).any(|axis| self.size[axis] == 0 || self.corner[axis].saturating_add(self.size[axis]) > image[axis]) {
            let actual = format!("{:?} from {:?}", self.size, self.corner);
            return Err(Flaw::value("size", actual, within, "a corner and a size are in pixels"));
        }
        if !(1..=MAX_TERMS).contains(&self.equals.len()) {
            let (actual, allowed) = (format!("{} terms", self.equals.len()), format!("1 to {MAX_TERMS} terms"));
            return Err(Flaw::value("equals", actual, allowed, "name the pixels that these must equal"));
        }
        for (index, term) in self.equals.iter().enumerate() {
            let is_outside = |source: [i64; 2]| (0..2).any(|axis| !(0..i64::from(image[axis])).contains(&source[axis]));
            let (field, hint) = (format!("equals[{index}].pixel"), "each row is [a, b, c], for a·x + b·y + c");
            if let Some(source) =
                self.corners().map(|corner| term.source(corner)).into_iter().find(|&own| is_outside(own))
            {
                return Err(Flaw::value(&field, format!("a map that reaches {source:?}"), within, hint));
            }
            if self.corners().iter().all(|&corner| term.source(corner) == corner.map(i64::from)) {
                return Err(Flaw::value(&field, "each pixel itself", "other pixels", hint));
            }
        }
        Ok(())
    }
}

pub(super) fn check(case: &Case) -> Result<(), Flaw> {
    let Case { laws, scene, .. } = case;
    if laws.is_empty() {
        return Ok(());
    }
    if laws.len() > MAX_LAWS {
        return Err(Flaw::value("laws", laws.len(), format!("at most {MAX_LAWS}"), "split the case"));
    }
    if case.color_domain != ColorDomain::LinearHdr || case.is_sequence() || case.paired {
        let allowed = "only in a linearHdr case that is neither paired nor a sequence";
        return Err(Flaw::value(
            "laws",
            "given",
            allowed,
            "leave out colorDomain, paired, phases, antialias and bloom",
        ));
    }
    if scene.background[..3] != [0.0; 3] {
        let hint = "leave it out, since an empty frame of any other colour would obey most laws";
        return Err(Flaw::value(
            "scene.background",
            format!("{:?}", scene.background),
            "black in a case with laws",
            hint,
        ));
    }
    for (index, law) in laws.iter().enumerate() {
        let at = format!("laws[{index}]");
        law.check([scene.width, scene.height]).map_err(|flaw| flaw.within(&at))?;
        if let Some(other) = laws[..index].iter().position(|other| other.overlaps(law)) {
            let actual = format!("over laws[{other}]");
            return Err(Flaw::value(&at, actual, "a rectangle of its own", "move it, or make it smaller"));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::document;

    fn refusal(edit: impl FnOnce(&mut Value)) -> String {
        let mut case = document::to_value(&Case::bundled("law-mirror"));
        edit(&mut case);
        document::parse::<Case>(case.to_string().as_bytes(), "case").unwrap_err().reason.detail
    }

    #[test]
    fn a_law_that_reads_outside_the_image_or_cannot_fail_is_refused() {
        let reading = |pixel: Value| refusal(|case| case["laws"][0]["equals"][0]["pixel"] = pixel);
        assert!(reading(json!([[1, 0, 64], [0, 1, 0]])).contains("laws[0].equals[0].pixel is a map that reaches"));
        assert!(reading(json!([[1, 0, 0], [0, 1, 0]])).contains("each pixel itself"));
        assert!(refusal(|case| case["laws"][0]["size"] = json!([u32::MAX, 1])).contains("laws[0].size"));
        assert!(refusal(|case| case["scene"]["background"] = json!([1, 1, 1])).contains("black"));
    }
}
