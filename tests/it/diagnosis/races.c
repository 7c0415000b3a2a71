#include <pthread.h>
#include <stdlib.h>

struct account { long balance; pthread_mutex_t lock; };

static long hits;
// mended: static _Atomic long hits;
static long stock;
static pthread_mutex_t shelf = PTHREAD_MUTEX_INITIALIZER, till = PTHREAD_MUTEX_INITIALIZER;

/* Runs both, one after the other, with nothing between them that orders them for the sanitizer. */
static void both(void *(*first)(void *), void *(*second)(void *), void *argument) {
    pthread_t a, b;
    pthread_create(&a, NULL, first, argument);
    nanosleep(&(struct timespec){0, 100000000}, NULL);
    pthread_create(&b, NULL, second, argument);
    pthread_join(a, NULL);
    pthread_join(b, NULL);
}

static void *count(void *unused) {
    hits++; // no_locks: race-without-locks, writes `hits`
    return unused;
}

void no_locks(void) { both(count, count, NULL); }

static void *deposit(void *shared) {
    struct account *account = shared;
    pthread_mutex_lock(&account->lock);
    account->balance += 5;
    pthread_mutex_unlock(&account->lock);
    return NULL;
}

static void *audit(void *shared) {
    struct account *account = shared;
    long seen = account->balance; // one_lock: race-one-side-locked, with no lock, while deposit writes it at line 31 under `account->lock`
    // mended: pthread_mutex_lock(&account->lock); long seen = account->balance; pthread_mutex_unlock(&account->lock);
    return (void *)seen;
}

void one_lock(void) {
    struct account *account = calloc(1, sizeof *account);
    both(deposit, audit, account);
    free(account);
}

static void *restock(void *unused) {
    pthread_mutex_lock(&shelf);
    stock = 9; // two_locks: race-under-different-locks, under `shelf`, while sell writes it at line 59 under another lock, `till`
    pthread_mutex_unlock(&shelf);
    return unused;
}

static void *sell(void *unused) {
    pthread_mutex_lock(&till);
    // mended: pthread_mutex_lock(&shelf);
    stock = 8;
    pthread_mutex_unlock(&till);
    // mended: pthread_mutex_unlock(&shelf);
    return unused;
}

void two_locks(void) { both(restock, sell, NULL); }

void lock_order(void) {
    pthread_mutex_lock(&shelf);
    pthread_mutex_lock(&till);
    pthread_mutex_unlock(&till);
    pthread_mutex_unlock(&shelf);
    pthread_mutex_lock(&till);
    // mended: pthread_mutex_lock(&shelf);
    pthread_mutex_lock(&shelf); // lock_order: lock-order, takes `shelf` while it holds `till`
    // mended: pthread_mutex_lock(&till);
    pthread_mutex_unlock(&shelf);
    pthread_mutex_unlock(&till);
}
