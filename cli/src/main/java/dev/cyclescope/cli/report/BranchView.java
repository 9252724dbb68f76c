package dev.cyclescope.cli.report;

import dev.cyclescope.Units;
import dev.cyclescope.cli.output.Table;
import dev.cyclescope.profile.Branches.Branch;
import dev.cyclescope.profile.CodeAddress;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import tools.jackson.core.JsonGenerator;

/// Hot and mispredicted branches.
final class BranchView {
    private BranchView() {}

    static String text(List<Branch> hottest, int top) {
        if (hottest.isEmpty()) {
            return "";
        }
        long all = hottest.stream().mapToLong(Branch::count).sum();
        List<Branch> missed = hottest.stream()
                .filter(branch -> branch.mispredicted() > 0)
                .sorted(Comparator.comparingLong(Branch::mispredicted).reversed())
                .toList();
        return "\nHot branches, of " + Units.count(all) + " taken\n" + table(hottest, all, top)
                + (missed.isEmpty() ? "" : "\nMost mispredicted\n" + table(missed, all, top));
    }

    private static Table table(List<Branch> branches, long all, int top) {
        var table = new Table("rrrrll").row("Share", "Taken", "Mispredicted", "Rate", "From", "To");
        for (Branch branch : branches.stream().limit(top).toList()) {
            boolean known = branch.judged() > 0;
            table.row(
                    Views.share(branch.count(), all),
                    Units.count(branch.count()),
                    known ? Units.count(branch.mispredicted()) : "-",
                    Views.share(branch.mispredicted(), branch.judged()),
                    branch.from().toString(),
                    branch.to().toString());
        }
        return table;
    }

    static void writeJson(JsonGenerator json, List<Branch> hottest, int top) {
        if (hottest.isEmpty()) {
            return;
        }
        json.writeArrayPropertyStart("branches");
        for (Branch branch : hottest.stream().limit(top).toList()) {
            json.writeStartObject();
            write(json, "from", branch.from());
            write(json, "to", branch.to());
            json.writeNumberProperty("count", branch.count());
            Views.writeOrNull(
                    json,
                    "mispredicted",
                    branch.judged() > 0 ? OptionalLong.of(branch.mispredicted()) : OptionalLong.empty());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void write(JsonGenerator json, String name, CodeAddress address) {
        json.writeObjectPropertyStart(name);
        Views.writeFrame(json, address.frame());
        json.writeNumberProperty("offset", address.offset());
        json.writeEndObject();
    }
}
