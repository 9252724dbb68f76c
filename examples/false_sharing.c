// What do two threads pay for sharing a cache line? docs/siblings.md explains the result.
//   gcc -O2 -shared -fPIC -o libfalse_sharing.so examples/false_sharing.c
//   ./cyclescope measure ./libfalse_sharing.so:first --sibling ./libfalse_sharing.so:same_line --sibling-cpu 1
//   ./cyclescope measure ./libfalse_sharing.so:first --sibling ./libfalse_sharing.so:own_line --sibling-cpu 1
#include <stdatomic.h>

// Some processors fetch lines in pairs, so "far" is 128 bytes away.
static struct {
    _Alignas(128) atomic_long mine;
    atomic_long near;
    _Alignas(128) atomic_long far;
} counters;

void first(void) { counters.mine++; }
void same_line(void) { counters.near++; }
void own_line(void) { counters.far++; }
