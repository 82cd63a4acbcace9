#include "Dialect.h"
#include "Support.h"

MLIR_DEFINE_EXPLICIT_TYPE_ID(toy::ToyDialect)

toy::ToyDialect::ToyDialect(mlir::MLIRContext *context)
    : Dialect(getDialectNamespace(), context, mlir::TypeID::get<ToyDialect>()) {
  addTypes<TokenType>();
}

namespace {
struct Silent : toy::Listener {};
} // namespace

bool toy::isConsistent(mlir::MLIRContext &context) {
  Silent listener;
  context.loadDialect<ToyDialect>();
  return llvm::isa<TokenType>(mlir::Type(TokenType::get(&context))) && widthOf(Options()) == 32 &&
         maxRank() == TOY_MAX_RANK && hasOwnRank() && targetName() == "cpu";
}
