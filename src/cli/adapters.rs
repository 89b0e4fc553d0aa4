//! `forge-parity adapters`

use forge_case::document;
use forge_case::error::{Result, Status};
use forge_case::text::word;
use forge_evidence::present::Table;
use serde_json::json;

use super::Console;
use crate::producer::engine;

pub fn execute(console: Console) -> Result<Status> {
    let mut table = Table::new(&["label", "backend", "class", "formats", "name", "driver"]);
    let mut described = Vec::new();
    for (adapter, renders_f32) in engine::adapters()? {
        let formats = if renders_f32 { &["f16", "f32"][..] } else { &["f16"] };
        let mut json = document::to_value(&adapter);
        json["formats"] = json!(formats);
        described.push(json);
        let (backend, class) = (word(&adapter.backend), word(&adapter.adapter_class));
        table.row([adapter.adapter_label, backend, class, formats.join(" "), adapter.adapter, adapter.driver]);
    }
    console.show(&json!({ "adapters": described }), || table.to_string())?;
    Ok(Status::Pass)
}
