#include "Dialect.h"
#include <Python.h>

static PyObject *check(PyObject *, PyObject *) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  return PyBool_FromLong(toy::isConsistent(context) && toy::TokenType::get(&context));
}

static PyMethodDef methods[] = {{"check", check, METH_NOARGS, nullptr}, {}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "toy", nullptr, -1, methods};

PyMODINIT_FUNC PyInit_toy() { return PyModule_Create(&module); }
