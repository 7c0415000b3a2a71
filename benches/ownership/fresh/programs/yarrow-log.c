#include <yarrow.h>

int main(void) {
    yarrow_log(YARROW_INFO, "starting");
    yarrow_log(YARROW_DEBUG, "nothing to do");
}
