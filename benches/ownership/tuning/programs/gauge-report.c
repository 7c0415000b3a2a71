#include <gauge.h>

int main(void) {
    for (int value = 10; value < 40; value += 10) gauge_report(value);
}
