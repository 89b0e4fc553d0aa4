//! The choices on which correct renderers differ.

/// One consistent set of answers to the questions on which correct renderers differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Convention {
    name: &'static str,
    /// Whether the multiple-scattering denominator squares the average Fresnel term.
    pub(crate) squares_average_fresnel: bool,
    /// The linear coefficient in the denominator of the ACES fit.
    pub(crate) aces_linear_term: f64,
}

impl Convention {
    /// three.js r184's `WebGPURenderer`, which is the authority.
    pub const THREE_WEBGPU: Self =
        Self { name: "three-webgpu", squares_average_fresnel: true, aces_linear_term: 0.4329510 * 0.983729 };

    /// three.js r184's `WebGLRenderer`.
    pub const THREE_WEBGL: Self =
        Self { name: "three-webgl", squares_average_fresnel: false, aces_linear_term: 0.4329510 };

    /// Every built-in convention.
    pub const ALL: &[Self] = &[Self::THREE_WEBGPU, Self::THREE_WEBGL];

    /// The built-in convention called `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|convention| convention.name == name)
    }

    /// The name used on the command line and in reports.
    pub fn name(&self) -> &str {
        self.name
    }
}
