"""Run `judge` on small benchmarks, and read what it stored."""

from support.bench import HIT
from support.judging import verdicts


def judge(bench, server, *arguments, models=("m1",)):
    named = [part for model in models for part in ("--model", model)]
    return bench.run("judge", "--endpoint", server.url, "--retries", 0, *named, *arguments)


def many_cases(bench, count, **fields):
    names = [f"c{number}" for number in range(1, count + 1)]
    for name in names:
        bench.case(name, **fields)
    bench.bundle("zebra", {name: [HIT] for name in names})
    return names


def answers(bench, case="c1"):
    return [(verdict["judge"], verdict["answer"]) for verdict in verdicts(bench, case)]
