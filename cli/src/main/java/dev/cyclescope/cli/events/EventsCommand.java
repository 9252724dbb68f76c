package dev.cyclescope.cli.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cyclescope.cli.Action;
import dev.cyclescope.cli.EventListsOption;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.cli.output.ReportFile;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.events.CpuId;
import dev.cyclescope.events.EventLists;
import dev.cyclescope.events.Events;
import dev.cyclescope.events.Selector;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/// `cyclescope events`.
@Command(
        customSynopsis = "cyclescope events [list|encode|decode|snippet|fetch] [OPTION...] [WORD...]",
        description = {
            "",
            "  list [WORD...]   Search names and descriptions. A word may be a wildcard, or one of",
            "                   hardware, software, kernel, vendor and tracepoint.",
            "  encode NAME...   Show the bits that program each event.",
            "  decode VALUE...  Take apart values of the event select register (PERFEVTSEL).",
            "  snippet NAME...  Print a C header that reads these events with RDPMC.",
            "  fetch            Download the vendor's lists for this processor, for all commands to use.",
            ""
        },
        footer = {
            "%nExamples:",
            "  cyclescope events list l2 prefetch",
            "  cyclescope events encode MEM_LOAD_RETIRED.L1_HIT --cpu-id GenuineIntel-6-9E-A",
            "  cyclescope events decode 0x004301a1 --cpu-id GenuineIntel-6-3C",
            "  cyclescope events snippet cycles instructions > counters.h",
            "  cyclescope events fetch"
        })
public final class EventsCommand implements Action {
    @Option(
            names = "--cpu-id",
            paramLabel = "ID",
            description = "Answer for another processor, such as GenuineIntel-6-9E-A.")
    private @Nullable String cpuId;

    @Mixin
    EventListsOption lists = new EventListsOption();

    @Option(names = "--config1", paramLabel = "HEX", description = "For decode: the offcore, ldlat or frontend value.")
    private String config1 = "0";

    @Option(
            names = "--from",
            paramLabel = "URL",
            description = "For fetch: a mirror of the folder that holds mapfile.csv.")
    private @Nullable URI from;

    @Option(names = "--into", paramLabel = "DIR", description = "For fetch: save there, and not in the cache.")
    private @Nullable Path into;

    @Option(names = "--json", description = "For list, encode and decode: print one JSON document.")
    private boolean json;

    @Parameters(hidden = true)
    private List<String> operands = new ArrayList<>();

    @Override
    public List<List<String>> rehearsals(Path scratch) {
        Path list = scratch.resolve("events.json");
        ReportFile.write(
                list,
                out -> out.write(
                        "[{\"EventName\": \"a.b\", \"EventCode\": \"0x1\", \"Counter\": \"0,1\"}]".getBytes(UTF_8)));
        String cpu = "--cpu-id=GenuineIntel-6-9E-A";
        return List.of(
                List.of("encode", "IDQ.MS_UOPS", "a.b", cpu, "--event-lists", list.toString()),
                List.of("encode", "cycles", "--json"),
                List.of("decode", "0x4301d1", cpu),
                List.of("list", "l1_hit", cpu));
    }

    @Override
    public int run(Terminal terminal) {
        String verb = operands.isEmpty() ? "list" : operands.getFirst().toLowerCase(Locale.ROOT);
        String[] words = operands.stream().skip(1).toArray(String[]::new);
        check(verb, words.length);
        Events events = cpuId == null
                ? Events.here()
                : Events.of(UsageException.unless(() -> CpuId.parse(requireNonNull(cpuId))));
        EventsView view = json ? new EventsJson(terminal, events) : new EventsText(terminal, events);
        switch (verb) {
            case "list" -> view.list(events.search(words));
            case "encode" -> view.encoded(events.encode(words));
            case "decode" -> view.decoded(decode(events, words));
            case "snippet" -> terminal.print(events.snippet(words));
            default -> fetch(events, terminal);
        }
        return 0;
    }

    private void check(String verb, int words) {
        if (!List.of("list", "encode", "decode", "snippet", "fetch").contains(verb)) {
            throw new UsageException("'" + operands.getFirst()
                    + "' is not list, encode, decode, snippet or fetch; to search, use: cyclescope events list "
                    + operands.getFirst());
        }
        boolean fetching = verb.equals("fetch");
        if (!verb.equals("list") && fetching != (words == 0)) {
            throw new UsageException(
                    fetching
                            ? "fetch takes no names"
                            : verb + " needs "
                                    + (verb.equals("decode") ? "a value, such as 0x004301d1" : "an event's name"));
        }
        if (fetching ? lists.isGiven() : from != null || into != null) {
            throw new UsageException(
                    fetching ? "to choose where fetch saves, use --into" : "--from and --into are for fetch");
        }
        if (json && (fetching || verb.equals("snippet"))) {
            throw new UsageException("--json is for list, encode and decode");
        }
    }

    private List<Selector> decode(Events events, String[] values) {
        return Stream.of(values)
                .map(value -> events.decode(hex(value), hex(config1)))
                .toList();
    }

    /// As manuals, C and perf write it: `4301D1H`, `0x004301d1` or `r01d1`.
    private static long hex(String text) {
        try {
            return Long.parseUnsignedLong(text.strip().toLowerCase(Locale.ROOT).replaceAll("^r?(0x)?|_|h$", ""), 16);
        } catch (NumberFormatException _) {
            throw new UsageException("'" + text + "' is not a hexadecimal value of up to 64 bits, such as 0x004301d1");
        }
    }

    private void fetch(Events events, Terminal terminal) {
        CpuId cpu = events.cpu()
                .orElseThrow(
                        () -> new UsageException("lists are published for x86 processors; name one with --cpu-id"));
        List<Path> saved = EventLists.fetch(
                cpu, from == null ? EventLists.origin(cpu) : from, into == null ? EventLists.cache() : into);
        saved.forEach(file -> terminal.print(Text.safe("Saved " + file) + "\n"));
    }
}
