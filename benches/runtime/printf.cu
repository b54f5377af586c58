// The job with CUDA's printf, to a file. Arguments: the file, and the number of messages.
// It runs once for each line on stdin, and answers "took NANOSECONDS MESSAGES".
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <unistd.h>

__global__ void job() {
    unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
    printf("hello %u %d %f\n", id, -int(id), id * 0.37f);
}

int main(int, char** argv) {
    const char* path = argv[1];
    size_t messages = atol(argv[2]);
    FILE* answers = fdopen(dup(STDOUT_FILENO), "w");
    cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 512 * messages + (1 << 20));

    while (getchar() != EOF) {
        if (!freopen(path, "w", stdout)) return 1;
        auto start = std::chrono::steady_clock::now();
        job<<<messages / 256, 256>>>();
        cudaError_t error = cudaDeviceSynchronize();
        fflush(stdout);
        std::chrono::nanoseconds took = std::chrono::steady_clock::now() - start;
        if (error != cudaSuccess) {
            fprintf(stderr, "%s\n", cudaGetErrorString(error));
            return 1;
        }

        std::ifstream file(path);
        long lines = std::count(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>(), '\n');
        fprintf(answers, "took %ld %ld\n", long(took.count()), lines);
        fflush(answers);
    }
}
