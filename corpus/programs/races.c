// ThreadSanitizer's reports that name mutexes, threads and objects. The marked lines are the bugs.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER, journal = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t catalog = PTHREAD_RWLOCK_INITIALIZER;

// A sleep orders the two threads without synchronizing them.
static void *deposit(void *balance) {
    pthread_setname_np(pthread_self(), "teller (night)");
    usleep(200000);
    pthread_mutex_lock(&ledger);
    pthread_rwlock_rdlock(&catalog);
    *(long *)balance = 2; // user-bug
    pthread_rwlock_unlock(&catalog);
    pthread_mutex_unlock(&ledger);
    return NULL;
}

static void *open_branch(void *balance) {
    pthread_t teller;
    pthread_create(&teller, NULL, deposit, balance);
    pthread_join(teller, NULL);
    return NULL;
}

void race_under_different_locks(void) {
    pthread_t branch;
    long *balances = calloc(3, sizeof *balances);
    pthread_create(&branch, NULL, open_branch, &balances[1]);
    pthread_mutex_lock(&journal);
    balances[1] = 1;
    pthread_mutex_unlock(&journal);
    pthread_join(branch, NULL);
}

static void *peek(void *flag) {
    usleep(200000);
    return (void *)(long)*(int *)flag; // user-bug
}

void race_with_atomic_on_stack(void) {
    pthread_t reader;
    int flag = 0;
    pthread_create(&reader, NULL, peek, &flag);
    __atomic_store_n(&flag, 1, __ATOMIC_RELAXED);
    pthread_join(reader, NULL);
}

static void *hang_up(void *descriptor) {
    usleep(200000);
    close(*(int *)descriptor); // user-bug
    return NULL;
}

void race_on_descriptor(void) {
    pthread_t closer;
    int descriptor = open("/dev/null", O_WRONLY);
    pthread_create(&closer, NULL, hang_up, &descriptor);
    write(descriptor, "x", 1);
    pthread_join(closer, NULL);
}

static void *post(void *nothing) {
    pthread_mutex_lock(&ledger);
    pthread_mutex_lock(&journal); // user-bug
    pthread_mutex_unlock(&journal);
    pthread_mutex_unlock(&ledger);
    return nothing;
}

void lock_order_across_threads(void) {
    pthread_t poster;
    pthread_create(&poster, NULL, post, NULL);
    pthread_join(poster, NULL);
    pthread_mutex_lock(&journal);
    pthread_mutex_lock(&ledger);
    pthread_mutex_unlock(&ledger);
    pthread_mutex_unlock(&journal);
}

static void *idle(void *nothing) { return nothing; }

void several_thread_leaks(void) {
    pthread_t worker;
    for (int i = 0; i < 3; i++) pthread_create(&worker, NULL, idle, NULL); // user-bug
    usleep(200000);
}
