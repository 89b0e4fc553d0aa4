//! What causes are called.

use forge_case::text::number;

use super::Cause;

pub fn title(explanation: &[Cause]) -> String {
    Vec::from_iter(explanation.iter().map(label)).join(" with ")
}

pub fn label(cause: &Cause) -> String {
    let parameter = |(name, value): (&String, &serde_json::Value)| {
        format!(
            "{name} {}",
            value.as_f64().map(number).or(value.as_str().map(String::from)).unwrap_or(value.to_string())
        )
    };
    match Vec::from_iter(cause.parameters.iter().map(parameter)).join(", ") {
        parameters if parameters.is_empty() => cause.id.clone(),
        parameters => format!("{} ({parameters})", cause.id),
    }
}

/// Each explanation of a result: first any faults that only fit together, and then each that fits by itself.
pub fn explanations(causes: &[Cause]) -> impl Iterator<Item = &[Cause]> {
    causes.chunk_by(|one, next| one.with.is_some() && next.with.is_some())
}
