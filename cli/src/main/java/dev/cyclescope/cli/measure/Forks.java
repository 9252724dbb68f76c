package dev.cyclescope.cli.measure;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.Units;
import dev.cyclescope.cli.compare.SavedRun;
import dev.cyclescope.cli.compare.SavedRuns;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Table;
import dev.cyclescope.cli.output.Terminal;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import tools.jackson.core.JsonParser;

/// The results that the workload's JVMs have left, each in its own folder, and how they are printed.
final class Forks {
    private Forks() {}

    /// One document that holds each JVM's own.
    static void printJson(String workload, List<Path> folders, OutputStream out) {
        Json.writeObject(out, json -> {
            MeasureJson.heading(workload, json);
            json.writeArrayPropertyStart("forks");
            for (Path folder : folders) {
                try (JsonParser fork = Json.parser(Files.newInputStream(folder.resolve(WorkerJvm.JSON)))) {
                    fork.nextToken();
                    json.copyCurrentStructure(fork);
                } catch (IOException failure) {
                    throw new UncheckedIOException(failure);
                }
            }
            json.writeEndArray();
        });
    }

    /// The whole report of the middle one, and a line for each.
    static void printText(List<Path> folders, Terminal terminal) throws IOException {
        List<Map<String, Double>> figures = folders.stream()
                .map(folder -> SavedRuns.read(folder.resolve(WorkerJvm.JSON))
                        .getFirst()
                        .figures())
                .toList();
        List<Integer> byMedian = IntStream.range(0, folders.size())
                .boxed()
                .sorted(Comparator.comparingDouble(fork -> time(figures.get(fork), "p50")))
                .toList();
        int middle = byMedian.get(folders.size() / 2);
        Files.copy(folders.get(middle).resolve(WorkerJvm.TEXT), terminal.out());
        var table = new Table("lrrrrrrl").indent(2).row("time", "min", "p50", "p99", "p99.9", "max", "mean");
        for (int fork = 0; fork < folders.size(); fork++) {
            var cells = new ArrayList<>(List.of("fork " + (fork + 1)));
            for (String statistic : SavedRun.STATISTICS) {
                cells.add(Units.duration(time(figures.get(fork), statistic)));
            }
            cells.add(fork == middle ? "shown above" : "");
            table.row(cells);
        }
        terminal.print("\n" + table);
    }

    private static double time(Map<String, Double> figures, String statistic) {
        return requireNonNull(figures.get(SavedRun.TIME + "." + statistic));
    }
}
