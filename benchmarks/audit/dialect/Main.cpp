#include "Dialect.h"
#include "Support.h"
#include <cstdio>
#include <dlfcn.h>

int main(int, char **argv) {
  void *plugin = dlopen(argv[1], RTLD_NOW);
  auto entry = plugin ? (bool (*)(mlir::MLIRContext &))dlsym(plugin, "mlirGetPassPluginInfo") : 0;
  if (!entry)
    return puts(dlerror()), 1;
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  return !(toy::isConsistent(context) && entry(context) && toy::countPipelines() == 2);
}
