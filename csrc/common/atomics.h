/* Counters that threads share. */
#include <sched.h>
#include <stdint.h>

static inline int64_t fetch_add(int64_t *counter, int64_t amount) {
    return __atomic_fetch_add(counter, amount, __ATOMIC_ACQ_REL);
}

static inline int64_t peek(const int64_t *counter) { return __atomic_load_n(counter, __ATOMIC_ACQUIRE); }
