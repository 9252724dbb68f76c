package dev.cyclescope.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;

/// One HTML file that needs no other, in light and dark. Whatever it is given stays text.
public final class Page {
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";

    private final String title;
    private final StringBuilder body = new StringBuilder();

    public Page(String title) {
        this.title = title;
        element("h1", title);
    }

    public Page heading(String text) {
        return element("h2", text);
    }

    public Page paragraph(String text) {
        return element("p", text);
    }

    private Page element(String tag, String text) {
        body.append('<')
                .append(tag)
                .append('>')
                .append(escaped(text))
                .append("</")
                .append(tag)
                .append(">\n");
        return this;
    }

    /// Its first row is the heading.
    public Page table(Table table) {
        body.append("<table>\n");
        String tag = "th";
        for (List<String> row : table.rows()) {
            body.append("<tr>");
            for (int column = 0; column < row.size(); column++) {
                body.append('<').append(tag).append(table.isRightAligned(column) ? " class=r>" : ">");
                body.append(escaped(row.get(column)));
            }
            body.append('\n');
            tag = "td";
        }
        body.append("</table>\n");
        return this;
    }

    public Page chart(Chart chart) {
        var json = new ByteArrayOutputStream();
        Json.writeObject(json, chart::write);
        // Only a "<" can end a script element, and in JSON it occurs only in strings.
        body.append("<figure><script type=application/json>")
                .append(json.toString(UTF_8).replace("<", "\\u003c"))
                .append("</script></figure>\n");
        return this;
    }

    private static String escaped(String text) {
        return Text.safe(text).replace("&", "&amp;").replace("<", "&lt;");
    }

    public void writeTo(OutputStream out) throws IOException {
        out.write("""
                <!DOCTYPE html>
                <html lang=en>
                <meta charset=utf-8>
                <meta name=viewport content="width=device-width">
                <meta http-equiv=Content-Security-Policy content="default-src 'none'; img-src data:; \
                script-src 'unsafe-inline'; style-src 'unsafe-inline'">
                <link rel=icon href="data:,">
                <title>%s</title>
                <style>%s%s</style>
                %s<div id=tip hidden></div>
                <script>%s</script>
                <script>%s</script>
                """.formatted(
                        escaped(title),
                        resource(UPLOT + "uPlot.min.css"),
                        resource("page.css"),
                        body,
                        resource(UPLOT + "uPlot.iife.min.js"),
                        resource("page.js"))
                .getBytes(UTF_8));
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = requireNonNull(Page.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
