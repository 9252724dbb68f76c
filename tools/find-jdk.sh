# shellcheck shell=bash disable=SC2154
# Sourced: sets `jdk` to the home of a JDK 25, or ends the script by saying how to get one.

is_jdk_25() {
    local line
    [[ -n $1 && -x $1/bin/javac && -r $1/release ]] || return 1
    while read -r line; do
        [[ $line == JAVA_VERSION=\"25[.\"-]* ]] && return 0
    done <"$1/release"
    return 1
}

find_jdk() {
    for jdk in "${packaged:+$root/runtime}" "${JAVA_HOME-}" /usr/lib/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
        "${HOME-}"/.sdkman/candidates/java/* "${HOME-}"/.jdks/*; do
        is_jdk_25 "$jdk" && return 0
    done
    jdk=$(readlink -f "$(command -v javac)") && jdk=${jdk%/bin/javac} && is_jdk_25 "$jdk"
}

# The build checks its version.
need_maven() {
    command -v mvn >/dev/null && return
    echo "cyclescope: building needs Maven 3.10: see https://maven.apache.org/install.html" >&2
    exit 1
}

find_jdk || {
    echo "cyclescope: found no JDK 25. Install one (sudo apt-get install openjdk-25-jdk-headless, or from" \
        "https://adoptium.net), and set JAVA_HOME to it if it is not under /usr/lib/jvm." >&2
    exit 1
}
