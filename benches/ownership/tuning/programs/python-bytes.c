#include <Python.h>

#ifdef REPEATED
enum { ROUNDS = 8 };
#else
enum { ROUNDS = 1 };
#endif

static void print_size(void) {
    static const char page[4000];
    PyObject *bytes = PyBytes_FromStringAndSize(page, sizeof page);
    printf("%zd\n", PyBytes_Size(bytes));
#ifdef MENDED
    Py_DECREF(bytes);
#endif
}

int main(void) {
    Py_InitializeEx(0);
    PyRun_SimpleString("import json");
    for (int round = 0; round < ROUNDS; round++) print_size();
    return Py_FinalizeEx();
}
