#!/usr/bin/env bash
# Packs built executables with their completions, man pages, manual, recipes and licences.
#
# usage: dist.sh EXECUTABLES FOLDER
#
# The archive has the layout of /usr/local. Its path is printed.
set -euo pipefail

executables=$(cd "${1:?name the folder of executables}" && pwd)
mkdir -p "${2:?name the folder for the archive}"
folder=$(cd "$2" && pwd)
cd "$(dirname "$0")/.."

probity=$executables/probity
host=$(rustc -vV | sed -n 's/^host: //p')
name=$("$probity" --version | tr ' ' -)-$host
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
share=$work/$name/share

mkdir -p "$work/$name/bin" "$share"/{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d,probity}
for main in bins/src/bin/*.rs probity; do
  cp "$executables/$(basename "$main" .rs)" "$work/$name/bin"
done
"$probity" man "$share/man/man1"
"$probity" completions bash > "$share/bash-completion/completions/probity"
"$probity" completions zsh > "$share/zsh/site-functions/_probity"
"$probity" completions fish > "$share/fish/vendor_completions.d/probity.fish"
cp -R README.md CHANGELOG.md LICENSE-* licenses docs pipelines schemas "$share/probity"
# The demo builds from source.
rm -rf "$share"/probity/pipelines/{demo.sh,__pycache__}

# The executables hold these crates, whose licences ask to be passed on.
cargo metadata --locked --format-version 1 --filter-platform "$host" |
  "$probity" ingest -q --from json --at packages |
  "$probity" export -q --to ndjson --columns source,manifest_path |
  sed -n 's|^{"source":".*","manifest_path":"\(.*\)/Cargo.toml"}$|\1|p' |
  while read -r crate; do
    notices=$share/probity/licenses/crates/${crate##*/}
    mkdir -p "$notices"
    grep '^license' "$crate/Cargo.toml" > "$notices/SPDX"
    find "$crate" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copy*' -o -iname 'notice*' \) -exec cp {} "$notices" \;
  done

tar -C "$work" -czf "$folder/$name.tar.gz" "$name"
echo "$folder/$name.tar.gz"
