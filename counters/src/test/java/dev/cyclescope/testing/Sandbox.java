package dev.cyclescope.testing;

import static org.junit.jupiter.api.Assumptions.abort;

import dev.cyclescope.internal.linux.Kernel;
import java.util.List;
import java.util.stream.Stream;

/// Takes rights away from a command.
public final class Sandbox {
    private static final String FORBID_PERF = """
            #include <errno.h>
            #include <linux/filter.h>
            #include <linux/seccomp.h>
            #include <sys/prctl.h>
            #include <sys/syscall.h>
            #include <unistd.h>
            int main(int argc, char **argv) {
                struct sock_filter filter[] = {
                    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
                };
                struct sock_fprog program = {4, filter};
                if (argc < 2 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
                        || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program)) return 125;
                execvp(argv[1], argv + 1);
                return 127;
            }
            """;

    private Sandbox() {}

    public static boolean isRoot() {
        return System.getProperty("user.name").equals("root");
    }

    public static int paranoidLevel() {
        return Integer.parseInt(Kernel.real()
                .text("/proc/sys/kernel/perf_event_paranoid")
                .orElseThrow()
                .strip());
    }

    /// Runs as `nobody`, or as the present user if that is not root.
    public static List<String> unprivileged(List<String> command) {
        // JUnit is loaded only then, since the benchmarks run without it.
        if (paranoidLevel() > 2) {
            abort("this kernel lets ordinary users count nothing");
        }
        return isRoot()
                ? before(command, "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "env", "-C", "/")
                : command;
    }

    /// Runs under a seccomp filter that answers perf_event_open as Docker's does.
    public static List<String> withoutPerfEvents(List<String> command) {
        return before(command, Gcc.HOST.program(FORBID_PERF).toString());
    }

    private static List<String> before(List<String> command, String... prefix) {
        return Stream.concat(Stream.of(prefix), command.stream()).toList();
    }
}
