#pragma once
#include <string>

#ifndef TOY_MAX_RANK
#define TOY_MAX_RANK 8
#endif

namespace toy {
struct Options {
#ifndef NDEBUG
  long epoch = 0;
#endif
  int width = 32;
};

struct Listener {
  virtual ~Listener();
};

__attribute__((noinline)) inline int maxRank() { return TOY_MAX_RANK; }

int widthOf(const Options &options);
bool hasOwnRank();
std::string targetName();
int addPipeline();
int countPipelines();
} // namespace toy
