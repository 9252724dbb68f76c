# shellcheck shell=bash disable=SC2154
# Sourced by the launcher and by ./build. Uses their `jdk`.

# build_jars CHECKOUT WORK LIB [MAVEN_OPTION...] leaves the command's jars in the new folder LIB.
# It builds a copy in WORK, so that the checkout may be read-only or in use by another Maven.
build_jars() {
    (cd "$1" && tar -cf - .mvn pom.xml ./*/pom.xml ./*/src/main) | tar -xmf - -C "$2" &&
        (cd "$2" && JAVA_HOME=$jdk mvn -B -q "${@:4}" -Plib -DskipTests -pl cli -am package) &&
        mv "$2/cli/target/lib" "$3" &&
        "$jdk/bin/java" -XX:TieredStopAtLevel=1 -cp "$3/cyclescope.jar" dev.cyclescope.cli.OldClasses "$3"/picocli-*.jar
}
