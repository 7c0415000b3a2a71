#include <Python.h>

#ifdef REPEATED
enum { ROUNDS = 8 };
#else
enum { ROUNDS = 1 };
#endif

int main(void) {
    Py_InitializeEx(0);
    for (int round = 0; round < ROUNDS; round++) {
        PyObject *json = PyImport_ImportModule("json");
        PyObject *text = PyObject_CallMethod(json, "dumps", "i", 7);
        puts(PyUnicode_AsUTF8(text));
        Py_DECREF(text);
        Py_DECREF(json);
    }
    return Py_FinalizeEx();
}
