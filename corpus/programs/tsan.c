// What ThreadSanitizer reports. Each scenario plants one bug, on the marked lines.
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;
static int hits;

// A sleep orders the two threads without synchronizing them.
static void *count_late(void *counter) {
    usleep(200000);
    ++*(int *)counter; // user-bug
    return NULL;
}

static void *idle(void *nothing) { return nothing; }

void data_race(void) {
    pthread_t worker;
    pthread_create(&worker, NULL, count_late, &hits);
    hits = 1;
    pthread_join(worker, NULL);
}

void use_after_free(void) {
    pthread_t worker;
    int *counter = calloc(1, sizeof *counter);
    pthread_create(&worker, NULL, count_late, counter);
    free(counter);
    pthread_join(worker, NULL);
}

static void lock_both(pthread_mutex_t *first, pthread_mutex_t *second) {
    pthread_mutex_lock(first);
    pthread_mutex_lock(second); // user-bug
    pthread_mutex_unlock(second);
    pthread_mutex_unlock(first);
}

void lock_order(void) {
    lock_both(&left, &right);
    lock_both(&right, &left);
}

void thread_leak(void) {
    pthread_t worker;
    pthread_create(&worker, NULL, idle, NULL); // user-bug
    usleep(200000);
}

void unlock_unlocked(void) {
    pthread_mutex_unlock(&left); // user-bug
}

void destroy_locked(void) {
    pthread_mutex_lock(&left);
    pthread_mutex_destroy(&left); // user-bug
}

static void on_signal(int number) {
    void *volatile note = malloc(8); // user-bug
}

void malloc_in_handler(void) {
    signal(SIGUSR1, on_signal);
    kill(getpid(), SIGUSR1);
    usleep(1000);
}
