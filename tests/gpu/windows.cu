// Calls cudaProfilerStart and cudaProfilerStop three times, with far more work outside the windows
// than inside. One graph is launched on both sides. Prints a checksum of all the work.
#include <cuda_profiler_api.h>

#include <cstdio>

constexpr int BLOCKS = 256, THREADS = 256, CELLS = BLOCKS * THREADS;
enum { OUTSIDE, INSIDE, IN_GRAPH };

template <int WHERE> __global__ void halve(float *data, unsigned *history)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    data[i] = fmaf(data[i], 0.5f, WHERE);
    if (i == 0)
        *history = *history * 31 + WHERE + __float_as_uint(data[0]);
}

int main()
{
    float *data;
    unsigned *history, checksum;
    cudaMalloc(&data, sizeof *data * CELLS);
    cudaMalloc(&history, sizeof *history);
    cudaMemset(data, 0, sizeof *data * CELLS);
    cudaMemset(history, 0, sizeof *history);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    halve<IN_GRAPH><<<BLOCKS, THREADS, 0, stream>>>(data, history);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&exec, graph);
    auto run = [&](void (*kernel)(float *, unsigned *), int steps) {
        for (int step = 0; step < steps; step++) {
            kernel<<<BLOCKS, THREADS, 0, stream>>>(data, history);
            cudaGraphLaunch(exec, stream);
        }
    };
    run(halve<OUTSIDE>, 20000);
    for (int window = 0; window < 3; window++) {
        cudaProfilerStart();
        run(halve<INSIDE>, 100);
        cudaProfilerStop();
        run(halve<OUTSIDE>, 20000);
    }
    cudaMemcpy(&checksum, history, sizeof checksum, cudaMemcpyDeviceToHost);
    printf("checksum %08x\n", checksum);
    return cudaGetLastError() != cudaSuccess;
}
