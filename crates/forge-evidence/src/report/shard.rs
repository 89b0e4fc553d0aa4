//! One of several equal shares of a manifest's cases.

use std::fmt::{self, Display};
use std::str::FromStr;

use forge_case::case::Case;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Manifest;

const MAX_SHARDS: u32 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Shard {
    /// Counted from 1.
    #[schemars(range(min = 1, max = MAX_SHARDS))]
    pub index: u32,
    #[schemars(range(min = 1, max = MAX_SHARDS))]
    pub count: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    pub fn is_valid(self) -> bool {
        (1..=self.count).contains(&self.index) && self.count <= MAX_SHARDS
    }

    pub fn has_matrix(self) -> bool {
        self.index == 1
    }

    /// Cases are dealt in turn, since neighbours cost about the same. Those of the timing matrix stay with it.
    pub fn cases(self, manifest: &Manifest) -> impl Iterator<Item = &Case> {
        let is_timed = |hash: &String| {
            manifest
                .membership
                .iter()
                .flat_map(|plan| plan.identity.artifact_hashes.values())
                .any(|timed| timed == hash)
        };
        let dealt = manifest.cases.iter().zip((1..=self.count).cycle());
        dealt
            .filter(
                move |(declared, turn)| {
                    if is_timed(&declared.case_hash) { self.has_matrix() } else { *turn == self.index }
                },
            )
            .map(|(declared, _)| &declared.case)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = |(index, count): (&str, &str)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        };
        (text.split_once('/').and_then(parse).filter(|shard| shard.is_valid()))
            .ok_or(format!("expected I/N, such as 2/3, with I from 1 to N and N at most {MAX_SHARDS}"))
    }
}

impl Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::adapter::ProducerKind;
    use crate::membership::Plan;
    use forge_case::case::workload::ProfileName;

    #[test]
    fn each_case_is_in_exactly_one_shard_and_the_timed_ones_are_in_the_first() {
        let cases = forge_case::case::known(ProfileName::Standard).unwrap().into_iter().map(|entry| entry.case);
        let mut manifest = Manifest::new(ProducerKind::Engine, cases, None);
        manifest.membership = Some(Plan::new(ProfileName::Standard, None));
        let ids = |shard: Shard| Vec::from_iter(shard.cases(&manifest).map(|case| &case.case_id));
        let mut all = Vec::from_iter(manifest.cases.iter().map(|declared| &declared.case_id));
        all.sort();
        for count in [1, 2, 3, 7, 500] {
            let mut dealt = Vec::from_iter((1..=count).flat_map(|index| ids(Shard { index, count })));
            dealt.sort();
            assert_eq!(dealt, all);
            let first = ids(Shard { index: 1, count });
            assert!(ProfileName::Standard.cases().into_iter().all(|case| first.contains(&&case.case_id)));
        }
    }

    #[test]
    fn only_an_index_from_one_to_the_count_is_read() {
        assert_eq!(" 2 / 3".parse(), Ok(Shard { index: 2, count: 3 }));
        for text in ["0/3", "4/3", "1/0", "2", "/", "-1/2", "1/2/3", "1/99999999999"] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}
