//! Captures that are already on disk.

use std::path::PathBuf;
use std::time::SystemTime;

use forge_case::case::Case;
use forge_case::error::Reason;
use forge_evidence::adapter::AdapterRecord;
use forge_evidence::report::Key;
use forge_judge::capture::{self, Capture};

use super::job::{self, Description};
use super::{Produced, Producer};

/// A folder into which a renderer was asked to write.
#[derive(Default)]
pub struct Delivery {
    pub folder: PathBuf,
    pub description: Description,
    /// Images that were there beforehand, as a job lists them.
    pub leftovers: Vec<[String; 2]>,
    pub round: u32,
    /// When the renderer was started, if we started it.
    pub started: Option<SystemTime>,
}

impl Delivery {
    pub fn capture(&self, case: &Case) -> Result<Capture, Reason> {
        if let Some(why) = self.description.unsupported.get(&case.case_id) {
            return Err(Reason::new(
                "case-unsupported",
                why,
                "a case that the producer can draw",
                "select other cases",
            ));
        }
        let is_stale = |name: &String| {
            let file = self.folder.join(name);
            self.leftovers.contains(&[name.clone(), job::stamp(&file)]) || job::written_at(&file) < self.started
        };
        let (stale, fresh): (Vec<_>, Vec<_>) =
            job::images_of(case, &self.folder, self.round).into_iter().partition(is_stale);
        let refuse = |code, detail: String, hint| Err(Reason::new(code, detail, "one new image for each case", hint));
        match &fresh[..] {
            [name] => {
                let read = capture::read(&self.folder.join(name), case, self.description.layer.as_deref());
                // A temporary folder's name would make equal runs differ.
                read.map_err(|reason| Reason {
                    detail: reason.detail.replace(&*self.folder.join("").to_string_lossy(), ""),
                    ..reason
                })
            }
            [] if stale.is_empty() => refuse(
                "capture-missing",
                "the producer wrote no image".into(),
                "write each case's `image`, which is a path from the job's folder",
            ),
            [] => refuse("capture-stale", "the image is older than the job".into(), "render the job again"),
            several => {
                refuse("capture-ambiguous", format!("there are several images: {}", several.join(", ")), "keep one")
            }
        }
    }
}

impl Producer for (AdapterRecord, Delivery) {
    fn adapter(&self) -> &AdapterRecord {
        &self.0
    }

    fn produce(&mut self, case: &Case, _: &Key) -> Result<Produced, Reason> {
        self.1.capture(case).map(Produced::from)
    }
}

/// The one image of a run that has one result.
impl Producer for (AdapterRecord, Option<Capture>) {
    fn adapter(&self) -> &AdapterRecord {
        &self.0
    }

    fn produce(&mut self, _: &Case, _: &Key) -> Result<Produced, Reason> {
        Ok(self.1.take().expect("one case has one result").into())
    }
}
