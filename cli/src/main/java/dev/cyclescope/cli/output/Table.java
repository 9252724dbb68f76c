package dev.cyclescope.cli.output;

import java.util.ArrayList;
import java.util.List;

/// Cells in aligned columns. Every cell goes through [Text#safe].
public final class Table {
    private static final String GAP = "  ";

    private final String alignments;
    private final List<List<String>> rows = new ArrayList<>();
    private int indent;

    /// @param alignments `l` or `r` for each column
    public Table(String alignments) {
        this.alignments = alignments;
    }

    public Table indent(int spaces) {
        indent = spaces;
        return this;
    }

    public Table row(String... cells) {
        return row(List.of(cells));
    }

    public Table row(List<String> cells) {
        rows.add(cells.stream().map(Text::safe).toList());
        return this;
    }

    List<List<String>> rows() {
        return rows;
    }

    boolean isRightAligned(int column) {
        return alignments.charAt(column) == 'r';
    }

    @Override
    public String toString() {
        int[] widths = new int[alignments.length()];
        for (List<String> row : rows) {
            for (int column = 0; column < row.size(); column++) {
                widths[column] = Math.max(widths[column], row.get(column).length());
            }
        }
        var text = new StringBuilder();
        for (List<String> row : rows) {
            var line = new StringBuilder(" ".repeat(indent));
            for (int column = 0; column < row.size(); column++) {
                String cell = row.get(column);
                String padding = " ".repeat(widths[column] - cell.length());
                line.append(isRightAligned(column) ? padding + cell : cell + padding)
                        .append(GAP);
            }
            text.append(line.toString().stripTrailing()).append('\n');
        }
        return text.toString();
    }
}
