//! What ties the oracle to real three.js: an authority file, and captures paired with cases.

mod authority;
mod preset;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use forge_case::document::{self, Document, sha256};
use forge_case::error::Reason;
use forge_oracle::{Convention, Sampling};
use include_dir::{Dir, include_dir};

use crate::capture::exr;
use crate::judge::Judge;
pub use authority::{Authority, LitSamples, PairedCapture, PixelSample, ToneSamples};
pub use preset::PresetCaptures;

static BUNDLED: Dir = include_dir!("$BUNDLED_CALIBRATION");

pub const AUTHORITY_FILE: &str = "three-r184-finite-range-authority.json";

/// Where calibration is read from: a folder, or else the binary.
#[derive(Default)]
pub struct CalibrationStore(pub Option<PathBuf>);

impl CalibrationStore {
    pub fn read(&self, name: &str) -> Option<Cow<'static, [u8]>> {
        match &self.0 {
            None => BUNDLED.get_file(name).map(|file| file.contents().into()),
            Some(folder) => document::read_limited(&folder.join(name), Authority::MAX_MIB << 26).ok().map(Cow::from),
        }
    }

    pub fn name_of(&self, file: &str) -> String {
        self.0.as_deref().unwrap_or(Path::new("calibration")).join(file).display().to_string()
    }
}

/// An authority that the oracle has been checked against, or why there is none.
pub struct Calibration(Result<Authority, Reason>);

/// What stands behind the oracle for one case.
pub enum Backing {
    Oracle,
    /// Real three.js drew this EXR file of the same case, and the oracle accepts it.
    Paired(Cow<'static, [u8]>),
    Missing(Reason),
}

/// Who is being judged.
#[derive(Clone, Copy)]
pub struct Standing<'a> {
    /// Nothing is paired with its own producer.
    pub producer: &'a str,
    /// Whether the lack of a paired capture blocks the result.
    pub is_bound: bool,
}

impl Calibration {
    /// `file` holds the authority's bytes, and `name` is what messages call it.
    pub fn new(file: Option<&[u8]>, name: &str) -> Self {
        let refuse = |code, detail: String| {
            let hint = "restore the calibration folder, or leave out --calibration to use the bundled one";
            Reason::new(code, detail, "a ready three.js r184 authority", hint)
        };
        Self(file.ok_or_else(|| refuse("authority-missing", format!("{name} is missing"))).and_then(|bytes| {
            let authority: Authority =
                document::parse(bytes, name).map_err(|error| refuse("authority-not-ready", error.to_string()))?;
            match authority.objection() {
                Some(objection) => Err(refuse("authority-not-ready", format!("{name} is not ready: {objection}"))),
                None => Ok(authority),
            }
        }))
    }

    pub fn authority(&self) -> Option<&Authority> {
        self.0.as_ref().ok()
    }

    /// `read` fetches the file of a capture that the authority lists.
    pub fn back(
        &self,
        judge: &Judge,
        standing: Standing,
        read: impl FnOnce(&PairedCapture) -> Option<Cow<'static, [u8]>>,
    ) -> Backing {
        match self.0.as_ref().map(|authority| paired_file(authority, judge, standing.producer, read)) {
            Ok(Ok(file)) => Backing::Paired(file),
            Ok(Err(reason)) if standing.is_bound => Backing::Missing(reason),
            Ok(Err(_)) => Backing::Oracle,
            Err(reason) => Backing::Missing(reason.clone()),
        }
    }
}

fn paired_file(
    authority: &Authority,
    judge: &Judge,
    producer: &str,
    read: impl FnOnce(&PairedCapture) -> Option<Cow<'static, [u8]>>,
) -> Result<Cow<'static, [u8]>, Reason> {
    let refuse = |code, detail: &str| {
        let hint = "pair it with `forge-parity calibrate --case` and pass --calibration, or set \"paired\": false to judge by the oracle alone";
        Reason::new(code, detail, "a three.js capture of this very scene that the oracle accepts", hint)
    };
    let (case, scene_hash) = (judge.case, judge.case.scene_hash());
    let Some(pair) = authority.captures.iter().find(|pair| pair.scene_hash == scene_hash && pair.producer != producer)
    else {
        return Err(if authority.captures.iter().any(|pair| pair.case_id == case.case_id) {
            refuse("paired-capture-stale", "the three.js capture was made for another version of this case")
        } else {
            refuse("paired-capture-missing", "the case is paired, but three.js has not been captured for it")
        });
    };
    let file = read(pair).filter(|file| sha256(file) == pair.sha256);
    let file = file.ok_or_else(|| refuse("paired-capture-missing", &format!("{} is missing or changed", pair.path)))?;

    let capture = exr::decode(&file, [case.scene.width, case.scene.height], None).ok();
    let is_accepted = (capture.zip(Convention::named(&pair.producer)))
        .map(|(capture, convention)| judge.judge(convention, &capture, &pair.stages, Sampling::default()))
        .is_some_and(|judgement| judgement.diagnosis.is_none() && judgement.gap.is_none());
    if !is_accepted {
        return Err(refuse("paired-capture-rejected", &format!("{} does not fit the oracle", pair.path)));
    }
    Ok(file)
}
