# shellcheck shell=bash
# Installs packages and builds, for tools/lbm, tools/test and .ci/run. Everything it prints goes to stderr.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(env -u OMP_NUM_THREADS nproc)}

# missing_packages GROUP... lists those of tools/packages.txt that are not installed.
missing_packages() {
  local group
  comm -23 <(for group in "$@"; do sed -n "s/^$group //p" "$root/tools/packages.txt"; done | xargs -n 1 | sort -u) \
    <(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u)
}

# install_packages GROUP...
install_packages() {
  # Other systems, and a conda environment with its own compiler, bring their own libraries.
  if ! command -v apt-get >/dev/null || [[ -n ${CONDA_PREFIX:-} && -x $CONDA_PREFIX/bin/c++ ]]; then return; fi
  local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  mapfile -t missing < <(missing_packages "$@")
  if ((${#missing[@]} == 0)); then return; fi
  if ((EUID != 0)); then apt=(sudo "${apt[@]}"); fi

  echo "Installing ${missing[*]}"
  # One unreachable source fails the update, though the packages may come from another.
  "${apt[@]}" update || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null && return
  echo "error: the packages were not installed. As root, run: apt-get install ${missing[*]}"
  echo "Without root, use the conda environment: see docs/install.md."
  return 1
} >&2

# build TARGET brings it up to date in build/, silently when it already is.
build() {
  mkdir -p "$root/build"
  (
    flock 9 || true # ranks under mpirun take turns, where the file system has locks
    install_packages build
    if [[ ! -e $root/build/build.ninja && ! -e $root/build/Makefile ]]; then
      cmake -S "$root" --preset release
    fi
    cmake --build "$root/build" --parallel "$jobs" --target "$1" |
      sed -u -E '/Re-checking globbed|no work to do|Built target/d'
  ) 9>"$root/build/.lock" </dev/null >&2
}
