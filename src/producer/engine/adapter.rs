//! Chooses among the adapters that wgpu finds.

use forge_case::error::{Error, Reason, Result, Status};
use forge_case::text::word;
use forge_evidence::adapter::{AdapterClass, AdapterRecord, Backend, ProducerKind};
use forge_render::{self as render, Adapter, AdapterInfo};

use super::carrier::Native;
use crate::producer::{AdapterChoice, label};

const BACKENDS: [(Backend, render::Backend); 4] = [
    (Backend::Vulkan, render::Backend::Vulkan),
    (Backend::Metal, render::Backend::Metal),
    (Backend::Dx12, render::Backend::Dx12),
    (Backend::Gl, render::Backend::Gl),
];

const INSTALL_HINT: &str = if cfg!(target_os = "linux") {
    "install a driver; on Debian or Ubuntu: sudo apt-get install mesa-vulkan-drivers libvulkan1 libegl1 libgl1-mesa-dri"
} else {
    "install or update the graphics driver"
};

/// Every adapter, best first, and whether it renders f32.
pub fn adapters() -> Result<Vec<(AdapterRecord, bool)>> {
    let found = Adapter::enumerate(&Adapter::backends_from_environment());
    if found.is_empty() {
        return Err(unavailable("", &[]));
    }
    Ok(found.iter().map(|adapter| (describe(adapter.info()), adapter.info().renders_f32)).collect())
}

/// Flags come before `WGPU_BACKEND` and `WGPU_ADAPTER_NAME`.
pub(super) fn choose(choice: &AdapterChoice) -> Result<Vec<Adapter>> {
    let named: Vec<_> = BACKENDS.iter().filter(|pair| choice.backends.contains(&pair.0)).map(|pair| pair.1).collect();
    let backends = match &named[..] {
        _ if choice.every_backend => render::Backend::ALL.to_vec(),
        [] => Adapter::backends_from_environment(),
        named => named.to_vec(),
    };
    let names = match &choice.names[..] {
        [] => vec![Adapter::name_from_environment().unwrap_or_default()],
        names => names.to_vec(),
    };
    let found = Adapter::enumerate(&backends);
    let is_wanted = |name: &str, backend: Option<render::Backend>, adapter: &Adapter| {
        let info = adapter.info();
        let text = format!("{}\n{}\n{}", info.name, info.driver, label(&info.name)).to_lowercase();
        text.contains(&name.to_lowercase()) && backend.is_none_or(|backend| backend == info.backend)
    };

    let per_backend = choice.every_backend || !named.is_empty();
    let slots: Vec<_> = if per_backend { backends.iter().copied().map(Some).collect() } else { vec![None] };
    let mut chosen = Vec::<Adapter>::new();
    for name in &names {
        let best = |&backend: &Option<render::Backend>| found.iter().find(|adapter| is_wanted(name, backend, adapter));
        let matches: Vec<&Adapter> = slots.iter().filter_map(best).collect();
        if matches.is_empty() {
            let on = named.iter().map(|backend| format!(" on {}", backend.name())).collect::<Vec<_>>().join(" or");
            return Err(unavailable(&if name.is_empty() { on } else { format!(" matching {name:?}{on}") }, &found));
        }
        for adapter in matches {
            if !chosen.iter().any(|other| other.info() == adapter.info()) {
                chosen.push(adapter.clone());
            }
        }
    }
    match named.iter().find(|&&backend| !chosen.iter().any(|adapter| adapter.info().backend == backend)) {
        Some(backend) => Err(unavailable(&format!(" on {}", backend.name()), &found)),
        None => Ok(chosen),
    }
}

fn unavailable(which: &str, found: &[Adapter]) -> Error {
    let present =
        |adapter: &Adapter| format!("{} ({})", label(&adapter.info().name), word(&describe(adapter.info()).backend));
    let overrides = ["WGPU_BACKEND", "VK_ICD_FILENAMES", "VK_DRIVER_FILES"]
        .into_iter()
        .filter(|name| std::env::var_os(name).is_some());
    let everywhere = if found.is_empty() { Adapter::from_environment() } else { found.to_vec() };
    let found = &everywhere[..];
    let hint = match found {
        [] => overrides.map(|name| format!("check {name}, or ")).collect::<String>() + INSTALL_HINT,
        _ => format!("choose one of {}", found.iter().map(present).collect::<Vec<_>>().join(", ")),
    };
    let detail = format!("there is no graphics adapter{which}");
    Reason::new("adapter-unavailable", detail, "a Vulkan, Metal, DX12 or OpenGL adapter", hint).ending(Status::Blocked)
}

pub(super) fn carrier(adapter: Adapter) -> Native {
    Native { record: describe(adapter.info()), adapter }
}

fn describe(info: &AdapterInfo) -> AdapterRecord {
    let backend = BACKENDS.iter().find(|pair| pair.1 == info.backend).expect("only these backends are enumerated");
    AdapterRecord {
        producer: word(&ProducerKind::Engine),
        producer_version: env!("CARGO_PKG_VERSION").into(),
        backend: backend.0,
        adapter_label: label(&info.name),
        adapter: info.name.clone(),
        driver: info.driver.clone(),
        adapter_class: class(info),
        precision: None,
        subpixel_bits: None,
        subtexel_bits: None,
        source: None,
    }
}

fn class(info: &AdapterInfo) -> AdapterClass {
    if info.class == render::AdapterClass::Hardware { AdapterClass::Hardware } else { AdapterClass::Software }
}
