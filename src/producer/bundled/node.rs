//! Installs a Node package of `producers/`, beside the browser host that they share.

use std::path::{Path, PathBuf};
use std::process::Command;

use forge_case::error::Result;
use include_dir::{Dir, include_dir};

use super::cache::{Cache, create_whole, unavailable, unpack, version_of, write};
use super::{Installed, Version};

const LEAST_NODE: u32 = 20;

static HOST: Dir = include_dir!("$CARGO_MANIFEST_DIR/producers/host/src");

/// Its `src/produce.mjs` is given the producer's name and a job.
pub struct Package {
    pub folder: &'static str,
    /// The engine's name on npm.
    pub engine: &'static str,
    /// The engine's name in messages.
    pub title: &'static str,
    pub sources: Dir<'static>,
    pub package_json: &'static str,
    pub lockfile: &'static str,
}

impl Package {
    pub(super) fn install(&self, producer: &str, version: Option<Version>, cache: &Cache) -> Result<Installed> {
        let script = self.scripts(cache)?.join(self.folder).join("src/produce.mjs");
        let engine = match version {
            Some(Version::Release(number)) => Some(self.fetch(&number, cache)?),
            Some(Version::Checkout(folder)) => Some(folder),
            None => None,
        };
        Ok(Installed { program: vec!["node".into(), script.into(), producer.into()], engine })
    }

    /// Fetches its packages, and returns a folder that holds its scripts and the host's, as `producers/` does.
    pub(super) fn scripts(&self, cache: &Cache) -> Result<PathBuf> {
        self.check_node()?;
        let home = cache.folder(self.folder, self.lockfile.as_bytes());
        create_whole(&home, |draft| {
            cache.announce(&format!("fetching {} with npm", self.title), &home);
            write(&draft.join("package.json"), self.package_json)?;
            write(&draft.join("package-lock.json"), self.lockfile)?;
            cache.run(
                npm(draft, &["ci"]),
                &format!("fetch {}", self.title),
                "check that npm can reach its registry: npm ping",
            )
        })?;
        unpack(&home, &[("host/src", &HOST), (&format!("{}/src", self.folder), &self.sources)])
    }

    fn fetch(&self, number: &str, cache: &Cache) -> Result<PathBuf> {
        let release = format!("{}@{number}", self.engine);
        let home = cache.folder(&format!("{}-{number}", self.folder), release.as_bytes());
        create_whole(&home, |draft| {
            cache.announce(&format!("fetching {release} with npm"), &home);
            write(&draft.join("package.json"), r#"{"private": true}"#)?;
            let hint = format!("see which releases there are: npm view {} versions", self.engine);
            cache.run(npm(draft, &["install", &release]), &format!("fetch {release}"), &hint)
        })?;
        Ok(home.join("node_modules").join(self.engine))
    }

    fn check_node(&self) -> Result<()> {
        let title = self.title;
        let hint = format!(
            "install Node.js {LEAST_NODE} or later, with npm: sudo apt-get install nodejs npm, or from https://nodejs.org"
        );
        match version_of("node").as_deref() {
            Some([major, ..]) if *major >= LEAST_NODE => Ok(()),
            Some([major, ..]) => {
                Err(unavailable(format!("Node.js {major} is too old for the {title} producer"), &hint))
            }
            _ => Err(unavailable(format!("{title} needs Node.js, and there is no `node` on PATH"), &hint)),
        }
    }
}

fn npm(folder: &Path, words: &[&str]) -> Command {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.args(words).args(["--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"]).current_dir(folder);
    npm
}
