#pragma once
#include "mlir/IR/Dialect.h"
#include "mlir/IR/Types.h"

namespace toy {
struct TokenType : mlir::Type::TypeBase<TokenType, mlir::Type, mlir::TypeStorage> {
  using Base::Base;
  static constexpr llvm::StringLiteral name = "toy.token";
};

struct ToyDialect : mlir::Dialect {
  explicit ToyDialect(mlir::MLIRContext *context);
  static llvm::StringRef getDialectNamespace() { return "toy"; }
};

// Whether the dialect and its support library agree on everything.
bool isConsistent(mlir::MLIRContext &context);
} // namespace toy

MLIR_DECLARE_EXPLICIT_TYPE_ID(toy::ToyDialect)
