# shellcheck shell=bash
# What the scripts share. Set-up talks only on standard error, and leaves standard input unread.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

# install_packages GROUP...: installs what those groups of scripts/packages name and is missing.
install_packages() {
  local wanted missing
  mapfile -t wanted < <(awk -v groups=" $* " '
    { sub(/#.*/, "") }
    /^\[/ { chosen = index(groups, " " substr($1, 2, length($1) - 2) " "); next }
    chosen { for (i = 1; i <= NF; i++) print $i }' "$root/scripts/packages" | sort -u)

  if ! command -v apt-get >/dev/null; then
    [[ -e $root/build/build.ninja ]] ||
      echo "There is no apt here. The build needs your system's equivalents of: ${wanted[*]}"
    return
  fi
  mapfile -t missing < <(printf '%s\n' "${wanted[@]}" | grep -vxFf <(
    dpkg-query -Wf '${db:Status-Status} ${Package}\n' "${wanted[@]}" 2>/dev/null |
      sed -n 's/^installed //p'))
  ((${#missing[@]})) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing, and there is no sudo. As root: apt-get install ${missing[*]}"
      return 1
    fi
    apt=(sudo "${apt[@]}")
  fi
  echo "Installing ${missing[*]}"
  # One unreachable source fails the update, though the others may hold all that is needed.
  "${apt[@]}" update || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
} >&2 </dev/null

# configure PRESET FOLDER TESTS: configures FOLDER unless that is done. TESTS is ON or OFF, and OFF
# leaves alone a folder that has them.
configure() {
  local cache=$root/$2/CMakeCache.txt options=("-DBLOOMFRONT_TESTS=$3")
  if ! grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$cache" ||
    [[ ! -e $root/$2/build.ninja ]]; then
    # It is new, was moved, or was made for another generator.
    options+=(--fresh)
  elif [[ $3 == OFF ]] || grep -qx 'BLOOMFRONT_TESTS:BOOL=ON' "$cache"; then
    return
  fi
  # Another compiler's new warnings are no reason to refuse its user a build.
  [[ $("${CXX:-c++}" -dumpversion) == 12 ]] || options+=(-DBLOOMFRONT_WERROR=OFF)
  cmake -S "$root" --preset "$1" --log-level=WARNING "${options[@]}" >/dev/null
} >&2 </dev/null

# build TESTS [TARGET...]: brings build/ up to date. Scripts that start together take turns.
build() {
  mkdir -p "$root/build"
  # shellcheck disable=SC2094 # The folder is opened only to be locked.
  {
    flock 9
    configure release build "$1"
    (cd "$root/build" && ninja "${@:2}") | sed -u '/^ninja: no work to do/d; /Re-checking globbed/d'
  } 9<"$root/build"
} >&2 </dev/null
