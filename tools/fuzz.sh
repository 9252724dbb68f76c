#!/usr/bin/env bash
# Fuzzes a parser with Jazzer. The corpus and any findings stay in target/fuzz/PARSER, so a run can be continued.
# usage: tools/fuzz.sh perf-data|jitdump|perf-map|pt|pt-recording SECONDS [FOLDER_OF_SEEDS...]
set -euo pipefail
root=$(readlink -f -- "$(dirname -- "$0")/..")
# shellcheck source=tools/find-jdk.sh
. "$root/tools/find-jdk.sh"
parser=${1:?which parser?} seconds=${2:?for how many seconds?}
work=$root/target/fuzz
if [[ ! -d $work/lib || -n $(find "$root"/{counters,profiling}/src -newer "$work/lib" -print -quit) ]]; then
    rm -rf "${work:?}/lib"
    goals=(package dependency:copy-dependencies)
    for artifact in jazzer jazzer-api; do
        JAVA_HOME=$jdk mvn -B -q -N -f "$root" dependency:copy -Dartifact="com.code-intelligence:$artifact:0.30.0" -DoutputDirectory="$work/lib"
    done
    JAVA_HOME=$jdk mvn -B -q -f "$root" -DskipTests -pl profiling -am "${goals[@]}" -DoutputDirectory="$work/lib"
    cp "$root"/profiling/target/*.jar "$work/lib"
fi
mkdir -p "$work/$parser/corpus"
java=("$jdk/bin/java" --enable-native-access=ALL-UNNAMED -XX:+UseSerialGC -Xmx512m -cp "$work/lib/*")
"${java[@]}" dev.cyclescope.symbols.Fuzzing "$parser" "$work/$parser/corpus"
exec "${java[@]}" com.code_intelligence.jazzer.Jazzer --target_class=dev.cyclescope.symbols.Fuzzing --target_args="$parser" \
    '--instrumentation_includes=dev.cyclescope.**' --reproducer_path="$work/$parser" -artifact_prefix="$work/$parser/" \
    -max_total_time="$seconds" -timeout=10 -max_len=32768 "$work/$parser/corpus" "${@:3}"
