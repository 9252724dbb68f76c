/* Counts events in the calling thread, and reads them without a system call. Made by `cyclescope events snippet`.
 *
 *     struct cs_counters counters;
 *     uint64_t before[CS_EVENTS], after[CS_EVENTS];
 *     if (cs_open(&counters) != 0) { perror("cs_open"); exit(1); }
 *     int failed = cs_read(&counters, before);
 *     work();
 *     failed |= cs_read(&counters, after);
 *     if (!failed) printf("%" PRIu64 "\n", after[@FIRST@] - before[@FIRST@]);
 *     cs_close(&counters);
 *
 * Only the thread that opened the counters may read them. Counting user mode needs no privilege up to
 * kernel.perf_event_paranoid=2. On arm64, reads take a system call unless kernel.perf_user_access=1.
 */
#ifndef CYCLESCOPE_COUNTERS_H
#define CYCLESCOPE_COUNTERS_H

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#if !defined(__cplusplus) && !defined(__USE_MISC)
extern long syscall(long, ...); /* hidden by -std=c11 */
#endif

enum {
    @NAMES@,
    CS_EVENTS
};

static const struct cs_event {
    const char *pmu; /* the PMU whose code this is, or NULL for an event that any has */
    uint32_t type;
    uint64_t config, config1;
    int user, kernel;
} cs_events[CS_EVENTS] = {
@EVENTS@
};

struct cs_counters {
    int fd[CS_EVENTS];
    struct perf_event_mmap_page *page[CS_EVENTS];
};

#if defined(__x86_64__)
/* RDPMC is not ordered against the instructions around it; LFENCE holds it in place. */
static inline void cs_fence(void) { __asm__ volatile("lfence" ::: "memory"); }

static inline uint64_t cs_counter(uint32_t number) {
    uint32_t low, high;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(number) : "memory");
    return (uint64_t)high << 32 | low;
}
#elif defined(__aarch64__)
static inline void cs_fence(void) { __asm__ volatile("isb" ::: "memory"); }

/* Each counter is a register of its own, named in the instruction. */
#define CS_CASE(n) case n: __asm__ volatile("mrs %0, pmevcntr" #n "_el0" : "=r"(value) :: "memory"); break;
static inline uint64_t cs_counter(uint32_t number) {
    uint64_t value;
    switch (number) {
        CS_CASE(0) CS_CASE(1) CS_CASE(2) CS_CASE(3) CS_CASE(4) CS_CASE(5) CS_CASE(6) CS_CASE(7)
        CS_CASE(8) CS_CASE(9) CS_CASE(10) CS_CASE(11) CS_CASE(12) CS_CASE(13) CS_CASE(14) CS_CASE(15)
        CS_CASE(16) CS_CASE(17) CS_CASE(18) CS_CASE(19) CS_CASE(20) CS_CASE(21) CS_CASE(22) CS_CASE(23)
        CS_CASE(24) CS_CASE(25) CS_CASE(26) CS_CASE(27) CS_CASE(28) CS_CASE(29) CS_CASE(30)
        case 31: __asm__ volatile("mrs %0, pmccntr_el0" : "=r"(value) :: "memory"); break;
        default: __asm__ volatile("mrs %0, s3_3_c9_c4_0" : "=r"(value) :: "memory"); /* PMICNTR_EL0 */
    }
    return value;
}
#undef CS_CASE
#else
#error "counters can be read on x86-64 and arm64"
#endif

static inline void cs_close(struct cs_counters *counters) {
    for (int i = CS_EVENTS - 1; i >= 0; i--) {
        if (counters->page[i] != MAP_FAILED) munmap(counters->page[i], (size_t)sysconf(_SC_PAGESIZE));
        if (counters->fd[i] >= 0) close(counters->fd[i]);
        counters->page[i] = (struct perf_event_mmap_page *)MAP_FAILED;
        counters->fd[i] = -1;
    }
}

static inline int cs_open_one(const struct cs_event *event, int leader) {
    struct perf_event_attr attr;
    memset(&attr, 0, sizeof attr);
    attr.size = sizeof attr;
    attr.type = event->type;
    attr.config = event->config;
    attr.config1 = event->config1;
    attr.exclude_user = !event->user;
    attr.exclude_kernel = !event->kernel;
    attr.exclude_hv = 1;
    /* A pinned group is never multiplexed: it counts all the time, or reading it fails. */
    attr.pinned = attr.disabled = leader < 0;
    if (event->pmu) {
        char path[128];
        uint32_t type;
        snprintf(path, sizeof path, "/sys/bus/event_source/devices/%s/type", event->pmu);
        FILE *file = fopen(path, "r");
        int found = file && fscanf(file, "%" SCNu32, &type) == 1;
        if (file) fclose(file);
        if (!found) return errno = ENOENT, -1;
        if (event->type == PERF_TYPE_RAW) attr.type = type;
        else attr.config |= (uint64_t)type << 32;
    }
#ifdef __aarch64__
    if (event->type != PERF_TYPE_SOFTWARE) attr.config1 |= 2; /* asks for user-space reads */
#endif
    return (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

/* Returns 0, or -1 with errno set; `cyclescope doctor` explains a refusal. */
static inline int cs_open(struct cs_counters *counters) {
    int ok = 1;
    for (int i = 0; i < CS_EVENTS; i++) {
        counters->fd[i] = ok ? cs_open_one(&cs_events[i], i ? counters->fd[0] : -1) : -1;
        /* The mapping is also what allows this process to run RDPMC. */
        counters->page[i] = (struct perf_event_mmap_page *)(counters->fd[i] < 0 ? MAP_FAILED
                : mmap(NULL, (size_t)sysconf(_SC_PAGESIZE), PROT_READ, MAP_SHARED, counters->fd[i], 0));
        ok = counters->page[i] != MAP_FAILED;
    }
    if (ok && ioctl(counters->fd[0], PERF_EVENT_IOC_ENABLE, 0) == 0) return 0;
    int cause = errno;
    cs_close(counters);
    return errno = cause, -1;
}

/* Stores each event's total so far. Returns 0, or -1 if the events could not stay on the hardware. */
static inline int cs_read(const struct cs_counters *counters, uint64_t totals[CS_EVENTS]) {
    int failed = 0;
    cs_fence();
    for (int i = 0; i < CS_EVENTS; i++) {
        const volatile struct perf_event_mmap_page *page = counters->page[i];
        uint32_t lock, index;
        do { /* The kernel changes `lock` whenever it moves the event, which it does only on this CPU. */
            lock = page->lock;
            index = page->cap_user_rdpmc ? page->index : 0;
#ifdef __x86_64__
            if (index > 0x20000000 && index < 0x40000000) index = 0; /* top-down fractions are not a count */
#endif
            totals[i] = (uint64_t)page->offset;
            if (index) { /* A counter starts below zero, so its sign is extended. */
                int unused = 64 - page->pmc_width;
                totals[i] += (uint64_t)((int64_t)(cs_counter(index - 1) << unused) >> unused);
            }
        } while (page->lock != lock);
        if (!index) failed |= read(counters->fd[i], &totals[i], sizeof totals[i]) != sizeof totals[i];
    }
    cs_fence();
    return -failed;
}

#endif
