//! Judging from a renderer's own Rust tests.

use std::fmt::{self, Display};
use std::path::Path;

use forge_case::case::{self, Case, ColorDomain};
use forge_case::convention::{self, Named};
use forge_case::error::Error;
use forge_case::text::word;
use forge_oracle::Sampling;
use forge_oracle::scene::Scene;

use crate::calibration::{AUTHORITY_FILE, Calibration, CalibrationStore, Standing};
use crate::capture::{Capture, Format, Store};
use crate::judge::run::{self, Exhibit};
use crate::judge::{Judge, oracle_with};
use crate::outcome::{Outcome, Terms, Verdict};
use crate::wording;

/// One case, to draw with your renderer and then judge. It needs no GPU and writes nothing.
#[derive(Clone, Debug)]
pub struct Check {
    case: Case,
    convention: Named,
}

/// The coarsest format in which a renderer held the colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// Single floats throughout.
    F32,
    /// Half floats, such as an `rgba16float` target.
    F16,
    /// 8-bit codes, divided by 255. They hold only [`ColorDomain::DisplayEncoded`].
    Unorm8,
}

/// What the judge made of one image. It displays as the verdict and the reasons for it.
#[derive(Clone)]
#[must_use = "a judgement that nobody reads passes every test"]
pub struct Judgement {
    case_id: String,
    outcome: Outcome,
}

/// A case that cannot be loaded, or pixels that cannot be judged.
#[derive(Clone)]
pub struct CheckError(Error);

impl Check {
    /// The one case that `selector` names, such as a bundled id or the path of a case file.
    pub fn load(selector: impl AsRef<Path>) -> Result<Self, CheckError> {
        let mut all = Self::load_all(selector)?;
        if all.len() > 1 {
            let detail = format!("the selector names {} cases", all.len());
            return Err(CheckError(Error::input("selection-ambiguous", detail, "one case", "use Check::load_all")));
        }
        Ok(all.remove(0))
    }

    /// The cases of a group, tag, glob or folder, of which there is at least one. Sequences are left out.
    pub fn load_all(selector: impl AsRef<Path>) -> Result<Vec<Self>, CheckError> {
        let convention = Named::resolve(convention::AUTHORITY).map_err(CheckError)?;
        let entries =
            case::select(&[selector.as_ref().to_string_lossy().into()], Default::default()).map_err(CheckError)?;
        let plain = entries.into_iter().map(|entry| entry.case).filter(|case| !case.is_sequence());
        let all = Vec::from_iter(plain.map(|case| Self { case, convention: convention.clone() }));
        if all.is_empty() {
            let detail = "every selected case is a sequence, which only the engine draws";
            return Err(CheckError(Error::input("case-unsupported", detail, "a plain case", "select other cases")));
        }
        Ok(all)
    }

    /// Whose answer is right where correct renderers differ: `three-webgpu` (the default), `three-webgl`, `gltf`, or a file.
    pub fn with_convention(self, name: &str) -> Result<Self, CheckError> {
        Ok(Self { convention: Named::resolve(name).map_err(CheckError)?, ..self })
    }

    /// The case's name.
    pub fn case_id(&self) -> &str {
        &self.case.case_id
    }

    /// What to draw, with every default filled in.
    pub fn scene(&self) -> &Scene {
        &self.case.scene
    }

    /// The stage of your output chain to read back.
    pub fn color_domain(&self) -> ColorDomain {
        self.case.color_domain
    }

    /// `channels` holds RGB or RGBA for each pixel of the scene, top row first, with no padding.
    pub fn judge(&self, channels: &[f32], precision: Precision) -> Result<Judgement, CheckError> {
        let (case, Named { name, choices, subpixel_bits, subtexel_bits }) = (&self.case, &self.convention);
        let capture = self.capture(channels, precision).map_err(CheckError)?;
        let stores = Store::behind(case.color_domain, capture.format, None);
        let (judge, store) = (Judge::with_witnesses(case), CalibrationStore::default());
        let standing = Standing { producer: "", is_bound: case.paired && convention::is_of_three(name) };
        let calibration = Calibration::new(store.read(AUTHORITY_FILE).as_deref(), AUTHORITY_FILE);
        let backing = calibration.back(&judge, standing, |pair| store.read(&pair.path));
        let terms = Terms { convention: name, choices: *choices, backing: &backing };
        let sampling = Sampling::declared(*subpixel_bits, *subtexel_bits);
        let (mut outcome, _) = terms.assess(&judge, &capture, &stores, sampling);
        if let Some(figures) =
            outcome.figures.as_ref().filter(|_| Exhibit::is_admissible(case, outcome.diagnosis.as_ref()))
        {
            let exhibit = Exhibit { case, stores: &stores, figures, diagnosis: outcome.diagnosis.as_ref() };
            let open = |_| Some((oracle_with(case, *choices, sampling).into(), capture.clone()));
            outcome.diagnosis = run::weigh(*choices, &[exhibit], &open).remove(0);
        }
        Ok(Judgement { case_id: case.case_id.clone(), outcome })
    }

    fn capture(&self, channels: &[f32], precision: Precision) -> Result<Capture, Error> {
        let (size @ [width, height], count) =
            ([self.case.scene.width, self.case.scene.height], self.case.pixel_count());
        let Some(stride) = [3, 4].into_iter().find(|stride| stride * count == channels.len()) else {
            let expected = format!("{} for RGB or {} for RGBA", 3 * count, 4 * count);
            let detail = format!("there are {} channels, and {width}×{height} pixels have {expected}", channels.len());
            return Err(Error::input("capture-size-mismatch", detail, expected, "remove any padding from the rows"));
        };
        let format = match precision {
            Precision::F32 => Format::F32,
            Precision::F16 => Format::F16,
            Precision::Unorm8 if self.case.color_domain == ColorDomain::DisplayEncoded => Format::Unorm(8),
            Precision::Unorm8 => {
                let detail = "8-bit codes cannot hold linear colour";
                return Err(Error::input("capture-domain-mismatch", detail, "floats", "draw into a float target"));
            }
        };
        let pixels = channels.chunks(stride).map(|pixel| [pixel[0], pixel[1], pixel[2], *pixel.get(3).unwrap_or(&1.0)]);
        Ok(Capture::new(size, format, stride == 4, pixels.collect()))
    }
}

impl Judgement {
    /// A case that would prove nothing is blocked, and that is not a pass.
    pub fn verdict(&self) -> Verdict {
        self.outcome.verdict
    }

    /// The share of the subject's pixels that would have caught an error of 5%. A pass proves little where it is low.
    pub fn coverage(&self) -> f64 {
        self.outcome.figures.as_ref().and_then(|figures| figures.coverage).map_or(0.0, |coverage| coverage.five_percent)
    }

    /// The ids of the faults that explain a failure, such as `window-unsquared`, simplest first. There may be none.
    pub fn causes(&self) -> impl Iterator<Item = &str> {
        self.outcome.diagnosis.iter().flat_map(|diagnosis| &diagnosis.causes).map(|cause| &*cause.id)
    }

    /// # Panics
    /// Unless the verdict is a pass, with the reasons as the message.
    #[track_caller]
    pub fn assert_pass(&self) {
        assert!(self.verdict() == Verdict::Pass, "{self}");
    }
}

impl Display for Judgement {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Outcome { verdict, reason, figures, diagnosis, .. } = &self.outcome;
        write!(formatter, "{}: {}", word(verdict), self.case_id)?;
        reason.iter().try_for_each(|reason| write!(formatter, "\n  {}\n  hint: {}", reason.detail, reason.hint))?;
        let mut caveats = figures.iter().filter(|_| *verdict != Verdict::Fail).flat_map(wording::caveats);
        caveats.try_for_each(|caveat| write!(formatter, "\n  note: {caveat}"))?;
        let Some((figures, diagnosis)) = figures.as_ref().zip(diagnosis.as_ref()) else { return Ok(()) };
        for explanation in wording::explanations(&diagnosis.causes).take(1) {
            write!(formatter, "\n  cause: {}", wording::title(explanation))?;
            explanation.iter().try_for_each(|cause| write!(formatter, "\n  hint: {}", cause.hint))?;
        }
        write!(formatter, "\n{}", wording::failure(figures, diagnosis).trim_end())
    }
}

impl fmt::Debug for Judgement {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(self, formatter)
    }
}

impl CheckError {
    /// A stable kebab-case name, as the command line gives.
    pub fn code(&self) -> &str {
        &self.0.reason.code
    }
}

impl Display for CheckError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}; {}", self.code(), self.0, self.0.reason.hint)
    }
}

/// As it displays, since that is what `unwrap` and a test's `?` print.
impl fmt::Debug for CheckError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(self, formatter)
    }
}

impl std::error::Error for CheckError {}
