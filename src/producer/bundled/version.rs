//! `--producer-version`: another release of an engine, or a checkout of it.

use std::path::{self, Path, PathBuf};

use forge_case::error::{Error, Result};
use forge_evidence::adapter::ProducerKind;

#[derive(Clone, Debug, PartialEq)]
pub enum Version {
    /// Three numbers, and any suffix.
    Release(String),
    /// An absolute path.
    Checkout(PathBuf),
}

impl Version {
    pub fn parse(text: &str, producer: ProducerKind) -> Result<Self> {
        let is_three = matches!(producer, ProducerKind::ThreeWebgl | ProducerKind::ThreeWebgpu);
        let number = text.trim().trim_start_matches(['v', 'r', 'V', 'R']);
        let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        // It goes to a package manager, which would also take a range or an address.
        let is_plain = number.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
        match Vec::from_iter(number.splitn(3, '.'))[..] {
            [revision] if is_three && is_number(revision) => Ok(Self::Release(format!("0.{revision}.0"))),
            [major, minor] if is_number(major) && is_number(minor) => Ok(Self::Release(format!("{number}.0"))),
            [major, minor, rest]
                if is_plain
                    && is_number(major)
                    && is_number(minor)
                    && rest.starts_with(|first: char| first.is_ascii_digit()) =>
            {
                Ok(Self::Release(number.into()))
            }
            _ if Path::new(text).is_dir() => {
                path::absolute(text).map(Self::Checkout).map_err(|cause| Error::unreadable(text.as_ref(), cause))
            }
            _ => Err(Error::input(
                "producer-version-invalid",
                format!("the producer's version is {text:?}, which is neither a release nor a folder"),
                "a release such as 0.188.0, or the folder of a checkout",
                "give the whole number, and not a range or a tag; a path starts from the current folder",
            )),
        }
    }

    /// Its second number, which for three.js is the revision. That of a checkout is in its package.json.
    pub(super) fn minor(&self) -> Option<u32> {
        let number = match self {
            Self::Release(number) => number.clone(),
            Self::Checkout(folder) => {
                let package: serde_json::Value =
                    serde_json::from_slice(&std::fs::read(folder.join("package.json")).ok()?).ok()?;
                package["version"].as_str()?.into()
            }
        };
        number.split('.').nth(1)?.parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_may_be_typed_as_people_say_it() {
        for typed in ["0.188.0", "v0.188.0", "0.188", "r188", "188", " 0.188.0 "] {
            assert_eq!(Version::parse(typed, ProducerKind::ThreeWebgl).unwrap(), Version::Release("0.188.0".into()));
        }
        assert_eq!(Version::parse("0.21.0-rc.1", ProducerKind::Bevy).unwrap().minor(), Some(21));
    }

    #[test]
    fn a_range_a_tag_or_an_address_is_refused() {
        for typed in ["^9.0.0", "latest", "9", "9.0.x", "9.0.0 || 8", "file:../x", "--force", ""] {
            let error = Version::parse(typed, ProducerKind::Babylon).unwrap_err();
            assert_eq!(error.reason.code, "producer-version-invalid", "{typed}");
        }
    }
}
