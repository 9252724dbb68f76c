# shellcheck shell=bash disable=SC2154
# Sourced by ./build: makes the package for users. Uses its `jdk`.

# With `--with-runtime`, the package holds a JDK of its own. Prints the package's path.
make_package() (
    umask 022
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    # shellcheck source=tools/build-jars.sh
    . tools/build-jars.sh
    build_jars "$PWD" "$work" "$work/lib" >&2
    run() { "$jdk/bin/java" -cp "$work/lib/cyclescope.jar" "$@"; }
    name=$(run dev.cyclescope.cli.Main --version | tr ' ' -)
    top=$work/$name
    install -D cyclescope "$top/bin/cyclescope"
    install -D -m 644 -t "$top/tools" tools/{find-jdk.sh,build-launcher.sh,compiler-directives}
    mkdir -p "$top/share/bash-completion/completions"
    run dev.cyclescope.cli.Completion >"$top/share/bash-completion/completions/cyclescope"
    cp -r --no-preserve=mode "$work/lib" README.md LICENSE docs examples "$top"
    sed -i 's|target/launcher/current/|lib/|; s|\./cyclescope |bin/cyclescope |' "$top"/examples/* "$top/docs/recipes.md"
    archive=$name
    if [[ ${1-} == --with-runtime ]]; then
        # All of Java SE, since workloads run on it too.
        "$jdk/bin/jlink" --output "$top/runtime" --no-header-files --no-man-pages --generate-cds-archive \
            --add-modules java.se,jdk.attach,jdk.compiler,jdk.jcmd,jdk.jfr,jdk.management,jdk.unsupported,jdk.zipfs >&2
        archive+=-linux-$HOSTTYPE
    fi
    mkdir -p target
    tar -czf "$work/package" --owner=0 --group=0 -C "$work" "$name"
    mv "$work/package" "target/$archive.tar.gz"
    echo "target/$archive.tar.gz"
)
