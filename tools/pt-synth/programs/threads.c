/* Two threads that take turns, each in a function of its own, and then run side by side. */
#include <pthread.h>
#include <semaphore.h>

static sem_t turns[2];
static volatile unsigned sink;

static __attribute__((noinline)) void ping(unsigned n)
{
    for (; n > 1; n = n % 2 ? 3 * n + 1 : n / 2)
        sink++;
}

static __attribute__((noinline)) unsigned pong(unsigned n)
{
    return n < 2 ? sink : pong(n - 1) * pong(n - 2) + 1;
}

static void *play(void *second)
{
    int me = second != NULL;

    for (unsigned round = 0; round < 600; round++) {
        if (round < 20)
            sem_wait(&turns[me]);
        if (me)
            sink += pong(round % 9);
        else
            ping(round);
        sem_post(&turns[!me]);
    }
    return NULL;
}

int main(void)
{
    pthread_t other;

    sem_init(&turns[0], 0, 1);
    sem_init(&turns[1], 0, 0);
    pthread_create(&other, NULL, play, turns);
    play(NULL);
    return pthread_join(other, NULL);
}
