int counter_add(int *counter, int step);

int main(void) {
    int counter = 0;
    return counter_add(&counter, 0);
}
