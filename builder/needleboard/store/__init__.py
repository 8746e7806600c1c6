"""Read, validate and write a benchmark's files. Problems are collected, so one pass reports them all."""
