//! WGSL has one namespace. So that the engine can gain functions without breaking an application's WGSL, a name that
//! both declare is renamed on the engine's side.

use std::collections::HashSet;

const DECLARING: [&str; 6] = ["alias", "const", "fn", "override", "struct", "var"];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Of a function, type, constant or variable at module scope.
    Declaration,
    /// A struct's member, which is in no scope.
    Member,
    Other,
}

/// The names that `source` declares at module scope.
pub(super) fn declared(source: &str) -> impl Iterator<Item = &str> {
    classified(source).into_iter().filter(|&(_, role)| role == Role::Declaration).map(|(token, _)| token)
}

/// The engine's WGSL, with other names in place of those of its own that are `taken`.
pub(super) fn avoiding(source: &str, taken: &HashSet<&str>) -> String {
    let clashes: HashSet<&str> = declared(source).filter(|name| taken.contains(name)).collect();
    let mut renamed = String::with_capacity(source.len());
    for (token, role) in classified(source) {
        renamed += token;
        if role != Role::Member && clashes.contains(token) {
            renamed += "_of_engine";
        }
    }
    renamed
}

/// Every token of `source`, so that together they spell it.
fn classified(source: &str) -> Vec<(&str, Role)> {
    let mut tokens = Vec::from_iter(tokens(source).map(|token| (token, Role::Other)));
    let code = Vec::from_iter((0..tokens.len()).filter(|&at| is_code(tokens[at].0)));
    let mut depth = 0;
    let mut keyword = "";
    let mut awaits_name = false;
    let mut previous = "";
    for (place, &at) in code.iter().enumerate() {
        let token = tokens[at].0;
        let next = code.get(place + 1).map_or("", |&next| tokens[next].0);
        match token {
            "{" => depth += 1,
            "}" => depth -= 1,
            _ if depth == 0 && DECLARING.contains(&token) => {
                keyword = token;
                awaits_name = true;
            }
            // This passes over the address space of `var<storage, read> name`.
            _ if awaits_name && token.starts_with(is_in_word) && !matches!(previous, "<" | ",") => {
                tokens[at].1 = Role::Declaration;
                awaits_name = false;
            }
            _ if previous == "." || (keyword == "struct" && next == ":") => tokens[at].1 = Role::Member,
            _ => {}
        }
        previous = token;
    }
    tokens
}

/// Words, whole comments, and every other character alone.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let length = if rest.starts_with("//") {
            rest.find('\n')
        } else if rest.starts_with("/*") {
            block_comment_length(rest)
        } else if is_in_word(first) {
            rest.find(|character| !is_in_word(character))
        } else {
            Some(first.len_utf8())
        };
        let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
        rest = after;
        Some(token)
    })
}

/// Block comments nest. None if it is never closed.
fn block_comment_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    let mut at = 0;
    loop {
        let change = match text.as_bytes().get(at..at + 2)? {
            b"/*" => 1,
            b"*/" => -1,
            _ => 0,
        };
        depth += change;
        at += if change == 0 { 1 } else { 2 };
        if depth == 0 {
            return Some(at);
        }
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn is_code(token: &str) -> bool {
    !token.starts_with(char::is_whitespace) && !token.starts_with("//") && !token.starts_with("/*")
}
