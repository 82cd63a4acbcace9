#include "Support.h"

static int lowering = toy::addPipeline();
