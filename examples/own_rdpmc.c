// RDPMC in a C program of your own. It prints each event's count for an empty region, and then for a loop.
//   ./cyclescope events snippet cycles:u instructions:u > counters.h
//   gcc -O2 -I. -o own_rdpmc examples/own_rdpmc.c && ./own_rdpmc
#include "counters.h"

int main(void) {
    struct cs_counters counters;
    if (cs_open(&counters) != 0) return perror("cannot open the events; `cyclescope doctor` tells why"), 1;

    // The first round warms the caches, and is not shown.
    static const int lengths[] = {1, 0, 100000};
    for (int round = 0; round < 3; round++) {
        uint64_t before[CS_EVENTS], after[CS_EVENTS];
        int failed = cs_read(&counters, before);
        for (int i = lengths[round]; i > 0; i--) __asm__ volatile("");
        failed |= cs_read(&counters, after);
        if (failed) return fputs("the events were not on the hardware\n", stderr), 1;
        if (round == 0) continue;
        printf("%6d turns:", lengths[round]);
        for (int event = 0; event < CS_EVENTS; event++) printf(" %" PRIu64, after[event] - before[event]);
        puts("");
    }
    cs_close(&counters);
}
