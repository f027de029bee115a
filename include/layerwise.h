/* layerwise: what each layer of a deep network does to a task. This is the one header to include.
 */
#ifndef LAYERWISE_H
#define LAYERWISE_H

#include <layerwise/analysis.h>
#include <layerwise/array.h>
#include <layerwise/binding.h>
#include <layerwise/graph.h>
#include <layerwise/model.h>
#include <layerwise/molecules.h>
#include <layerwise/options.h>
#include <layerwise/read.h>
#include <layerwise/reliability.h>
#include <layerwise/result.h>
#include <layerwise/status.h>

#endif
