// Each thread works alone, on one value or one row. So the stand-in for the driver, by which the benchmark of launches
// checks these kernels, can run them on the CPU one thread after another.

#include <stddef.h>
#include <stdint.h>

__device__ size_t thread_index() { return size_t(blockIdx.x) * blockDim.x + threadIdx.x; }

extern "C" __global__ void add_bias(size_t count, float *outputs, const float *bias, size_t units, float floor) {
    size_t i = thread_index();
    if (i >= count) return;
    float sum = outputs[i] + bias[i % units];
    // Unlike `fmaxf`, a comparison lets NaN through.
    outputs[i] = sum < floor ? floor : sum;
}

// Each value's draw is one step of SplitMix64, so the gradient can find the same mask again.
extern "C" __global__ void dropout(size_t count, float *outputs, const float *inputs, float rate, uint64_t seed) {
    size_t i = thread_index();
    if (i >= count) return;
    uint64_t word = seed + (i + 1) * 0x9e3779b97f4a7c15;
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
    word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
    float draw = float(word >> 40) / (1 << 24);
    outputs[i] = inputs[i] * (draw >= rate ? 1 / (1 - rate) : 0);
}

// The formula of `Update`. SGD has no `second`.
extern "C" __global__ void update(size_t count, float *weights, const float *gradients, float *first, float *second,
                                  float scale, float penalty, float momentum, float intake, float memory,
                                  float square_intake, float shrink, float rate, float epsilon) {
    size_t i = thread_index();
    if (i >= count) return;
    float gradient = scale * gradients[i] + penalty * weights[i];
    float direction = first[i] = momentum * first[i] + intake * gradient;
    if (second) {
        second[i] = memory * second[i] + square_intake * gradient * gradient;
        direction /= sqrtf(second[i]) + epsilon;
    }
    weights[i] = shrink * weights[i] - rate * direction;
}

// These two write each row's share of the mean loss, and the gradient of that. They add the row's loss and score to
// the sums at its place in the batch, which needs no atomics.

extern "C" __global__ void cross_entropy(size_t rows, float *shares, float *slopes, double *losses, double *scores,
                                         const float *outputs, const uint32_t *targets, size_t classes) {
    size_t row = thread_index();
    if (row >= rows) return;
    const float *logits = outputs + row * classes;
    size_t best = 0, target = targets[row];
    for (size_t c = 1; c < classes; c++) best = logits[c] > logits[best] ? c : best;
    float sum = 0, loss = 0;
    for (size_t c = 0; c < classes; c++) sum += expf(logits[c] - logits[best]);
    for (size_t c = 0; c < classes; c++) {
        float logarithm = logits[c] - logits[best] - logf(sum);
        slopes[row * classes + c] = (expf(logarithm) - (c == target)) / rows;
        if (c == target) loss = -logarithm;
    }
    shares[row] = loss / rows;
    losses[row] += loss;
    scores[row] += best == target;
}

extern "C" __global__ void squared_error(size_t rows, float *shares, float *slopes, double *losses, double *scores,
                                         const float *outputs, const float *targets) {
    size_t row = thread_index();
    if (row >= rows) return;
    float error = outputs[row] - targets[row];
    slopes[row] = 2 * error / rows;
    shares[row] = error * error / rows;
    losses[row] += error * error;
    scores[row] += fabsf(error);
}
