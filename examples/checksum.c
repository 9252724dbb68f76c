// A C workload:
//   gcc -O2 -shared -fPIC -o libchecksum.so examples/checksum.c
//   ./cyclescope measure ./libchecksum.so:checksum --setup fill --teardown release
#include <stdlib.h>

enum { BYTES = 1024 };

static unsigned char *data;
volatile unsigned result; // Storing the result keeps the compiler from dropping the work.

void fill(void) {
    data = malloc(BYTES);
    for (int i = 0; i < BYTES; i++) data[i] = (unsigned char)(i * 7);
}

void checksum(void) {
    unsigned sum = 0;
    for (int i = 0; i < BYTES; i++) sum = sum * 31 + data[i];
    result = sum;
}

void release(void) { free(data); }
