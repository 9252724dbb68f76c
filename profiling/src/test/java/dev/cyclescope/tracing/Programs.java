package dev.cyclescope.tracing;

import dev.cyclescope.testing.Gcc;
import java.nio.file.Path;
import java.util.Random;

/// Programs without a C library, whose path is therefore the same on every processor, and under pt-synth.
public final class Programs {
    private static final String START = """
            static long sys(long number, long a, long b, long c, long d) {
                register long r10 __asm__("r10") = d;
                __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(r10) : "rcx", "r11", "memory");
                return number;
            }
            static void run(void);
            __attribute__((force_align_arg_pointer)) void _start(void) { run(); sys(231, 0, 0, 0, 0); }
            """;

    /// Every condition with every state of the flags, the odd branches, and a signal.
    private static final String CORNERS = """
            #define J(c) "j" #c " 1f; nop; 1: "
            static volatile long total;
            static __attribute__((noipa)) long depth(long n) { return n ? total += depth(n - 1) : 1; }
            static __attribute__((noipa)) void handler(void) { depth(3); }
            void restorer(void);
            __asm__("restorer: mov $15, %eax; syscall");
            static long (*volatile pointer)(long) = depth;
            static void run(void) {
                for (long i = 0; i < 32; i++) {
                    long flags = (i & 1) | (i & 2) << 1 | (i & 12) << 4 | (i & 16) << 7;
                    __asm__ volatile("sub $128, %%rsp; push %0; popf; lea 128(%%rsp), %%rsp;"
                        J(o) J(no) J(b) J(ae) J(e) J(ne) J(be) J(a) J(s) J(ns) J(p) J(np) J(l) J(ge) J(le) J(g)
                        : : "r"(flags) : "cc");
                    switch (i % 7) {
                        case 0: total += 3; break;
                        case 1: total ^= 5; break;
                        case 2: total *= 7; break;
                        case 3: pointer(i); break;
                        case 4: total -= sys(110, 0, 0, 0, 0) > 0; break;
                        case 5: total <<= 1; break;
                    }
                }
                char from[64] = {0}, to[64], *source = from, *target = to;
                long count = sizeof to;
                __asm__ volatile("rep movsb; jrcxz 1f; nop; 1: mov $5, %%ecx; 2: loop 2b; mov $3, %%ecx; 3: nop; loop 3b;"
                    "jmp 4f; 4: mov $4, %%ecx; 5: dec %%ecx; jnz 5b"
                    : "+S"(source), "+D"(target), "+c"(count) : : "memory", "cc");
                long action[4] = {(long) handler, 0x04000000, (long) restorer, 0};
                sys(13, 10, (long) action, 0, 8);
                sys(62, sys(39, 0, 0, 0, 0), 10, 0, 0);
                depth(2);
            }
            """;

    private Programs() {}

    /// @param source defines `static void run(void)`, and may call `sys`
    public static Path freestanding(String source) {
        return Gcc.HOST.program(START + source, "-static", "-nostdlib", "-fno-stack-protector", "-Wno-unused-label");
    }

    public static Path corners() {
        return freestanding(CORNERS);
    }

    /// Functions that jump about, and call each other, as a generator of random numbers says, for so many steps.
    public static Path maze(long seed, int steps) {
        var random = new Random(seed);
        var source = new StringBuilder("static volatile unsigned long x = 1, fuel = " + steps + ";\n");
        for (int function = 0; function < 8; function++) {
            source.append("static __attribute__((noipa)) void f" + function + "(void) {\n");
            for (int label = 0; label < 12; label++) {
                String test = "if (((x = x * 6364136223846793005 + 1) >> 60) < " + random.nextInt(1, 16) + ") ";
                String callee = "f" + random.nextInt(Math.max(1, function));
                source.append("l" + label + ": " + test)
                        .append(
                                switch (random.nextInt(function == 0 ? 3 : 6)) {
                                    case 0 -> "x ^= " + label + ";";
                                    case 1 -> "x += 5; else x -= 9;";
                                    case 2 -> "{ if (!fuel) return; fuel--; goto l" + random.nextInt(12) + "; }";
                                    case 3 -> "{ void (*volatile p)(void) = " + callee + "; if (fuel) p(); }";
                                    case 4 -> "{ if (fuel) " + callee + "(); }";
                                    default -> "{ if (x & 1L << 40) return " + callee + "(); }";
                                })
                        .append('\n');
            }
            source.append("}\n");
        }
        return freestanding(source
                + "static void run(void) { while (fuel) { fuel--; f7(); f6(); f5(); f4(); f3(); f2(); f1(); f0(); } }");
    }
}
