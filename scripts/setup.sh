# shellcheck shell=bash
# Sourced by the other scripts. `need` installs Debian packages, and `build` builds targets.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
deps=$root/.deps
libraries=/usr/lib/$(uname -m)-linux-gnu
python=/usr/bin/python3 # Debian's, whose packages these scripts install
with_python=(-DSLUICE_PYTHON=ON "-DPython_EXECUTABLE=$python")

# Packages that were unpacked without root live in .deps.
use_deps() {
    [ -d "$deps/usr" ] || return 0
    local lib=$deps$libraries
    # Chromium, OpenBLAS and PulseAudio reach their own folders by paths that hold only when installed.
    export PATH=$deps/usr/lib/chromium:$deps/usr/bin:$PATH
    export LD_LIBRARY_PATH=$lib:$lib/openblas-pthread:$lib/pulseaudio:$deps/usr/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export CMAKE_PREFIX_PATH=$deps/usr${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
    export PYTHONPATH=$deps/usr/lib/python3/dist-packages${PYTHONPATH:+:$PYTHONPATH}
}

# A -dev package looks for its shared library beside itself, even if the system has that already.
link_installed_libraries() {
    local link file
    for link in "$deps$libraries"/*.so; do
        [ -L "$link" ] && [ ! -e "$link" ] || continue
        for file in "$libraries/${link##*/}".*; do
            [ ! -e "$file" ] || ln -sf "$file" "$deps$libraries/"
        done
    done
}

unpack_without_root() {
    local apt=(-qq -o "Dir::State::Lists=$deps/lists" -o "Dir::Cache=$deps/cache" -o Debug::NoLocking=1)
    mkdir -p "$deps/lists/partial" "$deps/cache/archives/partial" "$deps/unpacked"
    apt-get "${apt[@]}" update
    apt-get "${apt[@]}" install -y --download-only --no-install-recommends "$@"
    local file name
    for file in "$deps"/cache/archives/*.deb; do
        dpkg-deb -x "$file" "$deps"
    done
    link_installed_libraries
    use_deps
    [ ! -e "$deps/usr/bin/dot" ] || dot -c # registers the plugins of Graphviz
    for name in "$@"; do
        touch "$deps/unpacked/$name"
    done
}

need() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is no Debian system, so these must be installed already: $*" >&2
        return 0
    fi
    local missing=() name
    for name in "$@"; do
        [ -e "$deps/unpacked/$name" ] ||
            [ "$(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null)" = installed ] ||
            missing+=("$name")
    done
    [ ${#missing[@]} -gt 0 ] || return 0

    echo "Installing ${missing[*]}" >&2
    local as_root=()
    if [ "$(id -u)" != 0 ]; then
        if sudo -n true 2>/dev/null || { [ -t 0 ] && sudo -v 2>/dev/null; }; then
            as_root=(sudo)
        else
            unpack_without_root "${missing[@]}" >&2
            return
        fi
    fi
    "${as_root[@]}" apt-get -qq update >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install -y --no-install-recommends "${missing[@]}" >&2 </dev/null
}

need_build_tools() {
    need g++ cmake ninja-build libboost-dev libboost-graph-dev libcli11-dev libfmt-dev \
        libasmjit-dev libedit-dev libhwy-dev libspdlog-dev nlohmann-json3-dev "$@"
}

# need_from_conda FOLDER PACKAGE... installs packages from conda-forge into .cache/FOLDER.
need_from_conda() {
    local prefix=$root/.cache/$1
    shift
    [ "$(cat "$prefix/complete" 2>/dev/null)" != "$*" ] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "Install micromamba, which is needed to get $*" >&2
        return 1
    fi
    micromamba create -q -y -p "$prefix" -c conda-forge "$@" >&2
    echo "$*" >"$prefix/complete"
}

# unpack_for ARCHITECTURE PACKAGE... unpacks Debian's libraries for another processor into
# .cache/ARCHITECTURE, and leaves the system's own list of packages alone.
unpack_for() {
    local prefix=$root/.cache/$1 file
    local apt=(-qq -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o "Dir::Cache=$prefix/cache"
        -o "Dir::State::Lists=$prefix/lists" -o Dir::State::Status=/dev/null -o Debug::NoLocking=1)
    shift
    [ "$(cat "$prefix/complete" 2>/dev/null)" != "$*" ] || return 0
    mkdir -p "$prefix/lists/partial" "$prefix/cache"
    apt-get "${apt[@]}" update >&2
    (cd "$prefix/cache" && apt-get "${apt[@]}" download "$@") >&2
    for file in "$prefix"/cache/*.deb; do
        dpkg-deb -x "$file" "$prefix"
    done
    echo "$*" >"$prefix/complete"
}

# build PRESET TARGET [CMAKE_OPTION...]
build() {
    (cd "$root" && cmake --preset "$1" --log-level=WARNING "${@:3}" >/dev/null &&
        cmake --build --preset "$1" --target "$2" --parallel "$(nproc)") >&2
}

use_deps
