# shellcheck shell=bash
# The packages and the build, for deploy/quickstart.sh, tests/run.sh and .ci/run to source.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

declare -A packages_for=(
    [build]="build-essential cmake ninja-build pkg-config libmicrohttpd-dev libjansson-dev
             libsqlite3-dev nettle-dev libgmp-dev libunistring-dev libarchive-dev libisl-dev
             libprotobuf-c-dev protobuf-c-compiler libonnx-dev libcsv-dev libcurl4-gnutls-dev curl
             libexpat1-dev libjs-chart.js libclang-19-dev libseccomp-dev libhdf5-dev libpcre2-dev"
    [tests]="libcmocka-dev verilator iverilog yosys tcl ccache jq python3-jsonschema python3-yaml
             python3-numpy python3-onnx libonnx-testdata python3-h5py python3-selenium chromium
             chromium-driver"
    [package]="dpkg-dev file"
    [deploy]="haproxy openssl man-db"
    [fuzz]="clang libclang-rt-dev"
    [bench]="wrk"
    [lint]="clang-format clang-tidy shellcheck flake8 mypy"
    [node]="nodejs npm"
)

# install_missing GROUP...: installs the Debian packages of those groups that are not there yet.
install_missing() {
    local group package wanted=() missing=() as_root=()
    for group; do
        # shellcheck disable=SC2206  # a list of words
        wanted+=(${packages_for[$group]})
    done
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here. Going on as if the likes of these were installed:" >&2
        echo "  ${wanted[*]}" >&2
        return
    fi
    for package in "${wanted[@]}"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    echo "Installing ${missing[*]}"
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo)
    fi
    # One broken source fails the update, though the others may have all that is needed.
    "${as_root[@]}" apt-get update -qq || echo "apt-get update failed; trying all the same" >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# configure FOLDER [CMAKE_OPTION...]: a folder that is set up already keeps its generator.
configure() {
    local folder=$1
    shift
    CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$folder" --log-level=WARNING "$@"
}

# compile FOLDER [TARGET...]
compile() {
    local folder=$1
    shift
    cmake --build "$folder" --parallel "$(nproc)" --target "${@:-all}"
}

# Prints Debian's Python, which has Debian's modules, where it exists.
debian_python() {
    local python=/usr/bin/python3
    [[ -x $python ]] || python=python3
    echo "${PYTHON:-$python}"
}

# run_unittest FOLDER [OPTION...]
run_unittest() {
    (cd "$root/$1" && "$(debian_python)" -m unittest discover "${@:2}")
}
