package dev.cyclescope.perfdata;

import static dev.cyclescope.perfdata.MadeUp.PID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cyclescope.internal.perfdata.Packer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DeferredChainsTest {
    private static final long IN_KERNEL = 0xffff_ffff_8100_0000L;

    private final MadeUp made = new MadeUp(SampleField.CALLCHAIN);

    /// Its address is its cookie.
    private void sample(long cookie) {
        made.sample(PID, cookie, 4, Sample.CONTEXT_KERNEL, IN_KERNEL, DeferredChains.CONTEXT, cookie);
    }

    private void userPart(long cookie, long count, long... addresses) {
        made.writer()
                .write(new Packer()
                        .i64(cookie, count)
                        .i64(addresses)
                        .i32(PID, PID)
                        .i64(1)
                        .toRecord(RecordType.CALLCHAIN_DEFERRED, 2));
    }

    private static List<Long> chain(Records record) {
        long[] chain = new long[Sample.LONGEST_CALL_CHAIN];
        return Arrays.stream(chain, 0, record.sample().callChain(chain)).boxed().toList();
    }

    @Test
    void samplesGetTheirUserFramesWhereverThoseAre() {
        var random = new Random(6);
        var steps = new ArrayList<Runnable>();
        Map<Long, List<Long>> expected = new HashMap<>();
        int samples = 0;
        for (long i = 1; i <= 3000; i++) {
            long cookie = i << 32;
            long[] user = random.longs(random.nextInt(20) == 0 ? 510 : random.nextInt(5), 0, 1L << 47)
                    .toArray();
            var whole = new ArrayList<>(List.of(Sample.CONTEXT_KERNEL, IN_KERNEL));
            for (int times = 1 + random.nextInt(4) / 3 * 2; times > 0; times--, samples++) {
                steps.add(() -> sample(cookie));
            }
            if (random.nextInt(20) != 0) {
                int place = random.nextInt(10) == 0 ? random.nextInt(steps.size()) : steps.size();
                steps.add(place, () -> userPart(cookie, user.length, user));
                whole.add(Sample.CONTEXT_USER);
                LongStream.of(user).forEach(whole::add);
            }
            expected.put(cookie, whole);
        }
        steps.forEach(Runnable::run);

        try (var data = made.open()) {
            assertThat(data.sideBandByTime().next()).isFalse();
            for (Records record : List.of(data.records(), data.recordsByTime())) {
                int seen = 0;
                while (record.next()) {
                    if (record.isSample()) {
                        assertThat(chain(record))
                                .isEqualTo(expected.get(record.sample().ip()));
                        seen++;
                    }
                }
                assertThat(seen).isEqualTo(samples);
            }
        }
    }

    @Test
    void aPartThatClaimsTooMuchIsDamage() {
        sample(1);
        userPart(1, 1000, 0x1010);

        try (var data = made.open()) {
            Records record = data.records();
            while (record.next() && !record.isSample()) {}
            assertThatThrownBy(() -> chain(record)).hasMessageContaining("is damaged");
        }
    }
}
