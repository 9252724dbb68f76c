package dev.cyclescope.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.testing.Sandbox;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// Headless Chromium, driven through chromedriver on the loopback interface. It resolves no host name.
public final class Browser implements AutoCloseable {
    private static final JsonMapper JSON = new JsonMapper();

    private final HttpClient http = HttpClient.newHttpClient();
    private final Process driver;
    private String session;

    public Browser() throws IOException {
        driver = new ProcessBuilder("chromedriver", "--port=0")
                .redirectErrorStream(true)
                .start();
        session = "http://127.0.0.1:"
                + new Scanner(driver.getInputStream(), UTF_8)
                        .findAll("successfully on port (\\d+)\\.")
                        .findFirst()
                        .orElseThrow()
                        .group(1)
                + "/session";
        var flags = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--disable-background-networking",
                "--disable-component-update",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--window-size=1200,1800"));
        if (Sandbox.isRoot()) {
            flags.add("--no-sandbox");
        }
        Object wanted = Map.of(
                "goog:chromeOptions",
                Map.of("args", flags),
                "goog:loggingPrefs",
                Map.of("browser", "ALL", "performance", "ALL"));
        session += "/"
                + send("POST", "", Map.of("capabilities", Map.of("alwaysMatch", wanted)))
                        .get("sessionId")
                        .asString();
    }

    private JsonNode send(String method, String path, Object body) {
        var request = HttpRequest.newBuilder(URI.create(session + path))
                .method(method, HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body)));
        HttpResponse<String> response = http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return JSON.readTree(response.body()).get("value");
    }

    public void open(Path page) {
        send("POST", "/url", Map.of("url", page.toUri().toString()));
    }

    public JsonNode evaluate(String expression) {
        return send("POST", "/execute/sync", Map.of("script", "return " + expression, "args", List.of()));
    }

    /// @param scheme `light` or `dark`
    public void prefer(String scheme) {
        Object features = List.of(Map.of("name", "prefers-color-scheme", "value", scheme));
        send(
                "POST",
                "/goog/cdp/execute",
                Map.of("cmd", "Emulation.setEmulatedMedia", "params", Map.of("features", features)));
    }

    /// @param steps `down`, `up`, or a place in the window such as `100,200`
    public void mouse(String... steps) {
        List<Object> actions = Stream.of(steps)
                .<Object>map(step -> switch (step) {
                    case "down" -> Map.of("type", "pointerDown", "button", 0);
                    case "up" -> Map.of("type", "pointerUp", "button", 0);
                    default ->
                        Map.of(
                                "type",
                                "pointerMove",
                                "duration",
                                20,
                                "x",
                                coordinate(step, 0),
                                "y",
                                coordinate(step, 1));
                })
                .toList();
        send(
                "POST",
                "/actions",
                Map.of("actions", List.of(Map.of("type", "pointer", "id", "mouse", "actions", actions))));
    }

    private static long coordinate(String place, int which) {
        return Math.round(Double.parseDouble(place.split(",", -1)[which]));
    }

    /// Into the module's `target` folder, for people to look at.
    public void screenshot(String name) throws IOException {
        Path folder = Files.createDirectories(Path.of("target", "screenshots"));
        Files.write(
                folder.resolve(name + ".png"),
                Base64.getDecoder().decode(send("GET", "/screenshot", Map.of()).asString()));
    }

    /// Whatever was written to the console or asked of the network since the last call.
    public List<String> complaints() {
        Stream<String> requests = log("performance")
                .map(JSON::readTree)
                .map(entry -> entry.at("/message/params/request/url").asString(""))
                .filter(url -> url.matches("(?s)(https?|wss?|ftp):.*"));
        return Stream.concat(log("browser"), requests).toList();
    }

    private Stream<String> log(String type) {
        return send("POST", "/se/log", Map.of("type", type))
                .valueStream()
                .map(entry -> entry.get("message").asString());
    }

    @Override
    public void close() {
        try (http) {
            send("DELETE", "", Map.of());
        } finally {
            driver.destroy();
        }
    }
}
