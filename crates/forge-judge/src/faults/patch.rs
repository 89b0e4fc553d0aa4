//! A fault in the engine's WGSL is a new body for a hook: a function that is found by its name.

/// A new body for one hook.
#[derive(Clone, Debug, PartialEq)]
pub struct Patch {
    pub module: &'static str,
    /// The name of a function of that module.
    pub hook: &'static str,
    /// It has the hook's parameters, and may call the hook as it was by the name `original`.
    body: String,
    /// Declarations that are added to the module.
    globals: String,
}

impl Patch {
    pub fn new(module: &'static str, hook: &'static str, body: impl Into<String>) -> Self {
        Self { module, hook, body: body.into(), globals: String::new() }
    }

    pub fn with_globals(self, globals: impl Into<String>) -> Self {
        Self { globals: globals.into(), ..self }
    }

    /// The module's `source` with this in it, or none if it has no such hook.
    ///
    /// The engine's functions open and close at the start of a line.
    pub fn apply(&self, source: &str) -> Option<String> {
        let Self { hook, body, globals, .. } = self;
        let opening = format!("\nfn {hook}(");
        let (before, rest) = source.split_once(&opening)?;
        let (signature, rest) = rest.split_once('{')?;
        let (old_body, after) = rest.split_once("\n}")?;

        let new_body = body.replace("original(", &format!("original_{hook}("));
        let mut patched = format!("{before}{opening}{signature}{{\n{new_body}\n}}{after}\n{globals}\n");
        // A copy of an entry point would not be valid, so one is made only if it is called.
        if new_body != *body {
            patched += &format!("fn original_{hook}({signature}{{{old_body}\n}}\n");
        }
        Some(patched)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str =
        "// Gains.\nfn gain_of(x: f32) -> f32 {\n    if x > 0.0 {\n        return x;\n    }\n    return 0.0;\n}\n";

    fn patched(hook: &'static str, body: &str) -> Option<String> {
        let patched = Patch::new("gains", hook, body).apply(SOURCE)?;
        Some(Vec::from_iter(patched.split_whitespace()).join(" "))
    }

    #[test]
    fn a_body_replaces_the_whole_of_its_hook() {
        assert_eq!(patched("gain_of", "return 1.0;").unwrap(), "// Gains. fn gain_of(x: f32) -> f32 { return 1.0; }");
    }

    #[test]
    fn a_body_that_calls_the_original_wraps_it() {
        assert_eq!(
            patched("gain_of", "return 2.0 * original(x);").unwrap(),
            "// Gains. fn gain_of(x: f32) -> f32 { return 2.0 * original_gain_of(x); } \
             fn original_gain_of(x: f32) -> f32 { if x > 0.0 { return x; } return 0.0; }"
        );
    }

    #[test]
    fn part_of_a_name_is_no_hook() {
        assert_eq!(patched("gain", "return 1.0;"), None);
    }
}
