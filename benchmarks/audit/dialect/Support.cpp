#include "Support.h"

static int pipelines;

toy::Listener::~Listener() = default;
int toy::widthOf(const Options &options) { return options.width; }
int toy::supportedRank() { return maxRank(); }
std::string toy::targetName() { return "cpu"; }
int toy::addPipeline() { return ++pipelines; }
int toy::countPipelines() { return pipelines; }
