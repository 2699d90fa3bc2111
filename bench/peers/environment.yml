# NumPy and SciPy use OpenBLAS, which is much faster than MKL on AMD processors.
name: jetpinn-peers
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - jax=0.10.2
  - jaxlib=0.10.2=cpu*
  - libblas=*=*openblas
  - numpy
  - scipy
  - scikit-fem=12.0.2
  - onnx=1.21.0
  - onnxruntime-cpp=1.24.2=*cpu
