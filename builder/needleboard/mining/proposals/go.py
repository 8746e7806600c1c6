"""`go test`, with the modules of go.mod."""

import re

from .project_files import ProjectFiles, Setup

# Go builds the code of its earlier versions, so one image serves them all.
_OLDEST_MINOR = 24


def propose(files: ProjectFiles) -> Setup | None:
    if not (module := files.text("go.mod")):
        return None
    minor = max([_OLDEST_MINOR, *map(int, re.findall(r"(?m)^go 1\.(\d{1,3})", module))])
    dockerfile = [
        f"FROM docker.io/library/golang:1.{minor}",
        "# Otherwise every run would compile the standard library.",
        "RUN GOCACHE=/go-cache go build std",
    ]
    copied = {}
    if "vendor/modules.txt" not in files.paths:
        copied = {"go.mod": module, "go.sum": files.text("go.sum")}
        dockerfile += ["COPY go.mod go.sum /dependencies/", "RUN cd /dependencies && go mod download"]
        dockerfile += ["ENV GOFLAGS=-mod=mod"]
    dockerfile += ["ENV GOCACHE=/tmp/go-cache GOPROXY=off GOSUMDB=off GOTOOLCHAIN=local"]
    return Setup(dockerfile, copied, "cp -R /go-cache /tmp; go test -v -vet=off {folders}")
