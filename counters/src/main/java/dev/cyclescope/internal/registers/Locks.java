package dev.cyclescope.internal.registers;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.linux.Descriptor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;

/// Keeps other runs from some CPUs and sockets. The kernel lets go of the locks when a process dies.
public final class Locks implements AutoCloseable {
    private final List<Descriptor> files = new ArrayList<>();

    Locks(Path folder, Collection<String> resources) {
        try {
            for (String resource : resources) {
                files.add(Descriptor.create(folder.resolve(resource + ".lock")));
                if (!files.getLast().tryLock(true)) {
                    throw new CyclescopeException("another cyclescope run is changing the registers of "
                            + resource.replace('-', ' ') + "; wait for it to end");
                }
            }
        } catch (RuntimeException failure) {
            close();
            throw failure;
        }
    }

    public static List<String> ofCpus(BitSet cpus) {
        return cpus.stream().mapToObj(cpu -> "CPU-" + cpu).toList();
    }

    static String ofSocket(int socket) {
        return "socket-" + socket;
    }

    @Override
    public void close() {
        files.forEach(Descriptor::close);
        files.clear();
    }
}
