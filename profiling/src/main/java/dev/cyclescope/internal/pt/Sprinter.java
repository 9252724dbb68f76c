package dev.cyclescope.internal.pt;

import dev.cyclescope.pt.PtConfig;
import org.jspecify.annotations.Nullable;

/// The hot loop. It takes the commonest packets straight from a reader's window, for as long as the [Graph] knows what
/// they do. It calls nothing that is not inlined, so that its state stays in registers and the JIT compiles it quickly.
final class Sprinter {
    /// The processor keeps 64 return addresses. More do no harm, and spare a check for a full stack.
    private static final int RING = 256;
    /// Past this many entries a sprint takes no run that leaves part of its symbol, which ends an endless loop of
    /// calls.
    private static final int MAX_ENTRIES = 8192;

    Graph graph;
    /// The next instruction to run.
    long ip;
    /// The last address that a packet held, and so the target of a symbol's TIP.
    long lastIp;
    /// Where in the window the last symbol began.
    int symbolPosition;

    private final PacketReader packets;
    private final Log log;
    private final @Nullable TraceClock clock;
    private final boolean cycMayBeCut;
    /// Return addresses, with 0 below the oldest.
    private final long[] returns = new long[RING];

    private int top;
    private int full;

    /// @param clock null if the time does not matter
    Sprinter(Graph graph, PacketReader packets, Log log, @Nullable TraceClock clock, PtConfig config) {
        this.graph = graph;
        this.packets = packets;
        this.log = log;
        this.clock = clock;
        cycMayBeCut = Erratum.SKD007.affects(config);
    }

    void push(long returnIp) {
        returns[++top & (returns.length - 1)] = returnIp;
    }

    /// Returns 0 if no call is open.
    long pop() {
        long returnIp = peek();
        if (returnIp != 0) {
            top--;
        }
        return returnIp;
    }

    long peek() {
        return returns[top & (returns.length - 1)];
    }

    void forgetCalls() {
        push(0);
    }

    /// Follows a symbol, and then the packets before `end` in the window, learning as it goes.
    ///
    /// @return what is left of the symbol that it could not finish, or [Graph#DONE]
    int follow(int symbol, int end) {
        if (!Graph.canHold(ip) || !Graph.canHold(lastIp)) {
            return symbol;
        }
        log.reserve(MAX_ENTRIES + packets.window.length);
        full = log.size + MAX_ENTRIES;
        int left = symbol;
        do {
            left = sprint(left, end);
        } while (left != Graph.DONE && graph.learn(ip, left));
        return left;
    }

    private int sprint(int firstSymbol, int end) {
        byte[] window = packets.window;
        long[] slots = graph.slots;
        int[] steps = log.steps;
        int at = packets.position;
        int size = log.size;
        int symbol = firstSymbol;
        long here = ip;
        while (true) {
            if (symbol == Graph.DONE) {
                if (at >= end) {
                    break;
                }
                symbolPosition = at;
                int header = window[at] & 0xff;
                if (Encoding.isShortTnt(header)) {
                    symbol = header;
                    header = window[++at] & 0xff;
                }
                if (Encoding.isNearTip(header)) {
                    lastIp = Encoding.nearAddress(header, packets.word(at + 1), lastIp);
                    at += Encoding.nearTipBytes(header);
                    symbol |= Graph.THEN_TIP;
                } else if (symbol == Graph.DONE) {
                    int skipped = skip(packets.word(at));
                    if (skipped == 0) {
                        break;
                    }
                    at += skipped;
                    if (clock != null) {
                        log.now = clock.now();
                    }
                    continue;
                }
            }
            if (clock != null) {
                log.times[size] = log.now;
            }
            long effect = slots[Graph.probe(slots, here << 8 | symbol) + 1];
            int run = (int) effect >>> Graph.RUN_SHIFT;
            int rest = (int) effect & Graph.REST_MASK;
            if (rest == Graph.DONE) {
                here += effect >> 32;
            } else if (rest == (Graph.DONE | Graph.TO_TIP)) {
                log.values[size] = here = lastIp;
            } else {
                if (rest == 0 || size >= full || ((rest & (Graph.POPS | Graph.TO_TIP)) == Graph.POPS && peek() == 0)) {
                    break;
                }
                here += effect >> 32;
                if ((rest & Graph.PUSHES) != 0) {
                    push(graph.returnIps[run]);
                } else if ((rest & Graph.POPS) != 0) {
                    here = pop();
                }
                log.values[size] = here = (rest & Graph.TO_TIP) == 0 ? here : lastIp;
                steps[size++] = run;
                symbol = rest & 0xff;
                continue;
            }
            steps[size++] = run;
            symbol = Graph.DONE;
        }
        ip = here;
        log.size = size;
        packets.position = at;
        return symbol;
    }

    /// Passes padding or a common timing packet and returns its size, or else returns 0.
    private int skip(long word) {
        int header = (int) word & 0xff;
        if (Encoding.isCyc(header)) {
            int second = (int) word >> 8 & 0xff;
            int more = header >> 2 & 1;
            if ((more & second) != 0 || (cycMayBeCut && second == Encoding.EXTENDED)) {
                return 0;
            }
            if (clock != null) {
                clock.addCycles(header >> 3 | (second >> 1 << 5 & -more));
            }
            return 1 + more;
        }
        return header == Encoding.MTC_HEADER && clock == null ? 2 : Long.numberOfTrailingZeros(word) >> 3;
    }
}
