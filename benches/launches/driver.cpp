// A stand-in for the CUDA driver, cuBLAS and cuRAND, for LD_PRELOAD. It counts the calls, and runs on the CPU the
// tuner's own kernels and those of candle that an MLP needs. Any other kernel is only counted, and leaves zeros.
//
// It writes its counts as JSON to the file that COUNTS names. FAULT makes it fail as a real driver can.

#include <cuda.h>
#include <math.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <utility>

#define __global__
#define __device__
static struct { unsigned x; } blockIdx, blockDim, threadIdx;
#include "../../tuner-train/src/nn/cuda/kernels.cu"

using Kernel = std::function<void(size_t threads, void **arguments)>;
using Counts = std::map<std::string, long>;

// Never freed, since it is written at exit.
static Counts &counts = *new Counts;

__attribute__((destructor)) static void write_counts() {
    FILE *file = counts.empty() || !getenv("COUNTS") ? nullptr : fopen(getenv("COUNTS"), "w");
    if (!file) return;
    const char *before = "{";
    for (auto &[name, count] : counts) fprintf(file, "%s\"%s\": %ld", std::exchange(before, ", "), name.c_str(), count);
    fprintf(file, "}\n");
    fclose(file);
}

static CUresult count(const char *what) { return counts[what]++, CUDA_SUCCESS; }

static bool has_fault(const char *name) { return getenv("FAULT") && !strcmp(getenv("FAULT"), name); }

template <class... A, size_t... I> static void call(void (*kernel)(A...), void **values, std::index_sequence<I...>) {
    kernel(*static_cast<A *>(values[I])...);
}

// Runs a kernel one thread after another.
template <class... A> static Kernel by_thread(void (*kernel)(A...)) {
    return [=](size_t threads, void **values) {
        for (size_t thread = 0; thread < threads; thread++) {
            blockIdx.x = thread / blockDim.x, threadIdx.x = thread % blockDim.x;
            call(kernel, values, std::index_sequence_for<A...>());
        }
    };
}

// For a function that does a kernel's whole work.
template <class... A> static Kernel at_once(void (*kernel)(A...)) {
    return [=](size_t, void **values) { call(kernel, values, std::index_sequence_for<A...>()); };
}

// A layout lists the sizes of the dimensions, and then each operand's strides.
static size_t place(size_t i, size_t rank, const size_t *layout, size_t operand) {
    if (!layout) return i;
    size_t place = 0;
    for (size_t d = rank; d-- > 0; i /= layout[d]) place += i % layout[d] * layout[(operand + 1) * rank + d];
    return place;
}

template <class Op> static void binary(size_t n, size_t rank, size_t *layout, float *a, float *b, float *out) {
    for (size_t i = 0; i < n; i++) out[i] = Op()(a[place(i, rank, layout, 0)], b[place(i, rank, layout, 1)]);
}

static void sign(size_t n, size_t, size_t *, float *in, float *out) {
    for (size_t i = 0; i < n; i++) out[i] = (in[i] > 0) - (in[i] < 0);
}

static void fill(size_t n, size_t, size_t *, float value, float *out) { std::fill_n(out, n, value); }

static void select_rows(size_t n, size_t, size_t *, uint32_t *rows, uint32_t *in, uint32_t *out, size_t, size_t, size_t,
                        size_t width) {
    for (size_t i = 0; i < n; i++) out[i] = in[rows[i / width] * width + i % width];
}

static std::map<std::string, Kernel> kernels = {
    {"add_bias", by_thread(add_bias)},
    {"dropout", by_thread(dropout)},
    {"update", by_thread(update)},
    {"cross_entropy", by_thread(cross_entropy)},
    {"squared_error", by_thread(squared_error)},
    {"badd_f32", at_once(binary<std::plus<float>>)},
    {"bmul_f32", at_once(binary<std::multiplies<float>>)},
    {"usign_f32", at_once(sign)},
    {"const_set_f32", at_once(fill)},
    {"is_u32_f32", at_once(select_rows)},
    {"is_u32_u32", at_once(select_rows)},
};

template <class Handle> static CUresult make(Handle *handle) { return *handle = Handle(1), CUDA_SUCCESS; }

static CUresult copy(const char *what, void *to, const void *from, size_t bytes) {
    return memcpy(to, from, bytes), count(what);
}

extern "C" {

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice *device, int) { return *device = 0, CUDA_SUCCESS; }
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute, CUdevice) { return *value = 1, CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRetain(CUcontext *it, CUdevice) { return has_fault("full") ? CUDA_ERROR_OUT_OF_MEMORY : make(it); }
CUresult cuDevicePrimaryCtxRelease(CUdevice) { return CUDA_SUCCESS; }
CUresult cuCtxGetCurrent(CUcontext *context) { return make(context); }
CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuStreamSynchronize(CUstream) { return CUDA_SUCCESS; }
CUresult cuStreamWaitEvent(CUstream, CUevent, unsigned) { return CUDA_SUCCESS; }
CUresult cuStreamIsCapturing(CUstream, CUstreamCaptureStatus *it) { return *it = {}, CUDA_SUCCESS; }
CUresult cuEventCreate(CUevent *event, unsigned) { return make(event), count("events"); }
CUresult cuEventRecord(CUevent, CUstream) { return CUDA_SUCCESS; }
CUresult cuEventDestroy(CUevent) { return CUDA_SUCCESS; }
CUresult cuGetErrorString(CUresult, const char **text) { return *text = "from the stand-in", CUDA_SUCCESS; }

CUresult cuMemAllocAsync(CUdeviceptr *it, size_t bytes, CUstream) { return *it = CUdeviceptr(calloc(bytes, 1)), count("allocations"); }
CUresult cuMemFreeAsync(CUdeviceptr it, CUstream) { return free((void *)it), CUDA_SUCCESS; }
CUresult cuMemsetD8Async(CUdeviceptr it, unsigned char byte, size_t n, CUstream) { return memset((void *)it, byte, n), count("fills"); }
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t n, CUstream) { return copy("uploads", (void *)to, from, n); }
CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t n, CUstream) { return copy("downloads", to, (void *)from, n); }
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t n, CUstream) { return copy("copies", (void *)to, (void *)from, n); }

CUresult cuModuleLoadData(CUmodule *module, const void *ptx) {
    *module = CUmodule(strdup(static_cast<const char *>(ptx)));
    return has_fault("old") ? CUDA_ERROR_UNSUPPORTED_PTX_VERSION : CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) { return free(module), CUDA_SUCCESS; }

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    static auto &known = *new std::map<std::string, Kernel>;
    if (!known.count(name) && !strstr((char *)module, (".entry " + std::string(name) + "(").c_str())) return CUDA_ERROR_NOT_FOUND;
    *function = CUfunction(&(known[name] = kernels[name]));
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned, unsigned,
                        unsigned, CUstream, void **arguments, void **) {
    blockDim.x = threads;
    if (Kernel &kernel = *(Kernel *)function) kernel(size_t(blocks) * threads, arguments);
    return count("kernels");
}

int cublasCreate_v2(void **handle) { return make(handle); }
int cublasDestroy_v2(void *) { return 0; }
int cublasSetStream_v2(void *, void *) { return 0; }

// The matrices lie column by column.
int cublasGemmStridedBatchedEx(void *, int turns_a, int turns_b, int m, int n, int k, float *, float *a, int, int lda,
                               long long a_stride, float *b, int, int ldb, long long b_stride, float *, float *c, int,
                               int ldc, long long c_stride, int batches, int, int) {
    const int INVALID_VALUE = 7;
    if (lda < (turns_a ? k : m) || ldb < (turns_b ? n : k) || ldc < m) return INVALID_VALUE;
    for (; batches > 0; batches--, a += a_stride, b += b_stride, c += c_stride) {
        for (long at = 0; at < long(m) * n; at++) {
            long i = at % m, j = at / m;
            float sum = 0;
            for (long p = 0; p < k; p++) sum += a[turns_a ? i * lda + p : p * lda + i] * b[turns_b ? p * ldb + j : j * ldb + p];
            c[j * ldc + i] = sum;
        }
    }
    return count("products");
}

int curandCreateGenerator(void **generator, int) { return make(generator); }
int curandDestroyGenerator(void *) { return 0; }
int curandSetStream(void *, void *) { return 0; }
int curandSetPseudoRandomGeneratorSeed(void *, unsigned long long) { return 0; }
}
