//! Installs a Python package of `producers/`, in an environment of its own.

use std::path::{Path, PathBuf};
use std::process::Command;

use forge_case::error::Result;
use include_dir::Dir;

use super::cache::{Cache, create_whole, unavailable, unpack, version_of, write};
use super::{Installed, Version};

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const LEAST_PYTHON: [u32; 2] = [3, 10];
const INSTALL_PYTHON: &str =
    "install Python 3.10 or later: sudo apt-get install python3 python3-venv, or from https://python.org";

/// Its `src/produce.py` is given a job.
pub struct Package {
    /// The engine's name on PyPI.
    pub engine: &'static str,
    pub sources: Dir<'static>,
    /// With a hash for each file.
    pub requirements: &'static str,
}

impl Package {
    pub(super) fn install(&self, version: Option<Version>, cache: &Cache) -> Result<Installed> {
        let engine = self.engine;
        let Some(python) = version_of(PYTHON).filter(|python| python[..] >= LEAST_PYTHON[..]) else {
            let detail = format!("{engine} needs Python 3.10 or later, and there is no such `{PYTHON}` on PATH");
            return Err(unavailable(detail, INSTALL_PYTHON));
        };
        let home = cache.folder(engine, format!("{python:?}{}", self.requirements).as_bytes());
        create_whole(&home, |draft| {
            cache.announce(&format!("fetching {engine} with pip"), &home);
            let mut venv = Command::new(PYTHON);
            venv.args(["-m", "venv"]).arg(draft);
            cache.run(venv, "make an environment", INSTALL_PYTHON)?;
            let requirements = draft.join("requirements.txt");
            write(&requirements, self.requirements)?;
            let mut install = pip(draft);
            install.args(["--require-hashes", "--requirement"]).arg(requirements);
            let hint = format!("check that pip can reach its index: {PYTHON} -m pip index versions {engine}");
            cache.run(install, &format!("fetch {engine}"), &hint)
        })?;
        let scripts = unpack(&home, &[("", &self.sources)])?;
        let engine = match version {
            Some(Version::Release(number)) => Some(self.fetch(&number, &home, cache)?),
            Some(Version::Checkout(folder)) => Some(folder),
            None => None,
        };
        Ok(Installed { program: vec![interpreter(&home).into(), scripts.join("produce.py").into()], engine })
    }

    /// With the dependencies that that release asks for.
    fn fetch(&self, number: &str, home: &Path, cache: &Cache) -> Result<PathBuf> {
        let release = format!("{}=={number}", self.engine);
        let folder = home.join(format!("release-{number}"));
        create_whole(&folder, |draft| {
            cache.announce(&format!("fetching {release} with pip"), &folder);
            let mut install = pip(home);
            install.arg(&release).arg("--target").arg(draft);
            let hint = format!("see which releases there are: {PYTHON} -m pip index versions {}", self.engine);
            cache.run(install, &format!("fetch {release}"), &hint)
        })?;
        Ok(folder)
    }
}

/// It finds its environment from its own place, so the folder may be renamed.
fn interpreter(environment: &Path) -> PathBuf {
    environment.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" })
}

fn pip(environment: &Path) -> Command {
    let mut pip = Command::new(interpreter(environment));
    pip.args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--only-binary=:all:"]);
    pip
}
