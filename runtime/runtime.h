// All that generated host code includes. It stays light, since every program compiles it.
#pragma once

#include <cstddef>
#include <cstdlib>

#include "runtime/program/containers.h"
#include "runtime/program/context.h"
