package dev.cyclescope.cli.dump;

import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.flow.TracedFunction;
import dev.cyclescope.pt.Disassembler;
import java.util.List;
import java.util.StringJoiner;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/// The text about each address in one process's code, made once.
final class Places {
    private final CodeSpace code;
    private final int bitness;
    private final int columns;
    private final Long2ObjectHashMap<Place> places = new Long2ObjectHashMap<>(1024, 0.4f);
    private @Nullable Disassembler disassembler;

    Places(CodeSpace code, int bitness, int columns) {
        this.code = code;
        this.bitness = bitness;
        this.columns = columns;
    }

    /// @param address 0 for none
    Place at(long address) {
        Place place = places.get(address);
        if (place == null) {
            place = new Place(address);
            places.put(address, place);
        }
        return place;
    }

    private Disassembler disassembler() {
        if (disassembler == null) {
            disassembler = new Disassembler(code, bitness);
        }
        return disassembler;
    }

    final class Place {
        /// By column, for whoever prints them.
        final byte[] @Nullable [] texts = new byte[columns][];

        private final long address;
        private @Nullable Place next;

        private Place(long address) {
            this.address = address;
        }

        /// The instruction that follows this one in memory.
        Place next() {
            if (next == null) {
                next = at(disassembler().next(address));
            }
            return next;
        }

        String describe(List<TraceField> fields) {
            var text = new StringJoiner(" ");
            fields.forEach(field -> text.add(address == 0 ? "-" : describe(field)));
            return text.toString();
        }

        private String describe(TraceField field) {
            return switch (field) {
                case IP, TO -> Long.toHexString(address);
                case SYM, TO_SYM -> code.functionAt(address).name();
                case DSO, TO_DSO -> code.functionAt(address).module();
                case SYMOFF, TO_SYMOFF -> withOffset(code.functionAt(address));
                case INSN -> disassembler().text(address);
                default -> throw new IllegalArgumentException(field + " is not about an address");
            };
        }

        private String withOffset(TracedFunction function) {
            return function.frame().label()
                    + (function.contains(address) ? "+0x" + Long.toHexString(address - function.start()) : "");
        }
    }
}
