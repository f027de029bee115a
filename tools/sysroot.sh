#!/bin/sh
# Unpacks packages of any Debian release and architecture, and those that they need, into FOLDER,
# from this machine's mirror. It needs no root, and changes nothing outside the folder:
#     tools/sysroot.sh FOLDER RELEASE ARCHITECTURE PACKAGE...
# Unless gcc is one of them, the C library is left out, since the compiler brings its own.
set -eu
folder=$(realpath -m "$1") release=$2 architecture=$3
shift 3
packages=$*
[ "$packages" != "$(cat "$folder/ready" 2>/dev/null)" ] || exit 0
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -1)

state=$folder/apt
mkdir -p "$state/lists/partial" "$state/archives/partial"
: >"$state/status"
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $release main" >"$state/sources.list"
private_apt() {
    apt-get -qq -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state" \
        -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=- \
        -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
        -o Debug::NoLocking=true "$@"
}
private_apt update
private_apt install --download-only --no-install-recommends --yes $packages
for archive in "$state"/archives/*.deb; do
    case " $packages :${archive##*/}" in
    *" gcc "*) ;;
    *:libc6* | *:libc-* | *:linux-libc* | *:libgcc* | *:libgomp* | *:libstdc*) continue ;;
    *:lib* | *:zlib*) ;;
    *) continue ;;
    esac
    dpkg-deb --extract "$archive" "$folder"
done
rm -r "$state"

# Links to absolute paths would lead out of the folder.
find "$folder" -type l -lname '/*' | while read -r link; do
    ln -sfnr "$folder$(readlink "$link")" "$link"
done
echo "$packages" >"$folder/ready"
