// Did one load hit the L1 cache? docs/recipes.md explains the counts.
//   gcc -O2 -shared -fPIC -o libone_load.so examples/one_load.c
//   ./cyclescope measure ./libone_load.so:near -e L1-dcache-loads:u,L1-dcache-load-misses:u
//   ./cyclescope measure ./libone_load.so:far --setup link_lines -e L1-dcache-loads:u,L1-dcache-load-misses:u
#include <stdlib.h>

enum { LINES = 1 << 18 }; // 16 MB

static struct line {
    struct line *next;
    char padding[56];
} lines[LINES] __attribute__((aligned(64)));

static struct line *volatile at = lines;

// One load, of a word that the last call left in L1.
void near(void) { (void)at; }

// Two loads: that word again, and then a line that was last used 16 MB ago.
void far(void) { at = at->next; }

// One cycle through all lines, in an order that no prefetcher can guess (Sattolo's shuffle).
void link_lines(void) {
    for (int i = 0; i < LINES; i++) lines[i].next = &lines[i];
    for (int i = LINES - 1; i > 0; i--) {
        struct line *other = &lines[rand() % i], *next = other->next;
        other->next = lines[i].next;
        lines[i].next = next;
    }
}
