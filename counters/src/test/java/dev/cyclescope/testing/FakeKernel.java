package dev.cyclescope.testing;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.dec.ByteArrayCodeReader;
import com.github.icedland.iced.x86.dec.Decoder;
import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Libc;
import dev.cyclescope.internal.linux.Memory;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.UserPage;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/// A machine that a test describes: its files under `/sys` and `/proc`, and events whose counts the test sets.
///
/// The generated code really runs, against hand-built pages, with RDTSC in place of each RDPMC unless that is kept.
public class FakeKernel implements Kernel {
    private static final int FIRST_FD = 1_000_000;

    /// An event that was opened.
    public static final class Opened {
        public final EventAttr attr;
        public final int pid;
        public final int cpu;
        public final List<Opened> group;
        /// The user page, which exists whether or not it is mapped.
        public final MemorySegment page = Arena.ofAuto().allocate(Libc.pageBytes(), Long.BYTES);
        /// What read() gives.
        public long count;

        public long enabledNanos = 1;
        public long runningNanos = 1;
        public int reads;
        public boolean enabled;
        public boolean closed;

        Opened(EventAttr attr, int pid, int cpu, List<Opened> group) {
            this.attr = attr;
            this.enabled = !attr.has(EventAttr.Flag.DISABLED);
            this.pid = pid;
            this.cpu = cpu;
            this.group = group;
            group.add(this);
            page.set(JAVA_LONG, UserPage.CAPABILITIES, UserPage.CAP_USER_RDPMC);
            page.set(JAVA_SHORT, UserPage.PMC_WIDTH, (short) 48);
            page.set(JAVA_INT, UserPage.INDEX, group.size());
        }

        /// Updates the page as the kernel does at a context switch. An index of 0 means off the hardware.
        public void publish(int index, long offset) {
            page.set(JAVA_INT, UserPage.LOCK, page.get(JAVA_INT, UserPage.LOCK) + 2);
            page.set(JAVA_INT, UserPage.INDEX, index);
            page.set(JAVA_LONG, UserPage.OFFSET, offset);
            page.set(JAVA_LONG, UserPage.TIME_ENABLED, enabledNanos);
            page.set(JAVA_LONG, UserPage.TIME_RUNNING, runningNanos);
        }
    }

    private final Kernel real = Kernel.real();
    private final Path root = Scratch.folder();
    private final List<Opened> opened = new ArrayList<>();
    private Consumer<Opened> onOpen = _ -> {};
    private boolean keepsRdpmc;

    public FakeKernel file(String absolute, String content) {
        Scratch.write(path(absolute), content + "\n");
        return this;
    }

    /// Adds a PMU. `files` alternates names, such as `format/event`, and contents.
    public FakeKernel pmu(String name, int type, String... files) {
        String folder = "/sys/bus/event_source/devices/" + name + "/";
        for (int i = 0; i < files.length; i += 2) {
            file(folder + files[i], files[i + 1]);
        }
        return file(folder + "type", Integer.toString(type));
    }

    /// `hook` may set up each event as it opens, or refuse it by throwing [SystemCallException].
    public FakeKernel onOpen(Consumer<Opened> hook) {
        onOpen = hook;
        return this;
    }

    public FakeKernel keepRdpmc() {
        keepsRdpmc = true;
        return this;
    }

    /// The events that are open now, in the order that they were opened.
    public List<Opened> open() {
        return opened.stream().filter(event -> !event.closed).toList();
    }

    private Opened event(int fd) {
        return opened.get(fd - FIRST_FD);
    }

    @Override
    public Arch arch() {
        return real.arch();
    }

    @Override
    public Path path(String absolute) {
        return root.resolve(absolute.substring(1));
    }

    @Override
    public int perfEventOpen(EventAttr attr, int pid, int cpu, int groupFd) {
        var event = new Opened(attr, pid, cpu, groupFd == NO_GROUP ? new ArrayList<>() : event(groupFd).group);
        try {
            onOpen.accept(event);
        } catch (SystemCallException refusal) {
            event.group.remove(event);
            throw refusal;
        }
        opened.add(event);
        return FIRST_FD + opened.size() - 1;
    }

    @Override
    public long map(int fd, long bytes) {
        if (bytes > event(fd).page.byteSize()) {
            throw new SystemCallException("mmap", Errno.EPERM);
        }
        return event(fd).page.address();
    }

    @Override
    public void unmap(long address, long bytes) {}

    /// Answers in the format [EventAttr#READ_GROUP_WITH_TIMES].
    @Override
    public long read(int fd, long address, long bytes) {
        Opened leader = event(fd);
        leader.reads++;
        Memory.putLong(address, leader.group.size());
        Memory.putLong(address + 8, leader.enabledNanos);
        Memory.putLong(address + 16, leader.runningNanos);
        for (int member = 0; member < leader.group.size(); member++) {
            Memory.putLong(address + 24 + 8L * member, leader.group.get(member).count);
        }
        return 24 + 8L * leader.group.size();
    }

    @Override
    public void ioctl(int fd, long request, long argument) {
        if (request == IOC_ENABLE || request == IOC_DISABLE) {
            event(fd).enabled = request == IOC_ENABLE;
        }
    }

    @Override
    public void close(int fd) {
        event(fd).closed = true;
        // The number is free again, as in the real kernel.
        while (!opened.isEmpty() && opened.getLast().closed) {
            opened.removeLast();
        }
    }

    @Override
    public long loadCode(byte[] code) {
        byte[] patched = code.clone();
        if (arch() == Arch.X86_64 && !keepsRdpmc) {
            var decoder = new Decoder(64, new ByteArrayCodeReader(code));
            while (decoder.getIP() < code.length) {
                if (decoder.decode().getCode() == Code.RDPMC) {
                    patched[(int) decoder.getIP() - 1] = 0x31;
                }
            }
        }
        return real.loadCode(patched);
    }
}
