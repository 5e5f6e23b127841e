# shellcheck shell=bash
# Sourced by the other scripts: installs Debian or Ubuntu packages that are missing.

is_installed() { [[ $(dpkg-query -W -f='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

# The version that apt would install, or nothing.
candidate_version() { LC_ALL=C apt-cache policy "$1" 2>/dev/null | awk '$1 == "Candidate:" && $2 != "(none)" {print $2}'; }

can_install() { [[ $(id -u) == 0 ]] || sudo -n true 2>/dev/null; }

apt_get() {
  local root=()
  [[ $(id -u) == 0 ]] || root=(sudo -n)
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@" >&2 </dev/null
}

update_package_lists() {
  if [[ -z ${lists_updated:-} ]] && can_install; then apt_get update || true; fi
  lists_updated=yes
}

# Says what it installs. Without root, prints the command and fails.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu; assuming that these or their equivalents are installed: $*" >&2
    return
  fi
  local missing=() package
  for package in "$@"; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0
  if ! can_install; then
    echo "Some packages are missing. Install them with this command, then try again:" >&2
    echo "  sudo apt-get update && sudo apt-get install ${missing[*]}" >&2
    return 4
  fi
  echo "Installing: ${missing[*]}" >&2
  update_package_lists
  apt_get install -y --no-install-recommends --no-remove "${missing[@]}"
}
