#include "weights.h"

// Pixels beyond the edge repeat the nearest one.
__kernel void blur(__global const uchar* in, __global uchar* out, int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  uint sum = 0, total = 0;
  for (int dy = -RADIUS; dy <= RADIUS; ++dy) {
    for (int dx = -RADIUS; dx <= RADIUS; ++dx) {
      const uint weight = weights[RADIUS + dy] * weights[RADIUS + dx];
      sum += weight * in[(size_t)clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
      total += weight;
    }
  }
  out[(size_t)y * width + x] = (sum + total / 2) / total;
}
