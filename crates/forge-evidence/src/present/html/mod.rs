//! `report.html`: one offline file. Its data is JSON that scripts put on the page as text, never as markup.

mod images;

use std::io::{self, Write};

use forge_case::document;
use forge_judge::judge::Mark;
use forge_judge::sequence::FrameRecord;
use forge_judge::wording::{self, explanations, title};
use serde_json::{Value, json};

use super::results::{self, heading};
use super::views::{Sources, View};
use super::{causes, caveats, models, not_tried, reproduce};
use crate::report::{CaptureRecord, CaseResult};
use images::Album;
pub use images::Images;

pub const VIEW: View = View { file: "report.html", opening: OPENING, write: page };

const OPENING: &str = "<!doctype html>\n<!-- forge-parity report -->";

const SCRIPTS: [&str; 11] = [
    include_str!("dom.js"),
    include_str!("link.js"),
    include_str!("planes.js"),
    include_str!("readout.js"),
    include_str!("pixels.js"),
    include_str!("plots.js"),
    include_str!("timeline.js"),
    include_str!("timing.js"),
    include_str!("detail.js"),
    include_str!("matrix.js"),
    include_str!("overview.js"),
];

/// The key to `difference.png`, and to the page's own picture of the difference.
const SCALE: [(Option<Mark>, f64, &str); 6] = [
    (None, 0.0, "exact"),
    (None, 1.0, "all of the tolerance"),
    (Some(Mark::Displaced), 0.0, "passes as another surface"),
    (Some(Mark::TooBright), 0.0, "too high"),
    (Some(Mark::TooDark), 0.0, "too low"),
    (Some(Mark::NotFinite), 0.0, "NaN or infinite"),
];

fn page(Sources { manifest, report, review, images, .. }: &Sources, page: &mut dyn Write) -> io::Result<()> {
    let mut album = images.take_album();
    let about: std::collections::HashMap<&str, &str> =
        manifest.cases.iter().map(|declared| (&*declared.case_id, &*declared.case.about)).collect();
    let mut describe = |index: usize, result: &CaseResult| {
        let causes = result.outcome.diagnosis.as_ref().map_or(&[][..], |diagnosis| &diagnosis.causes);
        let explain = |causes: &[forge_judge::judge::Cause]| json!({ "title": title(causes), "hint": Vec::from_iter(causes.iter().map(|cause| &*cause.hint)).join("; and ") });
        let mut described = document::to_value(&result.outcome);
        for (name, value) in [
            ("caseId", json!(result.key.case_id)),
            ("about", json!(about.get(&*result.key.case_id))),
            ("required", json!(result.required)),
            ("way", json!(manifest.as_declared(&result.key).way().join(" · "))),
            ("colorDomain", json!(result.color_domain)),
            ("explanations", explanations(causes).map(explain).collect()),
            ("provenance", json!(result.provenance)),
            ("pipelineDistance", json!(result.pipeline_distance)),
            ("capture", json!(result.artifacts.capture.as_ref().map(|capture| &capture.path))),
            ("pictures", pictures(result)),
            ("ruling", json!(review.rulings.get(&index))),
            ("command", json!(reproduce::for_page(report, result))),
            ("grid", album.preview_grid(&result.key, None)),
            ("stretches", stretches(result, &mut album)),
            ("worstFrame", json!(result.worst_frame)),
            (
                "notes",
                results::notes(result)
                    .into_iter()
                    .chain(result.outcome.figures.iter().flat_map(wording::caveats))
                    .chain(result.model.iter().flat_map(models::lines))
                    .collect(),
            ),
        ] {
            described[name] = value;
        }
        described
    };
    let overview = json!({
        "verdict": review.verdict(report),
        "headline": results::run_headline(report, review),
        "scale": Value::from_iter(SCALE.map(|(mark, share, name)| json!([Mark::shown(mark, share), name]))),
        "sourceHead": report.source_head,
        "sourceDirty": report.source_dirty,
        "adapters": Vec::from_iter(report.adapters.iter().map(|adapter| heading(adapter, report))),
        "overall": caveats::overall(report),
        "notTried": { "count": report.not_tried.len(), "byFeature": not_tried::by_feature(&report.not_tried) },
        "noted": Vec::from_iter(caveats::by_case(report).into_iter().map(|(case, _)| case)),
        "findings": causes::findings(report, review),
        "shard": report.shard.map(|shard| shard.to_string()),
        "matrices": Value::from_iter(report.matrices().map(|matrix| json!([matrix.collected.adapter, matrix.assessment]))),
    });
    write!(page, "{OPENING}\n{}<style>\n{}</style>\n", include_str!("page.html"), include_str!("page.css"))?;
    // A result at a time, so that memory does not grow with their number.
    write!(page, "<script type=\"application/json\" id=\"data\">[{}", inert(&overview))?;
    (report.results.iter().enumerate())
        .try_for_each(|(index, result)| write!(page, ",{}", inert(&describe(index, result))))?;
    write!(page, "]</script>\n<script>\n{}</script>\n", SCRIPTS.concat())?;
    // Last, so that the page is usable while a large file is still being read.
    (album.blobs.iter().enumerate())
        .try_for_each(|(index, blob)| writeln!(page, "<script type=\"text/plain\" id=\"blob{index}\">{blob}</script>"))
}

/// The files that stand in for a result's pixels, where the page has no room for those.
fn pictures(CaseResult { artifacts, .. }: &CaseResult) -> Value {
    [&artifacts.expected, &artifacts.observed, &artifacts.difference]
        .into_iter()
        .flatten()
        .map(|own| &*own.path)
        .collect()
}

/// With no `<`, nothing in the data can end its element.
fn inert(data: &Value) -> String {
    data.to_string().replace('<', "\\u003c")
}

/// A sequence's trace, with each run of like frames as one entry.
fn stretches(result: &CaseResult, album: &mut Album) -> Value {
    let gist = |record: &FrameRecord| {
        let mut gist = FrameRecord { frame: 0, ..record.clone() };
        gist.facts.accepted = 0;
        (gist, CaptureRecord::of_frame(&result.captures, record))
    };
    let describe = |run: &[FrameRecord]| {
        let (mut stretch, (first, artifact)) = (document::to_value(&run[0]), gist(&run[0]));
        (stretch["frames"], stretch["grid"]) =
            (json!(run.len()), album.preview_grid(&result.key, Some((first.shot, artifact))));
        stretch["capture"] = json!(artifact.path);
        stretch
    };
    result.trace.chunk_by(|one, next| gist(one) == gist(next)).map(describe).collect()
}
