# shellcheck shell=bash
# Installs what is missing, and says so. What does not come from the system's packages goes into $CACHE.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/raydiff
RUST_VERSION=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$ROOT/Cargo.toml")

say() { echo "raydiff: $*" >&2; }

has() { command -v "$1" >/dev/null; }

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

is_installed() { [ "$(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -cx installed)" != 0 ]; }

# need_packages PURPOSE PACKAGE...
need_packages() {
    local purpose=$1 missing=() package
    shift
    if ! has apt-get; then
        say "this is not Debian or Ubuntu; $purpose needs your system's like of: $*"
        return
    fi
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "installing for $purpose: ${missing[*]}"
    # One unreachable source should not stop the packages that the others have.
    as_root apt-get update -qq >&2 || say "not every package list could be updated"
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 \
        install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# need_python_tools NAME==VERSION...: afterwards they are in $CACHE/python/bin.
need_python_tools() {
    local venv=$CACHE/python tool missing=()
    for tool in "$@"; do
        [ -e "$venv/.has-$tool" ] || missing+=("$tool")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    need_packages "Python tools" python3-venv ca-certificates || return
    say "installing from PyPI into $venv: ${missing[*]}"
    [ -x "$venv/bin/pip" ] || python3 -m venv "$venv" || return
    "$venv/bin/pip" install --quiet "${missing[@]}" >&2 || return
    for tool in "${missing[@]}"; do touch "$venv/.has-$tool"; done
}

# need_conda_package FOLDER SPEC: afterwards it is in $CACHE/FOLDER.
need_conda_package() {
    local prefix=$CACHE/$1
    [ ! -e "$prefix/.complete" ] || return 0
    say "installing from conda-forge into $prefix: $2"
    rm -rf "$prefix"
    if has micromamba; then
        micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$2" >&2
    else
        need_python_tools py-rattler==0.30.0 &&
            "$CACHE/python/bin/python" "$ROOT/scripts/lib/conda_forge.py" "$prefix" "$2" >&2
    fi && touch "$prefix/.complete"
}

rust_version() { rustc --version 2>/dev/null | cut -d' ' -f2; }

has_recent_rust() {
    has cargo && printf '%s\n' "$RUST_VERSION" "$(rust_version)" | sort --version-sort --check=quiet
}

# Leaves the user's own toolchain as it is, even where it is too old.
need_rust() {
    need_packages "the build" gcc libc6-dev ca-certificates
    PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    has_recent_rust && return
    need_conda_package "rust-$RUST_VERSION" "rust=$RUST_VERSION"
    PATH=$CACHE/rust-$RUST_VERSION/bin:$PATH
}

need_window_libraries() {
    need_packages "the window" libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 \
        libwayland-client0 libwayland-egl1 libgl1 libegl1 libgl1-mesa-dri
}

# Three real drivers, and a display with the tools to work a window on it.
need_test_tools() {
    need_window_libraries &&
        need_packages "the tests" ocl-icd-libopencl1 pocl-opencl-icd oclgrind opencl-c-headers \
            xvfb xdotool xclip zenity &&
        need_conda_package intel intel-opencl-rt
}
