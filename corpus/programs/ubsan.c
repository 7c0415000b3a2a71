// UndefinedBehaviorSanitizer's checks for C. Each scenario is named after the one that it trips.
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static volatile int zero = 0, most = INT_MAX, sink;
static volatile double huge = 1e30;

__attribute__((nonnull)) static void take(int *cell) {}
__attribute__((returns_nonnull)) static int *give(void) { return (int *)(intptr_t)zero; }

void signed_integer_overflow(void) { sink = most + 1; }
void negation_overflow(void) { int least = -most - 1; sink = -least; }
void integer_divide_by_zero(void) { sink = most / zero; }
void float_divide_by_zero(void) { huge = huge / zero; }
void float_cast_overflow(void) { sink = (int)huge; }
void shift_base(void) { sink = most << (zero + 4); }
void shift_exponent(void) { sink = 1 << (zero + 40); }
void bounds(void) { struct { int row[2], after[2]; } grid = {0}; sink = grid.row[zero + 3]; }
void vla_bound(void) { char row[zero]; sink = sizeof row; }
void alignment(void) { long bytes[2] = {0}; sink = *(int *)((char *)bytes + 1 + zero); }
void null(void) { sink = *(int *)(intptr_t)zero; }
void pointer_overflow(void) { char *top = (char *)UINTPTR_MAX; sink = top + most != 0; }
void invalid_bool(void) { bool flag; memset(&flag, 7, 1); sink = flag; }
void builtin(void) { sink = __builtin_ctz(zero); }
void nonnull_attribute(void) { take((int *)(intptr_t)zero); }
void returns_nonnull_attribute(void) { give(); }
void unreachable(void) { __builtin_unreachable(); }

// Only clang checks these.
void unsigned_integer_overflow(void) { sink = (unsigned)zero - 1 > 0; }
void unsigned_shift_base(void) { sink = (unsigned)most << 4 > 0; }
void implicit_signed_integer_truncation(void) { signed char small = most; sink = small; }
void implicit_unsigned_integer_truncation(void) { unsigned char small = (unsigned)most; sink = small; }
void implicit_integer_sign_change(void) { unsigned count = zero - 1; sink = count > 0; }
void function(void) { ((void (*)(long))take)(1); }
void alignment_assumption(void) { long bytes[2]; sink = !__builtin_assume_aligned((char *)bytes + 1, 8); }
#ifdef __clang__
void nullability_assign(void) { int *_Nonnull cell = (int *)(intptr_t)zero; }
#endif
