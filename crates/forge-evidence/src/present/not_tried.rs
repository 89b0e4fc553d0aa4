//! The cases that a run left out, by what its producer lacks.

use std::collections::BTreeMap;

use forge_case::text::{counted, word};

use crate::report::NotTried;

/// The ids of the cases that lack each feature, commonest first. A case may be under several.
pub fn by_feature(not_tried: &[NotTried]) -> Vec<(String, Vec<&str>)> {
    let mut cases = BTreeMap::<_, Vec<&str>>::new();
    for NotTried { case_id, lacks } in not_tried {
        lacks.iter().for_each(|&feature| cases.entry(feature).or_default().push(case_id));
    }
    let mut cases = Vec::from_iter(cases.into_iter().map(|(feature, ids)| (word(&feature), ids)));
    cases.sort_by_key(|(_, ids)| std::cmp::Reverse(ids.len()));
    cases
}

/// Such as "3 cases not tried, since the producer lacks sky (2) and overlay (1)".
pub fn sentence(not_tried: &[NotTried]) -> Option<String> {
    let lacks = Vec::from_iter(by_feature(not_tried).iter().map(|(feature, ids)| format!("{feature} ({})", ids.len())));
    let list = match lacks.split_last()? {
        (last, []) => last.clone(),
        (last, others) => format!("{} and {last}", others.join(", ")),
    };
    Some(format!("{} not tried, since the producer lacks {list}", counted(not_tried.len(), "case")))
}
