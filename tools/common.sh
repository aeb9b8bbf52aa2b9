# shellcheck shell=bash
# What the scripts in tools/ share. Their talk goes to stderr, and they leave stdin to the user's program.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$(readlink -m "${FALC_BUILD_DIR:-$root/build}")
export FALC_BUILD_DIR=$build
# Debian's Python packages belong to this interpreter, which need not be the first on PATH.
export python=/usr/bin/python3

fail() {
  echo "$(basename "$0"): error: $*" >&2
  exit 1
}

# Runs a command while no other script works on the same build folder.
locked() {
  mkdir -p "$build"
  (
    flock 9
    "$@" 9>&-
  ) 9>"$build/.lock" </dev/null >&2
}

apt_install() {
  local as_root=(env)
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "run this as root, or install these packages: $*"
    as_root=(sudo env)
  fi
  local apt=("${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=600)
  echo "Installing $*"
  # One unreachable source, or another update under way, need not stop the installation.
  "${apt[@]}" update || echo "The package lists were not all updated; trying with those at hand."
  "${apt[@]}" install -y --no-install-recommends "$@" || fail "could not install $*"
}

install_missing() {
  # Elsewhere than on Debian and its relatives, CMake says what it lacks.
  command -v dpkg-query >/dev/null || return 0
  local known package missing=()
  known=$(dpkg-query -W -f '${db:Status-Status} ${Package};' "$@" 2>/dev/null || true)
  for package in "$@"; do
    [[ ";$known" == *";installed $package;"* ]] || missing+=("$package")
  done
  ((${#missing[@]} == 0)) || apt_install "${missing[@]}"
}

need_packages() {
  locked install_missing "$@"
}

build_quietly() {
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@" |
    sed -u -e '/Re-checking globbed directories/d' -e '/^ninja: no work to do/d'
}

need_targets() {
  locked build_quietly "$@"
}

# From here on, $build is its subfolder $1, where Clang compiles with AddressSanitizer, UBSan and the flags $2.
use_sanitized_build() {
  need_packages clang libclang-rt-14-dev libomp-14-dev
  build=$build/$1
  [[ -e $build/build.ninja ]] || locked cmake -S "$root" -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DFALC_SANITIZE=ON -DCMAKE_CXX_FLAGS="$2"
}
