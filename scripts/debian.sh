# Sourced by the scripts that take files from Debian's packages without installing them.

# Unpacks PACKAGE/SUITE... into $work/root, from this machine's Debian mirror, with apt state of its own.
unpack_packages() {
  local mirror suite package
  mirror=$(apt-get indextargets --format '$(REPO_URI)' --no-release-info | grep '/debian/$' | sed -n 1p) || {
    echo "${0##*/}: apt has no Debian mirror here. $without_debian" >&2
    exit 1
  }
  mkdir -p "$work"/{lists/partial,cache,parts,packages,root}
  for suite in $(printf '%s\n' "${@#*/}" | sort -u); do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main contrib"
  done >"$work/sources.list"
  local apt=(apt-get -qq -oAPT::Sandbox::User="$(id -un)" -oDir::Etc::SourceList="$work/sources.list"
    -oDir::Etc::SourceParts="$work/parts" -oDir::State::Lists="$work/lists" -oDir::Cache="$work/cache")
  "${apt[@]}" update
  (cd "$work/packages" && "${apt[@]}" download "$@")
  for package in "$work"/packages/*.deb; do dpkg -x "$package" "$work/root"; done
}
