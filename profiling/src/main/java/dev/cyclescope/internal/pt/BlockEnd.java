package dev.cyclescope.internal.pt;

import static java.util.Objects.requireNonNull;

import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.Instruction;
import dev.cyclescope.flow.BranchKind;
import org.jspecify.annotations.Nullable;

/// The last instruction of a block, by what the trace says about it.
public enum BlockEnd {
    MISSING(null),
    INVALID(null),

    // The trace says nothing.
    PLAIN(BranchKind.FALL_THROUGH),
    PTWRITE(BranchKind.FALL_THROUGH),
    MOV_CR3(BranchKind.FALL_THROUGH),
    JUMP(BranchKind.JUMP),
    /// The jump over the marker that starts an emulated PTWRITE.
    MARKER(BranchKind.JUMP),
    CALL(BranchKind.CALL),

    // A TNT bit.
    CONDITIONAL(BranchKind.CONDITIONAL),
    /// A conditional jump to the next instruction, which is how an emulated PTWRITE sends a bit.
    BIT(BranchKind.FALL_THROUGH),

    // A TNT bit or a TIP.
    RETURN(BranchKind.RETURN),

    // A TIP.
    INDIRECT_JUMP(BranchKind.INDIRECT_JUMP),
    INDIRECT_CALL(BranchKind.CALL),
    SYSCALL(BranchKind.SYSCALL),
    FAR_RETURN(BranchKind.FAR_RETURN),
    VM_ENTRY(BranchKind.FAR_RETURN),
    FAR_JUMP(BranchKind.FAR_JUMP);

    private final @Nullable BranchKind branch;

    BlockEnd(@Nullable BranchKind branch) {
        this.branch = branch;
    }

    public BranchKind branch() {
        return requireNonNull(branch);
    }

    public boolean isCode() {
        return branch != null;
    }

    boolean isSilent() {
        return compareTo(PLAIN) >= 0 && compareTo(CALL) <= 0;
    }

    public boolean isDirectBranch() {
        return this == JUMP || this == MARKER || this == CALL;
    }

    public boolean isConditional() {
        return this == CONDITIONAL || this == BIT;
    }

    boolean isCall() {
        return this == CALL || this == INDIRECT_CALL;
    }

    boolean takesTip() {
        return compareTo(RETURN) >= 0;
    }

    public boolean isFar() {
        return compareTo(SYSCALL) >= 0;
    }

    static BlockEnd of(Instruction instruction) {
        if (instruction.isJccShortOrNear()
                || instruction.isJcxShort()
                || instruction.isLoop()
                || instruction.isLoopcc()) {
            return instruction.getNearBranchTarget() == instruction.getNextIP() ? BIT : CONDITIONAL;
        }
        if (instruction.isCallNear()) {
            // Return compression ignores a call to the next instruction, which only reads its own address.
            return instruction.getNearBranchTarget() == instruction.getNextIP() ? JUMP : CALL;
        }
        if (instruction.isJmpShortOrNear()) {
            return JUMP;
        }
        return switch (instruction.getCode()) {
            case Code.JMP_RM16, Code.JMP_RM32, Code.JMP_RM64 -> INDIRECT_JUMP;
            case Code.CALL_RM16, Code.CALL_RM32, Code.CALL_RM64 -> INDIRECT_CALL;
            case Code.RETNW, Code.RETND, Code.RETNQ, Code.RETNW_IMM16, Code.RETND_IMM16, Code.RETNQ_IMM16 -> RETURN;
            case Code.SYSCALL,
                    Code.SYSENTER,
                    Code.INT_IMM8,
                    Code.INT1,
                    Code.INT3,
                    Code.VMCALL,
                    Code.TDCALL,
                    Code.SEAMCALL -> SYSCALL;
            case Code.RETFW,
                    Code.RETFD,
                    Code.RETFQ,
                    Code.RETFW_IMM16,
                    Code.RETFD_IMM16,
                    Code.RETFQ_IMM16,
                    Code.IRETW,
                    Code.IRETD,
                    Code.IRETQ,
                    Code.SYSRETD,
                    Code.SYSRETQ,
                    Code.SYSEXITD,
                    Code.SYSEXITQ,
                    Code.UIRET,
                    Code.ERETU,
                    Code.ERETS,
                    Code.RSM,
                    Code.SEAMRET -> FAR_RETURN;
            case Code.VMLAUNCH, Code.VMRESUME -> VM_ENTRY;
            case Code.JMP_PTR1616,
                    Code.JMP_PTR1632,
                    Code.JMP_M1616,
                    Code.JMP_M1632,
                    Code.JMP_M1664,
                    Code.CALL_PTR1616,
                    Code.CALL_PTR1632,
                    Code.CALL_M1616,
                    Code.CALL_M1632,
                    Code.CALL_M1664 -> FAR_JUMP;
            case Code.PTWRITE_RM32, Code.PTWRITE_RM64 -> PTWRITE;
            case Code.MOV_CR_R32, Code.MOV_CR_R64 ->
                instruction.getOp0Register() == com.github.icedland.iced.x86.Register.CR3 ? MOV_CR3 : PLAIN;
            default -> PLAIN;
        };
    }
}
