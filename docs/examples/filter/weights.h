#define RADIUS 2

// A row of Pascal's triangle, which is close to a Gaussian.
__constant uint weights[2 * RADIUS + 1] = {1, 4, 6, 4, 1};
