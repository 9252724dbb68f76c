package dev.cyclescope.pt;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.fmt.StringOutput;
import com.github.icedland.iced.x86.fmt.gas.GasFormatter;
import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.internal.pt.InstructionReader;
import org.jspecify.annotations.Nullable;

/// Reads the x86 instructions of a block, from its first address on. It is for one thread.
///
/// ```java
/// for (long ip = first; ip != last; ip = disassembler.next(ip)) { ... }
/// ```
public final class Disassembler {
    private final InstructionReader reader;
    /// Made when first needed, since that takes longer than reading a thousand instructions.
    private @Nullable GasFormatter formatter;

    /// @param bitness 16, 32 or 64
    public Disassembler(CodeSpace code, int bitness) {
        reader = new InstructionReader(code, bitness);
    }

    /// The address after the instruction at `ip`.
    public long next(long ip) {
        reader.read(ip);
        return reader.next();
    }

    /// In AT&T syntax, as perf and objdump show it.
    public String text(long ip) {
        if (formatter == null) {
            formatter = new GasFormatter();
            formatter.getOptions().setUppercaseHex(false);
            formatter.getOptions().setRipRelativeAddresses(true);
            formatter.getOptions().setBranchLeadingZeros(false);
        }
        Instruction instruction = reader.read(ip);
        var output = new StringOutput();
        formatter.format(instruction, output);
        return output.toString();
    }
}
