/// The PT decoder, from the bottom up:
///
///     TraceBytes, PacketReader, TraceClock  bytes, packets and time
///     Blocks, Runs, Graph               the code, and what each TNT packet does to each block
///     Sprinter, Follower                 moving through the code, quickly and carefully
///     Interpreter, Walker                a chunk of packets, turned into a Log of runs and events
///     Chunk, Schedule, Replay           logs made on many threads and played in order on one
@NullMarked
package dev.cyclescope.internal.pt;

import org.jspecify.annotations.NullMarked;
