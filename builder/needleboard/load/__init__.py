"""Read and validate a benchmark's files. Problems are collected, so that one pass reports them all."""
