# shellcheck shell=bash disable=SC2154
# Sourced by ./cyclescope when its build is missing or stale. Uses its variables and its `is_current`.

is_writable() { mkdir -p "$1" 2>/dev/null && [[ -w $1 ]]; }

# Sets `home` to a folder of this user's own, unless it can be written as it is.
choose_home() {
    is_writable "$home" && return
    local cache=${XDG_CACHE_HOME:-${HOME:-/nonexistent}/.cache}/cyclescope
    if ! is_writable "$cache"; then
        cache=${TMPDIR:-/tmp}/cyclescope-$UID
        mkdir -m 700 "$cache" 2>/dev/null
        # Anyone can make a folder there, and we are about to run what it holds.
        [[ -d $cache && -O $cache && ! -L $cache ]] || {
            echo "cyclescope: nowhere to build, since $cache is not yours; set XDG_CACHE_HOME to a folder that is" >&2
            exit 1
        }
    fi
    home=$cache/launcher-$(readlink -f -- "$root" | cksum | cut -d' ' -f1)
    mkdir -p "$home"
}

# Makes an AOT cache. Its name is relative, since the JVM cannot pass a path with a space on to the one that writes it.
rehearse() (
    cd "$lib" && "$jdk/bin/java" "${options[@]}" -XX:AOTCacheOutput="$1.aot" \
        -cp "${packaged:-$lib}/cyclescope.jar" dev.cyclescope.cli.Rehearsal "$work" "$1"
)

make_lib() {
    [[ $packaged ]] && mkdir "$lib" && return
    local repository=()
    is_writable "$(getent passwd "$UID" | cut -d: -f6)/.m2" || repository=(-Dmaven.repo.local="$home/repository")
    # shellcheck source=tools/build-jars.sh
    . "$root/tools/build-jars.sh"
    build_jars "$root" "$work" "$lib" "${repository[@]}"
}

build_launcher() (
    exec 9>"$home/lock" </dev/null
    flock 9
    is_current "$home" && exit 0
    [[ $packaged ]] || need_maven
    [[ -t 2 ]] && echo "cyclescope: getting ready, which is needed once..." >&2
    umask 022
    work=$(mktemp -d "$home/work.XXXXXX") || exit 1
    trap 'rm -rf "$work"' EXIT
    # Written first, so that a source edited during the build is newer.
    echo "$jdk" >"$work/stamp"
    lib=$home/lib.${work##*.}
    { make_lib && { rehearse measure & rehearse others && wait $!; }; } >"$work/log" 2>&1 || {
        tail -n 40 "$work/log" >&2
        echo "cyclescope: the build failed" >&2
        rm -rf "$lib"
        exit 1
    }
    mv "$work/stamp" "$lib"
    # The build before this one stays, for commands that are still running from it.
    previous=$(readlink "$home/current")
    ln -s "${lib##*/}" "$work/current" && mv -T "$work/current" "$home/current"
    find "$home" -mindepth 1 -maxdepth 1 \( -name 'lib.*' -o -name 'work.*' \) \
        ! -name "${lib##*/}" ! -name "${previous:-none}" -exec rm -rf {} +
)
