package dev.cyclescope.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/// Against a server of the test's own, on the loopback address.
class FetchTest {
    private static final CpuId INTEL = CpuId.parse("GenuineIntel-6-9E-A");
    private static final String LIST = "[{\"EventName\": \"a.b\", \"EventCode\": \"0x12\"}]";

    private final Map<String, String> files = new ConcurrentHashMap<>(Map.of(
            "/lists/mapfile.csv", """
                    GenuineIntel-6-3C,V1,/H/core.json,core
                    GenuineIntel-6-9E,V1,/S/core.json,core
                    GenuineIntel-6-9E,V1,/S/metrics.json,metrics
                    AuthenticAMD-25-[[:xdigit:]]+,v1,amdzen4,core
                    """,
            "/lists/S/core.json", LIST,
            "/lists/amdzen4/cache.json", LIST));
    private final List<String> asked = new CopyOnWriteArrayList<>();
    private final Path into = Scratch.folder();
    private HttpServer server;

    @BeforeEach
    void serve() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                asked.add(exchange.getRequestURI().getPath());
                String content = files.get(asked.getLast());
                exchange.sendResponseHeaders(
                        content == null ? 404 : content.isEmpty() ? 500 : 200,
                        content == null || content.isEmpty() ? -1 : 0);
                exchange.getResponseBody().write(String.valueOf(content).getBytes(UTF_8));
            }
        });
        server.start();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    private List<Path> fetch(CpuId cpu) {
        try {
            InetSocketAddress address = server.getAddress();
            return EventLists.fetch(
                    cpu,
                    new URI(
                            "http",
                            null,
                            address.getAddress().getHostAddress(),
                            address.getPort(),
                            "/lists",
                            null,
                            null),
                    into);
        } catch (URISyntaxException impossible) {
            throw new AssertionError(impossible);
        }
    }

    private long config(CpuId cpu) {
        return Events.of(cpu)
                .withLists(into)
                .resolve("A.B")
                .getFirst()
                .encodings()
                .getFirst()
                .config();
    }

    @Test
    void takesOnlyThisProcessorsListsAndKeepsThoseOfOthers() {
        assertThat(fetch(INTEL))
                .containsExactly(into.resolve("perfmon/mapfile.csv"), into.resolve("perfmon/S/core.json"));
        assertThat(asked).containsExactly("/lists/mapfile.csv", "/lists/S/core.json");
        CpuId amd = CpuId.parse("AuthenticAMD-25-11-1");
        assertThat(fetch(amd)).hasSize(2);
        assertThat(List.of(config(INTEL), config(amd))).containsOnly(0x12L);
    }

    @Test
    void aFailureLeavesTheEarlierListsAlone() {
        fetch(INTEL);
        files.put("/lists/S/core.json", "<html>Sign in to this network</html>");
        assertThatThrownBy(() -> fetch(INTEL)).hasMessageContaining("core.json:1:");
        files.put("/lists/S/core.json", "");
        assertThatThrownBy(() -> fetch(INTEL)).hasMessageContaining("answered 500");
        files.remove("/lists/S/core.json");
        assertThatThrownBy(() -> fetch(INTEL)).hasMessageContaining("no such file");
        assertThatThrownBy(() -> fetch(CpuId.parse("GenuineIntel-6-1")))
                .hasMessageContaining("no list for GenuineIntel-6-1");
        assertThat(config(INTEL)).isEqualTo(0x12);
        assertThat(into.toFile().list()).containsExactly("perfmon");
    }

    @Test
    void aMapfileCannotLeadOutOfItsFolder() {
        files.put("/lists/mapfile.csv", "GenuineIntel-6-9E,V1,/S/../../core.json,core");
        assertThatThrownBy(() -> fetch(INTEL)).hasMessageContaining("not a plain path");
        assertThat(asked).containsExactly("/lists/mapfile.csv");
    }
}
