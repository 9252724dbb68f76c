package dev.cyclescope.sampling;

import dev.cyclescope.internal.linux.CxxRuntime;
import org.jspecify.annotations.Nullable;

/// Turns C++ symbols into names as perf shows them, without parameters or return types. Pass it in `SymbolOptions`.
///
/// It uses this machine's libstdc++, and without one leaves names as they are.
public final class Demangler {
    /// The library refuses longer ones too.
    private static final int LONGEST = 1024;

    private static final String OPERATOR = "operator";

    private Demangler() {}

    public static String demangle(String symbol) {
        if (!symbol.startsWith("_Z") || symbol.length() > LONGEST) {
            return symbol;
        }
        String plain = plainName(symbol);
        return plain != null ? plain : byLibrary(symbol);
    }

    /// Most names are only identifiers, each after its length, and reading those is far quicker than a native call.
    private static @Nullable String plainName(String symbol) {
        boolean nested = symbol.startsWith("_ZN");
        int at = symbol.startsWith("_ZNK") ? 4 : nested || symbol.startsWith("_ZL") ? 3 : 2;
        var name = new StringBuilder();
        do {
            int length = 0;
            for (;
                    at < symbol.length() && length < LONGEST && symbol.charAt(at) >= '0' && symbol.charAt(at) <= '9';
                    at++) {
                length = 10 * length + symbol.charAt(at) - '0';
            }
            if (length == 0 || at + length >= symbol.length() || symbol.startsWith("_GLOBAL_", at)) {
                return null;
            }
            name.append(name.isEmpty() ? "" : "::").append(symbol, at, at + length);
            at += length;
        } while (nested && symbol.charAt(at) != 'E');
        // Template arguments and ABI tags belong to the name.
        return symbol.charAt(at) == 'I' || symbol.charAt(at) == 'B' ? null : name.toString();
    }

    static String byLibrary(String symbol) {
        int version = symbol.indexOf('@');
        // Thunks, guards and tables are named after a whole declaration.
        boolean special = symbol.startsWith("_ZT") || symbol.startsWith("_ZG");
        return CxxRuntime.demangle(version < 0 ? symbol : symbol.substring(0, version))
                .map(declaration -> special ? declaration : nameIn(declaration))
                .orElse(symbol);
    }

    private static String nameIn(String declaration) {
        int clone = declaration.indexOf(" [clone ");
        String function = clone < 0 ? declaration : declaration.substring(0, clone);
        int close = function.lastIndexOf(')');
        if (close < 0 || function.indexOf(':', close) >= 0 || function.indexOf('>', close) >= 0) {
            return function;
        }
        int open = close;
        for (int depth = 1; depth > 0 && open > 0; ) {
            char c = function.charAt(--open);
            depth += c == ')' ? 1 : c == '(' ? -1 : 0;
        }
        String name = function.substring(0, open);
        // Only a template function's name holds its return type.
        return name.endsWith(">") ? name.substring(afterReturnType(name)) : name;
    }

    private static int afterReturnType(String name) {
        int start = 0;
        int depth = 0;
        for (int at = 0; at < name.length() && !(depth == 0 && name.startsWith(OPERATOR, at)); at++) {
            char c = name.charAt(at);
            depth += "<({[".indexOf(c) >= 0 ? 1 : ">)}]".indexOf(c) >= 0 ? -1 : 0;
            start = depth == 0 && c == ' ' ? at + 1 : start;
        }
        return start;
    }
}
