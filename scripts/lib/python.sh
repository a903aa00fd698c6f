# shellcheck shell=bash
# Keeps the Python packages that the linters and the tests need in the cache. Needs packages.sh.

# Prints the folder of a virtual environment with the packages of the requirements file in $1.
provide_python_packages() {
  local requirements=$1 folder
  python3 -c 'import ensurepip' 2>/dev/null || provide ensurepip=python3-venv
  folder=$ASTERISM_CACHE/python-$({ python3 --version && cat "$requirements"; } | sha256sum | head -c 12)
  mkdir -p "$ASTERISM_CACHE"
  (
    flock 9
    [[ -e $folder/complete ]] && exit
    say "installing the packages of ${requirements#"$ASTERISM_ROOT"/}"
    python3 -m venv --clear "$folder" &&
      "$folder/bin/pip" install --quiet --disable-pip-version-check --no-compile \
        --requirement "$requirements" >&2 && touch "$folder/complete"
  ) 9>"$folder.lock" || die "pip could not install the packages of $requirements"
  echo "$folder"
}
