// A kernel whose work grows tenfold under an unchanged grid, as attention's does while decoding.
//   attend   step s of n reads 40 + 360 s / (n - 1) rows of 2^18 floats, rounded down, with one
//            FFMA for each float, and writes one row
//   project  the same with 40 rows at every step
// With `jump`, attend reads 40 rows for three fifths of the steps, and 400 after them.
// It prints attend's totals. usage: growth [steps=1000] [graph [jump]]
#include <cstdio>
#include <cstdlib>

constexpr int WIDTH = 1 << 18, FIRST_ROWS = 40, LAST_ROWS = 400;

__device__ void sum_rows(const float *cache, float *out, int rows, float weight)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int row = 0; row < rows; row++)
        sum = fmaf(cache[row * WIDTH + column], weight, sum);
    out[column] = sum;
}

__global__ void attend(const float *cache, float *out, int rows, float weight)
{
    sum_rows(cache, out, rows, weight);
}

__global__ void project(const float *cache, float *out, int rows, float weight)
{
    sum_rows(cache, out, rows, weight);
}

// Ends the capture, and launches it as an update of the one graph.
static void launch_capture(cudaGraphExec_t *exec, cudaStream_t stream)
{
    cudaGraph_t graph;
    cudaGraphExecUpdateResultInfo outcome;
    cudaStreamEndCapture(stream, &graph);
    if (*exec)
        cudaGraphExecUpdate(*exec, graph, &outcome);
    else
        cudaGraphInstantiate(exec, graph);
    cudaGraphDestroy(graph);
    cudaGraphLaunch(*exec, stream);
}

int main(int argc, char **argv)
{
    int steps = argc > 1 ? atoi(argv[1]) : 1000;
    float *cache, *out;
    cudaMalloc(&cache, sizeof(float) * WIDTH * LAST_ROWS);
    cudaMalloc(&out, sizeof(float) * WIDTH);
    cudaMemset(cache, 1, sizeof(float) * WIDTH * LAST_ROWS);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaGraphExec_t exec = nullptr;
    long long all_rows = 0;
    for (int step = 0; step < steps; step++) {
        int rows = FIRST_ROWS + (LAST_ROWS - FIRST_ROWS) * step / (steps > 1 ? steps - 1 : 1);
        if (argc > 3)
            rows = 5 * step < 3 * steps ? FIRST_ROWS : LAST_ROWS;
        if (argc > 2)
            cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        attend<<<WIDTH / 256, 256, 0, stream>>>(cache, out, rows, 0.5f);
        project<<<WIDTH / 256, 256, 0, stream>>>(cache, out, FIRST_ROWS, 0.5f);
        if (argc > 2)
            launch_capture(&exec, stream);
        all_rows += rows;
    }
    cudaError_t error = cudaDeviceSynchronize();
    printf("flops_fp32 %lld bytes_l1 %lld\n", 2 * all_rows * WIDTH, 4 * (all_rows + steps) * WIDTH);
    return error != cudaSuccess;
}
