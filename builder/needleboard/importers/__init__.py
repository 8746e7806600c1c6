"""Turn other benchmarks' published files into a Needleboard benchmark, one module for each."""
