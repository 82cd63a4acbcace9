#include "Dialect.h"
#include "Support.h"

extern "C" __attribute__((visibility("default"))) bool
mlirGetPassPluginInfo(mlir::MLIRContext &context) {
  toy::addPipeline();
  return context.getOrLoadDialect<toy::ToyDialect>() && toy::TokenType::get(&context);
}
