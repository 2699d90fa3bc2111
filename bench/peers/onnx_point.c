// Prints the median time of one point through a model, on one thread and with both tensors made in advance.
// onnx_point.py defines REAL, INPUTS and OUTPUTS.
#include <onnxruntime_c_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { CALLS = 1000, SAMPLES = 201 };

static const OrtApi *ort;

static void check(OrtStatus *status) {
  if (status) {
    fprintf(stderr, "%s\n", ort->GetErrorMessage(status));
    exit(1);
  }
}

static OrtValue *tensor(REAL *data, int64_t width) {
  OrtMemoryInfo *memory;
  OrtValue *value;
  const int64_t shape[] = {1, width};
  check(ort->CreateCpuMemoryInfo(OrtArenaAllocator, OrtMemTypeDefault, &memory));
  check(ort->CreateTensorWithDataAsOrtValue(
      memory, data, width * sizeof(REAL), shape, 2,
      sizeof(REAL) == 4 ? ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT : ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE, &value));
  return value;
}

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e9 * now.tv_sec + now.tv_nsec;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
  OrtEnv *env;
  OrtSessionOptions *options;
  OrtSession *session;
  ort = OrtGetApiBase()->GetApi(ORT_API_VERSION);
  check(ort->CreateEnv(ORT_LOGGING_LEVEL_ERROR, "point", &env));
  check(ort->DisableTelemetryEvents(env));
  check(ort->CreateSessionOptions(&options));
  check(ort->SetIntraOpNumThreads(options, 1));
  check(ort->SetSessionGraphOptimizationLevel(options, ORT_ENABLE_ALL));
  check(ort->CreateSession(env, argv[argc - 1], options, &session));

  REAL x[INPUTS], y[OUTPUTS];
  for (int i = 0; i < INPUTS; i++) x[i] = 0.5;
  const OrtValue *input = tensor(x, INPUTS);
  OrtValue *output = tensor(y, OUTPUTS);
  const char *input_name = "x", *output_name = "y";
  double times[SAMPLES];
  for (int sample = 0; sample < SAMPLES; sample++) {
    const double start = nanoseconds();
    for (int call = 0; call < CALLS; call++) check(ort->Run(session, NULL, &input_name, &input, 1, &output_name, 1, &output));
    times[sample] = (nanoseconds() - start) / CALLS;
  }
  qsort(times, SAMPLES, sizeof *times, ascending);
  printf("{\"latency_ns\": %.1f, \"y\": %.17g}\n", times[SAMPLES / 2], (double)y[0]);
  return 0;
}
