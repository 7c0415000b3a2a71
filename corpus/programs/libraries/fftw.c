// build: clang -lfftw3
#include <fftw3.h>

void plan_forgotten(void) {
    fftw_complex *data = fftw_alloc_complex(8);
    fftw_plan_dft_1d(8, data, data, FFTW_FORWARD, FFTW_ESTIMATE); // user-bug: needs fftw_destroy_plan
    fftw_free(data);
}
