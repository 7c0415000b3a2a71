#pragma once
typedef struct kx_t kx_t;
typedef struct {
    long a;
    void *b;
} kx_s;

/* kx_e5 takes back what kx_a1, kx_b2 and kx_c3 give. */
kx_t *kx_a1(int n);
kx_t *kx_b2(int n);
int kx_c3(int n, kx_t **t);
int kx_d4(const kx_t *t);
void kx_e5(kx_t *t);

/* kx_g7 undoes kx_f6. */
void kx_f6(kx_s *s);
void kx_g7(kx_s *s);

/* These give the caller nothing to release. */
void kx_h8(int n);
int kx_j9(int n);

struct kx_v {
    kx_t *(*p)(int);
    int (*q)(const kx_t *);
    void (*r)(kx_t *);
    kx_t *(*s)(int);
};
/* r takes back what p and s give. */
const struct kx_v *kx_k0(void);
