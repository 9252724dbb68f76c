package dev.cyclescope.cli.msr;

import dev.cyclescope.cli.Action;
import dev.cyclescope.cli.EventListsOption;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.registers.Changes;
import dev.cyclescope.registers.Msr;
import dev.cyclescope.registers.PmuState;
import dev.cyclescope.registers.RegisterValue;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.core.JsonGenerator;

/// `cyclescope msr`.
@Command(
        customSynopsis = "cyclescope msr show|read|write|program|restore [OPTION...] [REGISTER [VALUE]]",
        description = {
            "",
            "  show                  Decode every counter, and say who seems to be using it.",
            "  read REGISTER...      Print registers, given by name or as 0x186.",
            "  write REGISTER VALUE  Write a register, and keep its old value for restore.",
            "  program -e EVENTS     Set counters going for your own RDPMC code.",
            "  restore               Undo write, program, and any run that was killed.",
            ""
        },
        footer = {
            "%nIt needs root and the msr module, except with --dry-run.",
            "%nExamples:",
            "  cyclescope msr show -C 0",
            "  cyclescope msr read -C 0-3 IA32_PERF_GLOBAL_CTRL",
            "  cyclescope msr write -C 2 0x1a4 0xf",
            "  cyclescope msr program --dry-run --cpu-id GenuineIntel-6-3C-3 -C 0 -e IDQ.MS_UOPS",
            "  cyclescope msr restore"
        })
public final class MsrCommand implements Action {
    private static final List<String> VERBS = List.of("show", "read", "write", "program", "restore");

    @Mixin
    private final CpuOptions cpus = new CpuOptions();

    @Option(
            names = {"-e", "--event"},
            paramLabel = "EVENTS",
            description = "For program: events, written as for perf.")
    private List<String> events = new ArrayList<>();

    @Mixin
    EventListsOption lists = new EventListsOption();

    @Mixin
    private final DryRunOptions dry = new DryRunOptions();

    @Option(names = "--json", description = "Print one JSON document.")
    private boolean json;

    @Parameters(hidden = true)
    private List<String> operands = new ArrayList<>();

    private final Supplier<Msr> here;

    public MsrCommand() {
        this(Msr::here);
    }

    MsrCommand(Supplier<Msr> here) {
        this.here = here;
    }

    /// Dry runs alone, so that building the launcher touches no register.
    @Override
    public List<List<String>> rehearsals(Path scratch) {
        String cpu = "--cpu-id=GenuineIntel-6-55-4";
        return List.of(
                List.of("program", "--dry-run", cpu, "-C0", "-e", "cycles,IDQ.MS_UOPS,imc/cas_count_read/"),
                List.of("write", "--dry-run", cpu, "-C0", "--json", "PERFEVTSEL0", "0"));
    }

    @Override
    public int run(Terminal terminal) {
        String verb = operands.isEmpty() ? "" : operands.getFirst().toLowerCase(Locale.ROOT);
        List<String> words = operands.stream().skip(1).toList();
        check(verb, words.size());
        Msr msr = dry.msr(here);
        switch (verb) {
            case "show" -> {
                List<PmuState> states = msr.show(cpus.list());
                print(terminal, msr, () -> StateText.states(states), members -> StateJson.states(members, states));
            }
            case "read" -> {
                List<RegisterValue> values = words.stream()
                        .flatMap(word -> msr.read(cpus.list(), word).stream())
                        .toList();
                print(
                        terminal,
                        msr,
                        () -> StateText.values(values),
                        members -> StateJson.values(members, "registers", values));
            }
            case "write" ->
                report(terminal, msr.write(cpus.list(), words.getFirst(), value(words.getLast())), List.of(undo()));
            case "program" ->
                report(
                        terminal,
                        msr.program(cpus.list(), events.toArray(String[]::new)),
                        List.of(rdpmc(msr.rdpmc()), undo()));
            default -> {
                Changes changes = msr.restore();
                report(
                        terminal,
                        changes,
                        changes.writes().isEmpty() ? List.of("There was nothing to put back") : List.of());
            }
        }
        return 0;
    }

    private void check(String verb, int words) {
        if (!VERBS.contains(verb)) {
            throw new UsageException("say what to do: show, read, write, program or restore");
        }
        if (verb.equals("read") ? words == 0 : words != (verb.equals("write") ? 2 : 0)) {
            throw new UsageException(
                    switch (verb) {
                        case "read" -> "read needs a register, such as 0x186 or PERFEVTSEL0";
                        case "write" -> "write needs a register and a value, such as 0x1a4 0xf";
                        default -> verb + " takes options alone, not '" + operands.get(1) + "'";
                    });
        }
        if (verb.equals("program") == events.isEmpty()) {
            throw new UsageException(
                    events.isEmpty() ? "program needs events, such as -e cycles" : "-e is for program");
        }
        if ((verb.equals("write") || verb.equals("program")) && !cpus.isGiven()) {
            throw new UsageException(verb + " needs CPUs: -C with a list, or -a for all");
        }
        if (verb.equals("restore") && cpus.isGiven()) {
            throw new UsageException("restore puts everything back, and takes no CPUs");
        }
        if ((verb.equals("show") || verb.equals("read"))
                && (dry.isDry() || dry.other(false).isPresent())) {
            throw new UsageException(verb + " only reads this machine, and takes neither --dry-run nor --cpu-id");
        }
    }

    /// As `wrmsr` reads it, but for a leading 0, which there means octal.
    private static long value(String typed) {
        String text = typed.strip().toLowerCase(Locale.ROOT).replace("_", "");
        try {
            if (text.matches("0x\\p{XDigit}+|\\p{XDigit}+h")) {
                return Long.parseUnsignedLong(text.replaceAll("^0x|h$", ""), 16);
            }
            if (text.matches("0b[01]+|0|[1-9]\\d*")) {
                return text.startsWith("0b")
                        ? Long.parseUnsignedLong(text.substring(2), 2)
                        : Long.parseUnsignedLong(text);
            }
        } catch (NumberFormatException _) {
            throw new UsageException("'" + typed + "' does not fit in 64 bits");
        }
        throw new UsageException("'" + typed + "' is not a value; write one like 0x4301a1, 0b1111 or 15");
    }

    private String undo() {
        return dry.isDry() ? "Nothing was written" : "This stays until: cyclescope msr restore";
    }

    private static String rdpmc(Msr.Rdpmc who) {
        String allow = " allow it for all with: echo 2 | sudo tee /sys/devices/cpu*/rdpmc";
        return switch (who) {
            case EVERYBODY -> "RDPMC is permitted. It reads the CPU that runs it, so pin your thread";
            case WITH_MAPPED_EVENT -> "RDPMC is not permitted, unless a process has a perf event mapped;" + allow;
            case NOBODY -> "RDPMC is not permitted;" + allow;
            case UNKNOWN -> "Whether RDPMC is permitted is not known from here; it is if /sys/devices/cpu*/rdpmc is 2";
        };
    }

    private void report(Terminal terminal, Changes changes, List<String> more) {
        List<String> notes =
                Stream.concat(changes.notes().stream(), more.stream()).toList();
        ChangesReport.print(terminal, new Changes(changes.writes(), changes.counters(), notes), dry.isDry(), json);
    }

    private void print(Terminal terminal, Msr msr, Supplier<String> text, Consumer<JsonGenerator> members) {
        if (json) {
            Json.writeObject(terminal.out(), members.andThen(end -> Json.writeStrings(end, "notes", msr.leftovers())));
        } else {
            terminal.print(text.get());
            terminal.finish();
            msr.leftovers().forEach(terminal::error);
        }
    }
}
