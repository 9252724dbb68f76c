package dev.cyclescope.internal.flow;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.flow.Callee;
import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.flow.TracedFunction;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Finds the function at an address, and numbers the functions.
public final class Callees {
    /// Stands between the calls that were open before a gap, which may have returned, and those after it.
    static final Callee GAP = new Callee(0, new TracedFunction("[gap]", "[unknown]", 0, 0), false, false);

    private static final int KERNEL_BIT = 63;

    private final Map<CodeSpace, AddressMap> byCode = new HashMap<>();
    private final Map<TracedFunction, Callee> byFunction = new HashMap<>();
    private Callee[] byNumber = {GAP};
    private @Nullable CodeSpace code;
    private AddressMap numbers = new AddressMap();

    public void use(CodeSpace space) {
        code = space;
        numbers = byCode.computeIfAbsent(space, _ -> new AddressMap());
    }

    Callee at(long address) {
        int number = numbers.get(address);
        return number != AddressMap.ABSENT ? byNumber[number] : lookUp(address);
    }

    private Callee lookUp(long address) {
        TracedFunction function = requireNonNull(code).functionAt(address);
        Callee callee = byFunction.get(function);
        if (callee == null) {
            callee = new Callee(byFunction.size() + 1, function, isStub(function.name()), address >>> KERNEL_BIT != 0);
            byFunction.put(function, callee);
            if (callee.number() == byNumber.length) {
                byNumber = Arrays.copyOf(byNumber, 2 * byNumber.length);
            }
            byNumber[callee.number()] = callee;
        }
        numbers.put(address, callee.number());
        return callee;
    }

    public static boolean isStub(String name) {
        return name.endsWith("@plt")
                || name.startsWith("_dl_runtime_resolve")
                || name.startsWith("__x86_indirect_thunk")
                || name.startsWith("__llvm_retpoline");
    }
}
