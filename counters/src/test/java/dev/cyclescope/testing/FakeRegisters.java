package dev.cyclescope.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.internal.linux.Device;
import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.SystemCallException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/// A machine whose registers obey the manuals: an unknown address or a reserved bit faults, a counter counts only
/// while both its own and the global control enable it, and it wraps at its width. No real register is touched.
///
/// Its constants are written apart from the product's, so that a mistake in either shows.
public final class FakeRegisters extends FakeKernel {
    public static final long ENABLE = 1 << 22;
    public static final long CLIENT_WINDOW = 0xFED10000L;
    public static final List<String> SERVER_BUSES = List.of("0000:3a", "0000:ae");
    public static final List<String> CHANNELS = List.of("0a.2", "0a.6", "0b.2", "0c.2", "0c.6", "0d.2");
    public static final int CHAS = 3;

    private static final long WIDTH = (1L << 48) - 1;
    private static final long WORD = 0xFFFF_FFFFL;
    private static final long MODES_AND_ENABLES = 0x53_0000;
    private static final List<Long> FIXED_CODES = List.of(0xC0L, 0x3CL, 0x300L, 0x400L);

    /// Events that count only on some counters: MEM_LOAD_RETIRED.L1_HIT, and Haswell's L1D_PEND_MISS.PENDING.
    private static final Map<Long, Integer> CONSTRAINTS = Map.of(0x01D1L, 0xF, 0x0148L, 0x4);

    /// @param offcore the event codes of the two offcore response registers
    private record Cpu(int general, int fixed, List<Long> offcore) {}

    private final Map<String, Long> values = new TreeMap<>();
    private final Map<String, Long> writable = new HashMap<>();
    private final Map<String, String> aliases = new HashMap<>();
    private final Map<Integer, Cpu> cpus = new TreeMap<>();
    private final Map<String, int[]> leaves = new HashMap<>();
    private boolean amd;
    private Path shared;

    /// Each is given the number of the write, and may throw.
    public volatile IntConsumer beforeWrite = _ -> {};

    public volatile IntConsumer afterWrite = _ -> {};

    /// What the machine does between any two accesses.
    public volatile Runnable meanwhile = () -> {};

    public volatile int openErrno;
    public volatile boolean dropsWrites;
    public final AtomicInteger writes = new AtomicInteger();
    public final AtomicInteger reads = new AtomicInteger();
    public final AtomicInteger openDevices = new AtomicInteger();

    private FakeRegisters() {
        file("/proc/sys/kernel/random/boot_id", "first-boot").file("/run/.keep", "");
    }

    /// Two cores with SMT. Four general counters are what Haswell has with SMT on, and eight with it off.
    public static FakeRegisters haswell(int counters) {
        var machine = new FakeRegisters();
        Presented.intel(machine, "GenuineIntel-6-3C-3");
        for (int cpu = 0; cpu < 4; cpu++) {
            machine.intelCpu(cpu, cpu % 2, new Cpu(counters, 3, List.of(0x01B7L, 0x01BBL)), 0xF, true);
        }
        machine.leaves.put("a/0", new int[] {48 << 16 | counters << 8 | 3, 0, 0, 48 << 5 | 3});
        machine.pciDevice("0000:00:00.0", 0x0C00, 0x48, CLIENT_WINDOW | 1, 0x4C, 0);
        LongStream.of(0x40, 0x44, 0x48, 0x50, 0x54)
                .forEach(at -> machine.define(key("mem", CLIENT_WINDOW + 0x5000 + at), 0, WORD - 5));
        return machine;
    }

    /// As [Presented#skylakeServer]. The second socket is on the lower buses, as the firmware is free to arrange.
    public static FakeRegisters skylakeServer() {
        var machine = new FakeRegisters();
        Presented.skylakeServer(machine);
        for (int cpu = 0; cpu < 8; cpu++) {
            machine.intelCpu(cpu, cpu % 4, new Cpu(4, 3, List.of(0x01B7L, 0x01BBL)), 0xF, true);
            machine.homeAgents(cpu, cpu % 4 / 2);
        }
        machine.leaves.put("a/0", new int[] {48 << 16 | 4 << 8 | 4, 0, 0, 48 << 5 | 3});
        machine.pciDevice("0000:00:08.0", 0x2014, 0xC0, 1, 0xD4, 1 << 3)
                .pciDevice("0000:80:08.0", 0x2014, 0xC0, 0, 0xD4, 1 << 3);
        machine.pciDevice("0000:17:1e.3", 0x2083, 0x9C, 0xF000_0015L)
                .pciDevice("0000:85:1e.3", 0x2083, 0x9C, 0xF000_0700L);
        for (String bus : SERVER_BUSES) {
            for (int channel = 0; channel < CHANNELS.size(); channel++) {
                machine.memoryChannel(bus + ":" + CHANNELS.get(channel), 0x2042 + 4 * (channel % 3));
            }
            // The same id at another place is another kind of device.
            machine.pciDevice(bus + ":0b.6", 0x2046);
        }
        return machine;
    }

    /// As [Presented#alderLake]. CPUID tells only what both core types have.
    public static FakeRegisters alderLake() {
        var machine = new FakeRegisters();
        Presented.alderLake(machine);
        for (int cpu = 0; cpu < 4; cpu++) {
            machine.intelCpu(cpu, cpu / 2, new Cpu(8, 4, List.of(0x012AL, 0x012BL)), 0xF, false);
        }
        for (int cpu = 4; cpu < 6; cpu++) {
            machine.intelCpu(cpu, cpu, new Cpu(6, 3, List.of(0x01B7L, 0x02B7L)), 0xD, false);
            machine.file("/sys/devices/system/cpu/cpu" + cpu + "/cache/index2/shared_cpu_list", "4-5");
        }
        machine.leaves.put("a/0", new int[] {48 << 16 | 6 << 8 | 5, 0, 7, 48 << 5 | 3});
        machine.leaves.put("7/0", new int[] {0, 0, 0, 1 << 15});
        return machine;
    }

    public static FakeRegisters zen4() {
        var machine = new FakeRegisters();
        Presented.zen4(machine);
        machine.amd = true;
        for (int cpu = 0; cpu < 4; cpu++) {
            machine.cpus.put(cpu, new Cpu(6, 0, List.of()));
            for (int n = 0; n < 6; n++) {
                machine.define(key(cpu, 0xC0010200L + 2L * n), 0x30F_FFD7_FFFFL, 0)
                        .define(key(cpu, 0xC0010201L + 2L * n), WIDTH, 77);
            }
            machine.define(key(cpu, 0xC0000300L), 0, 0)
                    .define(key(cpu, 0xC0000301L), 0x3F, 0)
                    .define(key(cpu, 0xC0000302L), 0x3F, 0);
            machine.define(key(cpu % 2, 0xC0000108L), 0x3EF, 0x3C0)
                    .aliases
                    .put(key(cpu, 0xC0000108L), key(cpu % 2, 0xC0000108L));
        }
        return machine.leaf("80000000/0", 0x80000028, 0, 0, 0)
                .leaf("80000001/0", 0, 0, 1 << 23, 0)
                .leaf("80000021/0", 1 << 13, 0, 0, 0)
                .leaf("80000022/0", 1, 6, 0, 0);
    }

    /// @param leaf in hexadecimal, with its subleaf, as in `a/0`
    public FakeRegisters leaf(String leaf, int... words) {
        leaves.put(leaf, words);
        return this;
    }

    /// @param core the place of the prefetcher control, which siblings share
    private void intelCpu(int cpu, int core, Cpu shape, long prefetchBits, boolean anyThread) {
        cpus.put(cpu, shape);
        long counters = (1L << shape.general) - 1 | ((1L << shape.fixed) - 1) << 32;
        for (int n = 0; n < shape.general; n++) {
            define(key(cpu, 0x186 + n), anyThread ? WORD : WORD & ~(1 << 21), 0)
                    .define(key(cpu, 0x4C1 + n), WIDTH, WIDTH - 1000L * n);
            aliases.put(key(cpu, 0xC1 + n), key(cpu, 0x4C1 + n));
        }
        for (int n = 0; n < shape.fixed; n++) {
            define(key(cpu, 0x309 + n), WIDTH, 12_345_678_901L);
        }
        define(key(cpu, 0x38D), ((1L << (4 * shape.fixed)) - 1) & (anyThread ? -1 : 0xBBBB), 0);
        define(key(cpu, 0x38E), 0, 0).define(key(cpu, 0x38F), counters, 0).define(key(cpu, 0x390), counters, 0);
        define(key(cpu, 0x345), 0, 1 << 13)
                .define(key(cpu, 0x3F7), 0x7F_FF17, 0)
                .define(key(cpu, 0x10), -1, 0);
        define(key(cpu, 0x1A6), 0x3F_FFFF_FFFFL, 0).define(key(cpu, 0x1A7), 0x3F_FFFF_FFFFL, 0);
        define(key("core" + core, 0x1A4), prefetchBits | 0x800, 0x800)
                .aliases
                .put(key(cpu, 0x1A4), key("core" + core, 0x1A4));
        leaf("0/0", 0x20, 0, 0, 0).leaf("1/0", 0, 0, 1 << 15, 0);
    }

    private void homeAgents(int cpu, int socket) {
        for (int address = 0xE00; address < 0xE00 + 0x10 * CHAS; address++) {
            int offset = address & 0xF;
            long mask = offset == 0 ? 0x103 : offset <= 4 ? 0xFFCE_FFFFL : offset <= 6 ? WORD : WIDTH;
            if (offset != 7 && offset < 0xC) {
                define(key("socket" + socket, address), mask, offset == 0 ? 0x100 : offset >= 8 ? 99 : 0);
                aliases.put(key(cpu, address), key("socket" + socket, address));
            }
        }
    }

    private FakeRegisters pciDevice(String device, int id, long... offsetsAndValues) {
        file("/sys/bus/pci/devices/" + device + "/vendor", "0x8086")
                .file("/sys/bus/pci/devices/" + device + "/device", "0x%04x".formatted(id));
        for (int i = 0; i < offsetsAndValues.length; i += 2) {
            define(key(device, offsetsAndValues[i]), 0, offsetsAndValues[i + 1]);
        }
        return this;
    }

    private void memoryChannel(String device, int id) {
        pciDevice(device, id).define(key(device, 0xF4), 0x103, 0).define(key(device, 0xF0), 0x50_0000, 0);
        for (int n = 0; n < 5; n++) {
            int count = n < 4 ? 0xA0 + 8 * n : 0xD0;
            define(key(device, count), WORD, 55).define(key(device, count + 4), 0xFFFF, 66);
            if (n < 4) {
                define(key(device, 0xD8 + 4 * n), 0xFFC6_FFFFL, 0);
            }
        }
    }

    private FakeRegisters define(String key, long writableBits, long value) {
        writable.put(key, writableBits);
        values.put(key, value);
        return this;
    }

    private static String key(Object place, long address) {
        return place + "@" + Long.toHexString(address);
    }

    private String find(Object place, long address) {
        String key = aliases.getOrDefault(key(place, address), key(place, address));
        if (!values.containsKey(key)) {
            throw new SystemCallException("a fault", Errno.EIO);
        }
        return key;
    }

    /// @param place a CPU's number, a PCI device or `mem`
    public synchronized long get(Object place, long address) {
        return values.get(find(place, address));
    }

    /// As the kernel or the firmware would, behind the product's back.
    public synchronized FakeRegisters set(Object place, long address, long value) {
        values.put(find(place, address), value);
        return this;
    }

    public synchronized Map<String, Long> snapshot() {
        return new TreeMap<>(values);
    }

    /// The watchdog takes Intel's fixed counter 1.
    public FakeRegisters withWatchdog() {
        cpus.keySet().forEach(cpu -> set(cpu, 0x38D, 0xB0).set(cpu, 0x38F, 1L << 33));
        file("/proc/sys/kernel/nmi_watchdog", "1");
        return this;
    }

    /// An event happens `n` times on a CPU.
    ///
    /// @param code its selector's bits, without modes and enables; for an offcore response, any event's
    /// @param response for an offcore response, its mask; otherwise 0
    public synchronized void occur(int cpu, long code, long response, boolean inUserMode, long n) {
        Cpu shape = cpus.get(cpu);
        long global = get(cpu, amd ? 0xC0000301L : 0x38F);
        for (int i = 0; i < shape.general; i++) {
            long selector = get(cpu, amd ? 0xC0010200L + 2L * i : 0x186 + i);
            long selected = selector & ~MODES_AND_ENABLES;
            int register = shape.offcore.indexOf(selected);
            boolean matches = register < 0 ? selected == code : response != 0 && get(cpu, 0x1A6 + register) == response;
            boolean fits = amd || shape.general == 6 || (CONSTRAINTS.getOrDefault(code, -1) >> i & 1) != 0;
            if (matches
                    && fits
                    && (code & 0xFF) != 0
                    && (selector & ENABLE) != 0
                    && (selector >> (inUserMode ? 16 : 17) & global >> i & 1) != 0) {
                count(cpu, amd ? 0xC0010201L + 2L * i : 0x4C1 + i, i, n);
            }
        }
        int fixed = FIXED_CODES.subList(0, shape.fixed).indexOf(code);
        if (fixed >= 0 && (get(cpu, 0x38D) >> (4 * fixed + (inUserMode ? 1 : 0)) & global >> (32 + fixed) & 1) != 0) {
            count(cpu, 0x309 + fixed, 32 + fixed, n);
        }
    }

    public void occur(int cpu, long code, long n) {
        occur(cpu, code, 0, true, n);
    }

    private void count(int cpu, long counter, int statusBit, long n) {
        long sum = get(cpu, counter) + n;
        long status = amd ? 0xC0000300L : 0x38E;
        set(cpu, counter, sum & WIDTH).set(cpu, status, get(cpu, status) | (sum > WIDTH ? 1L << statusBit : 0));
    }

    /// @param filter what the second filter register must hold
    public synchronized void occurInHomeAgent(int cpu, int box, long code, long filter, long n) {
        int base = 0xE00 + 0x10 * box;
        for (int i = 0; i < ((code & 0xFF) == 0x36 ? 1 : 4); i++) {
            if (get(cpu, base + 1 + i) == (ENABLE | code)
                    && (get(cpu, base) & 0x100) == 0
                    && (filter == 0 || get(cpu, base + 6) == filter)) {
                set(cpu, base + 8 + i, (get(cpu, base + 8 + i) + n) & WIDTH);
            }
        }
    }

    /// @param code 0 for a tick of the channel's clock
    public synchronized void occurInChannel(String device, long code, long n) {
        for (int i = code == 0 ? 4 : 0; i < (code == 0 ? 5 : 4); i++) {
            int count = i < 4 ? 0xA0 + 8 * i : 0xD0;
            if (get(device, i < 4 ? 0xD8 + 4 * i : 0xF0) == (ENABLE | code) && (get(device, 0xF4) & 0x100) == 0) {
                long sum = (get(device, count + 4) << 32) + get(device, count) + n;
                set(device, count, sum & WORD).set(device, count + 4, sum >> 32 & 0xFFFF);
            }
        }
    }

    public synchronized void occurInClientController(int offset, long n) {
        set("mem", CLIENT_WINDOW + offset, (get("mem", CLIENT_WINDOW + offset) + n) & WORD);
    }

    /// Keeps `/run`, and the registers after each write, in a folder where another process's fake finds them.
    public synchronized FakeRegisters share(Path folder) {
        shared = folder;
        Scratch.write(folder.resolve("run/.keep"), "");
        try {
            for (String line : Files.exists(folder.resolve("registers"))
                    ? Files.readAllLines(folder.resolve("registers"))
                    : List.<String>of()) {
                values.put(line.substring(0, line.indexOf('=')), Long.valueOf(line.substring(line.indexOf('=') + 1)));
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return this;
    }

    @Override
    public Path path(String absolute) {
        return shared != null && absolute.startsWith("/run")
                ? shared.resolve(absolute.substring(1))
                : super.path(absolute);
    }

    @Override
    public int[] cpuid(int cpu, int leaf, int subleaf) {
        if (leaf == 0x1A && cpu != ANY_CPU) {
            return new int[] {(cpus.get(cpu).general == 8 ? 0x40 : 0x20) << 24, 0, 0, 0};
        }
        return leaves.getOrDefault(Integer.toHexString(leaf) + "/" + subleaf, new int[4]);
    }

    @Override
    public Device openDevice(String absolute, boolean writes) {
        String[] parts = absolute.split("/", -1);
        return device(parts[parts.length - 2], 0, absolute.endsWith("/msr") ? 8 : 4, writes);
    }

    @Override
    public Device mapDevice(String absolute, long start, long bytes) {
        return device("mem", start, 4, false);
    }

    private Device device(String place, long start, int size, boolean forWriting) {
        if (openErrno != 0) {
            throw new SystemCallException("openat", openErrno);
        }
        openDevices.incrementAndGet();
        return new Device() {
            @Override
            public long read(long offset, int bytes) {
                assertThat(bytes).isEqualTo(size);
                meanwhile.run();
                if (offset == 0xC0000302L) {
                    throw new SystemCallException("a register that is only written", Errno.EIO);
                }
                long value = get(place, start + offset);
                reads.incrementAndGet();
                return value;
            }

            @Override
            public void write(long offset, int bytes, long value) {
                assertThat(forWriting && bytes == size).isTrue();
                meanwhile.run();
                int number = writes.getAndIncrement();
                beforeWrite.accept(number);
                store(place, offset, value);
                afterWrite.accept(number);
            }

            @Override
            public void close() {
                openDevices.decrementAndGet();
            }
        };
    }

    private synchronized void store(String place, long address, long value) {
        String key = find(place, address);
        boolean legacyCounter = address >= 0xC1 && address <= 0xC8 && !place.contains(":");
        long stored = legacyCounter ? (int) value & WIDTH : value;
        if (writable.get(key) == 0 || (stored & ~writable.get(key)) != 0) {
            throw new SystemCallException("a fault", Errno.EIO);
        }
        if (address == 0x390 || address == 0xC0000302L) {
            set(place, address - 2, get(place, address - 2) & ~value);
        } else if (!dropsWrites) {
            values.put(key, stored);
        }
        if (shared != null) {
            Scratch.write(
                    shared.resolve("registers"),
                    values.entrySet().stream().map(Object::toString).collect(Collectors.joining("\n")));
        }
    }
}
