# shellcheck shell=bash
# Downloads the sources of other projects.

# Prints the Debian mirror that this machine is set up for, if any.
debian_mirror() {
  cat /etc/apt/sources.list /etc/apt/sources.list.d/* 2>/dev/null | grep -v '^ *#' |
    grep -Eom 1 'https?://[^ ]+/debian/?( |$)' || true
}

download() {
  local url=$1 checksum=$2 file=$3
  curl --fail --location --silent --show-error --connect-timeout 20 -o "$file" "$url" &&
    sha256sum --check --quiet <<<"$checksum  $file" >&2
}
