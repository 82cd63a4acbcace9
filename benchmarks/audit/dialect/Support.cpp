#include "Support.h"

static int pipelines;

toy::Listener::~Listener() = default;
int toy::widthOf(const Options &options) { return options.width; }
bool toy::hasOwnRank() { return maxRank() == TOY_MAX_RANK; }
std::string toy::targetName() { return "cpu"; }
int toy::addPipeline() { return ++pipelines; }
int toy::countPipelines() { return pipelines; }
