# shellcheck shell=bash
# Shared by the scripts beside it, which run from the repository's root.

target=${CARGO_TARGET_DIR:-$PWD/target}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "Install the equivalent of these Debian packages, then run this again: $*" >&2
    exit 3
  fi
  local as_root=()
  [ "$(id -u)" -eq 0 ] || as_root=(sudo)
  echo "Installing with apt-get: $*" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# The arguments are a command that runs forge-parity.
ensure_adapter() {
  local status=0
  "$@" adapters >/dev/null 2>&1 || status=$?
  if [ "$status" -eq 3 ]; then
    echo "There is no graphics adapter, so Mesa's software drivers will be used." >&2
    install_packages mesa-vulkan-drivers libvulkan1 libegl1 libgl1-mesa-dri
  fi
}

# The tests of device loss wrap lavapipe, even on a machine with a GPU. They run only on Linux.
ensure_lavapipe() {
  [ "$(uname)" != Linux ] || compgen -G '/usr/share/vulkan/icd.d/lvp_icd*.json' >/dev/null ||
    install_packages mesa-vulkan-drivers libvulkan1
}

# The tests run real three.js, which needs Node.js 20 or later, and Chromium or its SwiftShader.
ensure_node() {
  { command -v node && command -v npm; } >/dev/null || install_packages nodejs npm
  [ -n "${FORGE_PARITY_CHROMIUM:-}" ] || command -v chromium google-chrome >/dev/null || install_packages chromium
}

# Installs pip packages into an environment under the build folder, and puts that on PATH.
pip_install() {
  python3 -c 'import ensurepip' 2>/dev/null || install_packages python3 python3-venv
  [ -x "$target/venv/bin/pip" ] || python3 -m venv "$target/venv"
  "$target/venv/bin/pip" install --quiet --disable-pip-version-check "$@"
  PATH=$target/venv/bin:$PATH
}

# For where rustup cannot add these targets: puts on PATH a Rust from conda-forge that has them.
use_conda_rust() {
  command -v micromamba >/dev/null || { echo "Neither rustup nor micromamba can fetch $*." >&2; exit 3; }
  local packages=(rust "${@/#/rust-std-}") prefix=$target/rust-$1
  [ -d "$prefix" ] || micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "${packages[@]/%/=1.96.0}"
  PATH=$prefix/bin:$PATH
}
