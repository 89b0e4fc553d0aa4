//! From a field's path back to its line and column.

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::parse_to_ast;

/// Where the value at `path` starts, or its key; failing that, the nearest value that holds it. Both count from 1.
pub(super) fn locate(text: &str, path: &str, wants_key: bool) -> (usize, usize) {
    let root = parse_to_ast(text, &Default::default(), &Default::default()).ok().and_then(|parsed| parsed.value);
    let before = &text[..root.map_or(0, |root| offset(&root, path, wants_key))];
    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
}

fn offset(value: &Value, path: &str, wants_key: bool) -> usize {
    // A name may itself hold a dot, so the path is matched against the names and not split.
    let past = |step: &str| {
        let rest = path.strip_prefix(step).filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))?;
        Some(rest.trim_start_matches('.'))
    };
    let inner = match value {
        Value::Object(object) => object.properties.iter().find_map(|field| match field.name.as_str() {
            name if wants_key && name == path => Some(field.name.start()),
            name => past(name).map(|rest| offset(&field.value, rest, wants_key)),
        }),
        Value::Array(array) => path.strip_prefix('[').and_then(|path| {
            let (index, rest) = path.split_once(']')?;
            Some(offset(array.elements.get(index.parse::<usize>().ok()?)?, rest.trim_start_matches('.'), wants_key))
        }),
        _ => None,
    };
    inner.unwrap_or(value.start())
}

#[test]
fn a_field_is_found_past_all_that_json5_allows() {
    let text = "// né\r\n{a: 'x', b: [Infinity, -Infinity, NaN, .5, +0x1f,],\r\n  /* é */ \"c\": [0, {d: 1}]}";
    assert_eq!(locate(text, "c[1].d", false), (3, 24));
    assert_eq!(locate(text, "c[1].d", true), (3, 21));
    assert_eq!(locate(text, "c[1].absent", false), (3, 20));
}
